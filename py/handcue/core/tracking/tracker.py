"""Follows hands from frame to frame, and keeps their identities.

Crops only say where to look. Which hand is which is settled afterwards, by place and handedness,
because a crop can slide from one hand onto another as they cross.
"""

from collections.abc import Iterator, Sequence

from handcue.core.detection.keypoints import FoundHand, look_at, without_duplicates
from handcue.core.detection.networks import KEYPOINTS_FULL, NetworkSet
from handcue.core.detection.palms import Palm
from handcue.core.detection.requests import Steps
from handcue.core.tracking.handover import TRACKED_PRESENCE, Handover, HardHand
from handcue.core.tracking.new_hands import find_new_hands
from handcue.core.tracking.stillness import glance_at
from handcue.core.tracking.track import Track

RETRY_MS = 200.0  # how long the place of a lost hand is looked at
FORGET_MS = 700.0  # how long its id waits for it
FARTHEST_MATCH = 1.5  # in crop sizes


class Tracker:
    def __init__(self, ids: Iterator[int]) -> None:
        self.tracks: list[Track] = []  # oldest first, lost ones included
        self._ids = ids
        self._handover = Handover()

    def follow(
        self, networks: NetworkSet, palms: Sequence[Palm], now_ms: float
    ) -> Steps[list[Track]]:
        """Finds the tracked hands in a new frame, and new ones at `palms`."""
        usual, large = networks.keypoints, networks.large_keypoints or networks.keypoints
        easy, hard, guesses = [], [], []
        carried = (yield from self._carry(now_ms)) if networks.carries_still_hands else {}
        for track in self.tracks:
            if track in carried:
                continue
            crop = track.expected_crop(now_ms)
            if track.missed_ms is not None:
                if now_ms - track.missed_ms < RETRY_MS:
                    guesses.append(Palm(1.0, crop))
            elif track.hand.pose.network == large.name:
                hard.append(HardHand(crop, track.hand))
            else:
                easy.append(crop)
        hands = []
        for crop, hand in zip(
            easy, (yield from look_at(easy, usual, TRACKED_PRESENCE)), strict=True
        ):
            if hand and (large is usual or not hand.is_doubtful):
                hands.append(hand)
            else:
                hard.append(HardHand(crop))
        if hard:
            hands += yield from self._handover.follow(hard, networks, now_ms)
        hands += carried.values()
        if guesses or palms:
            hands += yield from find_new_hands([*guesses, *palms], hands, usual, large)
        return self.assign(without_duplicates(hands) if len(hands) > 1 else hands, now_ms)

    def assign(self, hands: list[FoundHand], now_ms: float) -> list[Track]:
        """Gives each hand to the track that it fits best, or to a new one."""
        pairs = sorted(
            (track.mismatch(hand, now_ms), track_index, hand_index)
            for track_index, track in enumerate(self.tracks)
            for hand_index, hand in enumerate(hands)
            if track.missed_ms is None or now_ms - track.missed_ms < FORGET_MS
        )
        unclaimed = dict(enumerate(hands))
        for mismatch, track_index, hand_index in pairs:
            track = self.tracks[track_index]
            if mismatch < FARTHEST_MATCH and hand_index in unclaimed and track.seen_ms < now_ms:
                track.update(unclaimed.pop(hand_index), now_ms)
        visible, kept = [], []
        for track in self.tracks:
            if track.seen_ms == now_ms:
                visible.append(track)
            elif track.missed_ms is None:
                track.missed_ms = now_ms
            elif now_ms - track.missed_ms >= FORGET_MS:
                continue
            kept.append(track)
        new = [Track(next(self._ids), hand, now_ms) for hand in unclaimed.values()]
        self.tracks = kept + new
        return visible + new

    def _carry(self, now_ms: float) -> Steps[dict[Track, FoundHand]]:
        """The hands that need no network in this frame."""
        crops = {track: crop for track in self.tracks if (crop := track.glance_crop(now_ms))}
        hard = [track for track in crops if track.hand.pose.network == KEYPOINTS_FULL.name]
        if self._handover.is_due([track.hand for track in hard], now_ms):
            for track in hard:
                track.keyframe = None
        glances = zip(crops, (yield from glance_at(list(crops.values()))), strict=True)
        return {track: hand for track, glance in glances if (hand := track.carried(glance))}
