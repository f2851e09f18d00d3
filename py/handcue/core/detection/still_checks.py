"""From a photo's palms to its hands. Each gets only as many passes as the doubt about it calls for.

The small keypoint network looks once at a plain, small hand, and again while landmarks move. The
large one takes over where it stays unsure. On other objects the landmarks never stay put.
"""

import math
from dataclasses import dataclass

from handcue.core.detection.crops import Crop
from handcue.core.detection.framing import framed
from handcue.core.detection.keypoints import (
    DOUBTFUL_PRESENCE,
    FoundHand,
    are_one_hand,
    crop_distance,
    look_at,
    shared_area,
)
from handcue.core.detection.networks import KEYPOINTS_FULL, KeypointNetwork, NetworkSet
from handcue.core.detection.palms import Palm
from handcue.core.detection.requests import Steps
from handcue.core.pose import FOREGROUND_THRESHOLD, ForegroundClassifier

MAX_SMALL_PASSES, MAX_LARGE_PASSES, MAX_LONE_PASSES = 4, 3, 5
# Where the photo's edge cuts off the wrist, each new crop lets it drift a little further.
EARLIER_SHARE = 0.7
HOPELESS_PRESENCE = 0.3  # a rough first crop may score low, and its landmarks still lead to a hand
GLIMPSED_PRESENCE = 0.05
LIKELY_PRESENCE, PLAIN_PRESENCE, CERTAIN_PRESENCE = 0.9, 0.97, 0.995
LIKELY_PALM_SCORE, CLEAR_PALM_SCORE = 0.65, 0.9
# Errors are the small network's own estimates, in hand diagonals.
PLAIN_ERROR, DOUBTFUL_ERROR, DOUBTFUL_IDLE_ERROR, HOPELESS_ERROR = 0.02, 0.042, 0.05, 0.1
# Moves are of the landmarks between two passes, in crop sizes.
SETTLED_MOVE, AGREEING_MOVE, RESTLESS_MOVE = 0.025, 0.04, 0.06
MAX_MISFIT = 0.35
# Of the photo's side. On a larger hand, one pass differs visibly between a browser and Python.
MAX_ONE_PASS_CROP = 0.35
INSIDE_FRACTION = 0.7  # of a box, within a better hand's box: a finger taken for a hand


@dataclass(slots=True)
class _Trial:
    """The latest that one network has made of a palm."""

    palm: Palm
    hand: FoundHand | None
    move: float = math.inf

    @property
    def steady_hand(self) -> FoundHand | None:
        return self.hand if self.move < RESTLESS_MOVE else None


def check_palms(
    palms: list[Palm],
    photo_px: float,
    networks: NetworkSet,
    known: list[FoundHand],
    foreground_model: ForegroundClassifier | None,
) -> Steps[list[FoundHand | None]]:
    """The hand in each palm, if any. `photo_px` is the photo's longer side.

    Repeats of the `known` hands are not worth the large network's time.
    """
    small, large = networks.keypoints, networks.large_keypoints
    firsts = yield from look_at([palm.crop for palm in palms], small, GLIMPSED_PRESENCE)
    trials = [_first_trial(palm, hand, photo_px) for palm, hand in zip(palms, firsts, strict=True)]
    if large is None or large is small:
        yield from _settle(trials, small, MAX_LONE_PASSES)
        return [trial.steady_hand for trial in trials]
    yield from _settle(trials, small, MAX_SMALL_PASSES, HOPELESS_ERROR)

    hands = [_trusted_hand(trial, foreground_model) for trial in trials]
    rescued_score = CLEAR_PALM_SCORE if known else LIKELY_PALM_SCORE
    known = known + [hand for hand in hands if hand]
    crops: dict[int, Crop] = {}
    for index, (trial, first) in enumerate(zip(trials, firsts, strict=True)):
        if trial.hand is None:
            if first and trial.palm.score >= rescued_score:
                crops[index] = trial.palm.crop
        elif not any(repeats(trial.hand, other) for other in known):
            crops[index] = trial.hand.next_crop
            known.append(trial.hand)
    redone = yield from _second_opinions([trials[i] for i in crops], list(crops.values()), large)
    for index, hand in zip(crops, redone, strict=True):
        own, palm = trials[index].steady_hand, trials[index].palm
        is_unsure = hand is None or hand.presence < DOUBTFUL_PRESENCE
        stands = is_unsure and own and _is_plainly_a_hand(own, palm, photo_px)
        hands[index] = own if stands else hand
    return hands


