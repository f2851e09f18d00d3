"""Which keypoint network follows a hand, and how a wrong pose is kept from sustaining itself.

The small network follows a hand until it doubts its own landmarks. The large one then takes over,
until the small one is sure again and agrees with it.

Each pose sets the next crop, so a wrong pose can keep setting the crop that caused it: a wrist that
slides down the arm widens the crop, and a missed thumb stays outside it. The large network
therefore tries a tighter or a wider crop now and then, and keeps the pose that it is surer of,
together with the framing that showed it.
"""

import math
from itertools import cycle
from typing import NamedTuple

from handcue.core.detection.crops import Crop
from handcue.core.detection.framing import faces_lens, framed
from handcue.core.detection.keypoints import (
    MIN_PRESENCE,
    FoundHand,
    landmark_error,
    look_at,
    shape_error,
)
from handcue.core.detection.networks import KeypointNetwork, NetworkSet
from handcue.core.detection.requests import Steps
from handcue.core.tracking.new_hands import NEW_HAND_PRESENCE

TRACKED_PRESENCE = 0.3  # a tracked hand is harder to lose than a new one is to accept
WIDER_RETRY = 1.5  # on the crop of a hand that was missed

# In hand diagonals.
EASY_ERROR = 0.038
AGREEING_ERROR = 0.04
NEW_SHAPE_ERROR = 0.12

# By how many reviews in a row have changed nothing.
REVIEW_WAITS_MS = (60.0, 120.0, 240.0, 480.0)
# A rival's first crop, and the framing that it keeps if it wins.
RIVAL_ZOOMS = ((0.72, 0.85), (1.4, 1.15))
ZOOM_RANGE = (0.8, 1.2)
MIN_DOUBT = 0.003  # doubt is one less presence
RIVAL_DOUBT_SHARE = 0.7  # of the doubt in the tracked pose, which a rival must get below


class HardHand(NamedTuple):
    """Where the large network is to look, and the hand if it followed it there."""

    crop: Crop
    last_seen: FoundHand | None = None

    @property
    def zoom(self) -> float:
        return self.last_seen.zoom if self.last_seen else 1.0

    def framed(self, zoom: float) -> Crop:
        return framed(self.last_seen, self.crop, zoom) if self.last_seen else self.crop

    @property
    def may_be_wrong(self) -> bool:
        hand = self.last_seen
        return hand is not None and 1 - hand.presence >= MIN_DOUBT and faces_lens(hand)


class Handover:
    def __init__(self) -> None:
        self._reviewed_ms = -math.inf
        self._quiet_reviews = 0
        self._reviewed: list[FoundHand] = []
        self._zooms = cycle(RIVAL_ZOOMS)

    def follow(
        self, hard: list[HardHand], networks: NetworkSet, now_ms: float
    ) -> Steps[list[FoundHand]]:
        """Finds these hands, some of them as another network or crop sees them."""
        large = networks.large_keypoints or networks.keypoints
        followed = [each.last_seen for each in hard if each.last_seen]
        is_due = networks.large_keypoints is not None and self.is_due(followed, now_ms)
        if is_due:
            self._quiet_reviews = 0 if self._has_changed(followed) else self._quiet_reviews + 1
            self._reviewed, self._reviewed_ms = followed, now_ms
        first_zoom, kept_zoom = next(self._zooms) if is_due else (1.0, 1.0)
        doubted = [index for index, each in enumerate(hard) if is_due and each.may_be_wrong]
        # One batch, so that a host can run the rivals beside the hands.
        crops = [each.framed(each.zoom) for each in hard]
        rival_crops = [hard[index].framed(1).zoomed(first_zoom) for index in doubted]
        seen = yield from look_at(crops + rival_crops, large, TRACKED_PRESENCE)
        rivals = dict(zip(doubted, seen[len(hard) :], strict=True))
        hands, wider = [], []
        for index, (each, hand) in enumerate(zip(hard, seen, strict=False)):
            if hand is None:
                wider.append(crops[index].zoomed(WIDER_RETRY))
                continue
            # A wider framing has done its work once the thumb is seen, and then lets the arm in.
            hand.zoom, best = min(each.zoom, 1.0), None
            if is_due and each.last_seen and networks.keypoints is not large:
                best = yield from _hand_back(hand, networks.keypoints)
            best = best or (yield from _challenge(hand, rivals.get(index), large, kept_zoom))
            if best is not hand:
                self._quiet_reviews = 0
            hands.append(best)
        found_again = yield from look_at(wider, large, NEW_HAND_PRESENCE)
        return hands + [hand for hand in found_again if hand]

    def is_due(self, hands: list[FoundHand], now_ms: float) -> bool:
        """Whether these hands, which the large network follows, are to be reviewed."""
        waited_ms = now_ms - self._reviewed_ms
        if not hands or waited_ms < REVIEW_WAITS_MS[0]:
            return False
        wait_ms = REVIEW_WAITS_MS[min(self._quiet_reviews, len(REVIEW_WAITS_MS) - 1)]
        return waited_ms >= wait_ms or self._has_changed(hands)

    def _has_changed(self, hands: list[FoundHand]) -> bool:
        return any(_shape_gap(hand, self._reviewed) > NEW_SHAPE_ERROR for hand in hands)


def _hand_back(hand: FoundHand, small: KeypointNetwork) -> Steps[FoundHand | None]:
    (seen,) = yield from look_at([hand.next_crop], small)
    if seen and seen.error < EASY_ERROR and _distance(seen, hand) < AGREEING_ERROR:
        return seen
    return None


def _challenge(
    hand: FoundHand, rival: FoundHand | None, large: KeypointNetwork, rival_zoom: float
) -> Steps[FoundHand]:
    if rival is None or rival.presence < MIN_PRESENCE or _distance(rival, hand) < AGREEING_ERROR:
        return hand
    # Presence also depends on the framing, so the rival is judged on a crop of its own making.
    zoom = min(max(hand.zoom * rival_zoom, ZOOM_RANGE[0]), ZOOM_RANGE[1])
    (rival,) = yield from look_at([framed(rival, rival.next_crop, zoom)], large)
    if rival is None:
        return hand
    rival.zoom = zoom
    doubt, rival_doubt = max(1 - hand.presence, MIN_DOUBT), max(1 - rival.presence, MIN_DOUBT)
    winner = rival if rival_doubt < RIVAL_DOUBT_SHARE * doubt else hand
    # The closer the contest, the likelier it is that the loser was right.
    winner.error = _distance(rival, hand) * min(doubt / rival_doubt, rival_doubt / doubt) ** 2 / 2
    return winner


def _shape_gap(hand: FoundHand, earlier: list[FoundHand]) -> float:
    points = hand.pose.landmarks_px
    return min((shape_error(each.pose.landmarks_px, points) for each in earlier), default=math.inf)


def _distance(first: FoundHand, second: FoundHand) -> float:
    return landmark_error(first.pose.landmarks_px, second.pose.landmarks_px)