def repeats(hand: FoundHand, better: FoundHand) -> bool:
    box, other = hand.box_px, better.box_px
    smaller_area = min(box[2] * box[3], other[2] * other[3])
    return shared_area(box, other) > INSIDE_FRACTION * smaller_area or are_one_hand(hand, better)


def _first_trial(palm: Palm, hand: FoundHand | None, photo_px: float) -> _Trial:
    """One pass is enough if both networks are sure, and a second would get much the same crop."""
    if hand is None or hand.presence < HOPELESS_PRESENCE:
        return _Trial(palm, None)
    is_plain = (
        palm.score >= LIKELY_PALM_SCORE
        and hand.presence >= CERTAIN_PRESENCE
        and 0 < hand.error < PLAIN_ERROR  # Google's networks give no estimate
        and hand.next_crop.size_px < MAX_ONE_PASS_CROP * photo_px
        and _misfit(palm.crop, hand.next_crop) < MAX_MISFIT
    )
    return _Trial(palm, hand, 0.0 if is_plain else math.inf)


def _settle(
    trials: list[_Trial], network: KeypointNetwork, passes: int, hopeless_error: float = math.inf
) -> Steps[None]:
    """After a first pass, crops each hand again until its landmarks stay put."""
    for done in range(1, passes):
        restless = [
            (trial, trial.hand)
            for trial in trials
            if trial.hand
            and trial.move > SETTLED_MOVE
            and (done == 1 or trial.hand.error <= hopeless_error)
        ]
        again = yield from look_at([_next_crop(hand) for _, hand in restless], network)
        for (trial, before), hand in zip(restless, again, strict=True):
            trial.hand, trial.move = hand, _move(before, hand) if hand else math.inf
            if hand and trial.move <= SETTLED_MOVE:
                _average_into(hand, before)


def _trusted_hand(trial: _Trial, foreground_model: ForegroundClassifier | None) -> FoundHand | None:
    hand = trial.steady_hand
    if hand is None or hand.presence < DOUBTFUL_PRESENCE or hand.error > DOUBTFUL_IDLE_ERROR:
        return None
    if hand.error <= DOUBTFUL_ERROR:
        return hand
    # No gesture hangs on the exact fingers of an idle hand.
    is_idle = foreground_model and foreground_model([hand.pose])[0] < FOREGROUND_THRESHOLD
    return hand if is_idle else None


def _second_opinions(
    doubted: list[_Trial], crops: list[Crop], network: KeypointNetwork
) -> Steps[list[FoundHand | None]]:
    """One pass is enough where it agrees with the small network."""
    hands = yield from look_at(crops, network, HOPELESS_PRESENCE)
    trials = []
    for before, hand in zip(doubted, hands, strict=True):
        agrees = before.hand and hand and _move(before.hand, hand) < AGREEING_MOVE
        trials.append(_Trial(before.palm, hand, 0.0 if agrees else math.inf))
    yield from _settle(trials, network, MAX_LARGE_PASSES)
    return [trial.steady_hand for trial in trials]


def _is_plainly_a_hand(hand: FoundHand, palm: Palm, photo_px: float) -> bool:
    if hand.next_crop.size_px > photo_px:  # few things but a hand are cut out so tightly
        return hand.presence >= LIKELY_PRESENCE
    return hand.presence >= (PLAIN_PRESENCE if palm.score >= CLEAR_PALM_SCORE else CERTAIN_PRESENCE)


def _next_crop(hand: FoundHand) -> Crop:
    is_large = hand.pose.network == KEYPOINTS_FULL.name
    return framed(hand, hand.next_crop, 1.0) if is_large else hand.next_crop


def _misfit(first: Crop, second: Crop) -> float:
    """The most that two crops differ: in log size, in radians, or in half sizes of distance."""
    turn_rad = math.remainder(first.rotation_rad - second.rotation_rad, math.tau)
    growth = math.log(first.size_px / second.size_px)
    return max(abs(growth), abs(turn_rad), 2 * crop_distance(first, second))


def _move(before: FoundHand, after: FoundHand) -> float:
    shifts = (after.pose.landmarks_px - before.pose.landmarks_px)[:, :2]
    return float(((shifts * shifts).sum(axis=1) ** 0.5).mean()) / after.next_crop.size_px


def _average_into(hand: FoundHand, earlier: FoundHand) -> None:
    """Two passes that agree err less together than either does alone."""
    pose = hand.pose
    pose.landmarks_px += EARLIER_SHARE * (earlier.pose.landmarks_px - pose.landmarks_px)
    pose.world_m += EARLIER_SHARE * (earlier.pose.world_m - pose.world_m)
