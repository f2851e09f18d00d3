"""The search of a single photo: where the detector looks, and when it has looked enough.

Most photos need one look. Further ones are spent where the hands found so far suggest that others
were missed, because they fill the picture or are too small to see in the whole of it.
"""

import math
from typing import NamedTuple

from handcue.core.detection.crops import Crop
from handcue.core.detection.keypoints import FoundHand, crop_distance
from handcue.core.detection.networks import NetworkSet
from handcue.core.detection.palms import Palm, decode_palms
from handcue.core.detection.requests import Steps, detector_request, whole_frame
from handcue.core.detection.still_checks import CLEAR_PALM_SCORE, check_palms, repeats
from handcue.core.pose import FOREGROUND_THRESHOLD, ForegroundClassifier

# Raise it when the search finds other hands than before, so that datasets are extracted again.
SEARCH_VERSION = 3

MIN_PALM_SCORE = 0.2
FURTHER_PALM_SCORE = 0.3  # in close views, and once a foreground hand is found
MAX_PALMS_CHECKED = 24
# Evidence is presence plus a share of the palm's score: the weaker the palm, the surer the
# keypoint network has to be.
PALM_SHARE = 0.25
ENOUGH_EVIDENCE, SURE_EVIDENCE = 1.0, 1.08
GUESS_SCORE = 0.6  # what a guessed crop counts as, given that its hand must fill the photo
CROWD = 3

# These are in crop sizes.
SAME_PALM_DISTANCE, FINGER_DISTANCE = 0.2, 0.5
BODY_VIEW, BODY_VIEW_DROP = 5.0, 1.5
# These are in the photo's longer side.
FAR_CROP, NEAR_CROP, LARGE_CROP, FILLING_CROP = 0.12, 0.25, 0.45, 0.8
GUESSED_CROP = 1.4
MIN_FINE_TILED_PX = 576  # a smaller photo has no more detail to show


class Views(NamedTuple):
    """Sizes of the detector's further views, in the photo's longer side."""

    zooms: tuple[float, ...]
    coarse_tile: float
    fine_tile: float
    tile_overlap: float


QUICK_VIEWS = Views((2.0,), 1 / 1.7, 1 / 3.5, 0.3)
THOROUGH_VIEWS = Views((3.0, 2.0), 1 / 2, 1 / 3.2, 0.4)


class Candidate(NamedTuple):
    evidence: float
    hand: FoundHand


def find_hands(
    width: int,
    height: int,
    networks: NetworkSet,
    wanted: int,
    foreground_model: ForegroundClassifier | None,
) -> Steps[list[FoundHand]]:
    """The leading hand first. There may be more than `wanted`, which only ends the search early."""
    search = _Search(width, height, networks, foreground_model)
    yield from search.look([search.whole])
    yield from search.look_for_close_up()
    if search.whole.size_px > networks.detector.input_px:
        yield from search.look_for_small_hands(wanted)
    return search.ranked()


def tiles(width: int, height: int, size_px: float, overlap: float) -> list[Crop]:
    """Squares that cover the photo, and share at least `overlap` of their side."""

    def centers(length: int) -> list[float]:
        steps = math.ceil(round((length - size_px) / (size_px * (1 - overlap)), 6))
        if steps < 1:
            return [length / 2]
        return [size_px / 2 + (length - size_px) * step / steps for step in range(steps + 1)]

    return [Crop(x, y, size_px) for y in centers(height) for x in centers(width)]


def body_view(width: int, height: int, hand: Crop) -> Crop:
    """The part of the photo in which this hand's partner may be. An idle one hangs lower."""
    size_px = BODY_VIEW * hand.size_px

    def inside(center: float, length: int) -> float:
        margin = min(size_px, length) / 2
        return min(max(center, margin), length - margin)

    lowered = hand.center_y_px + BODY_VIEW_DROP * hand.size_px
    return Crop(inside(hand.center_x_px, width), inside(lowered, height), size_px)


class _Search:
    def __init__(
        self,
        width: int,
        height: int,
        networks: NetworkSet,
        foreground_model: ForegroundClassifier | None,
    ) -> None:
        self.whole = whole_frame(width, height)
        self._size = width, height
        self._networks = networks
        self._views = THOROUGH_VIEWS if networks.is_thorough else QUICK_VIEWS
        self._foreground_model = foreground_model
        self._found: list[Candidate] = []

    def ranked(self) -> list[FoundHand]:
        def prominence(hand: FoundHand) -> tuple[bool, float]:
            return (
                hand.foreground >= FOREGROUND_THRESHOLD,
                hand.foreground * hand.score * hand.next_crop.size_px,
            )

        return sorted((hand for _, hand in self._found), key=prominence, reverse=True)

    def look(
        self, views: list[Crop], min_score: float = MIN_PALM_SCORE, least_px: float = 0.0
    ) -> Steps[None]:
        """Adds the hands in `views`. Clear palms go first, and their hands explain most others."""
        detector = self._networks.detector
        outputs = yield [detector_request(detector, view) for view in views]
        palms = _distinct(
            [
                palm
                for view, output in zip(views, outputs, strict=True)
                for palm in decode_palms(output, detector, view, min_score)
                if palm.crop.size_px >= least_px and not self._explains(palm)
            ]
        )
        clear_count = max(sum(palm.score >= CLEAR_PALM_SCORE for palm in palms), 1)
        yield from self._check(palms[:clear_count], least_px)
        min_score = FURTHER_PALM_SCORE if self._leaders() else min_score
        rest = [palm for palm in palms[clear_count:] if palm.score >= min_score]
        yield from self._check([palm for palm in rest if not self._explains(palm)], least_px)

    def look_for_close_up(self) -> Steps[None]:
        side = self.whole.size_px
        for zoom in self._views.zooms:
            if not self._sure():
                yield from self.look([self.whole.zoomed(zoom)], least_px=side * LARGE_CROP)
        if not self._found:
            # A crop with no margin can defeat the detector, but then the hand's place is known.
            guess = self.whole.zoomed(GUESSED_CROP)
            turns = (0, math.pi / 2, -math.pi / 2, math.pi)
            guesses = [Palm(GUESS_SCORE, guess._replace(rotation_rad=turn)) for turn in turns]
            yield from self._check(guesses, side * FILLING_CROP)

    def look_for_small_hands(self, wanted: int) -> Steps[None]:
        side = self.whole.size_px
        is_close_up = len(self._found) == 1 and self._largest() >= LARGE_CROP
        tiles_anyway = self._networks.is_thorough and not is_close_up and self._leaders() < wanted
        if tiles_anyway or self._may_miss_hands(wanted, NEAR_CROP):
            yield from self._look_at_tiles(self._views.coarse_tile)
            if side > MIN_FINE_TILED_PX and self._may_miss_hands(wanted, FAR_CROP):
                yield from self._look_at_tiles(self._views.fine_tile)
        if len(self._found) == 1 and self._leaders() < wanted:
            view = body_view(*self._size, self._found[0].hand.next_crop)
            if view.size_px < side:
                yield from self.look([view], FURTHER_PALM_SCORE)

    def _may_miss_hands(self, wanted: int, small_crop: float) -> bool:
        """Whether nobody gestures or there is a crowd, and the people are far enough away."""
        leaders = self._leaders()
        if len(self._found) >= CROWD:
            return leaders < wanted
        return not leaders and self._largest() < small_crop

    def _largest(self) -> float:
        sizes_px = [hand.next_crop.size_px for hand in self._sure()]
        return max(sizes_px, default=0.0) / self.whole.size_px

    def _look_at_tiles(self, size: float) -> Steps[None]:
        views = tiles(*self._size, size * self.whole.size_px, self._views.tile_overlap)
        yield from self.look(views, FURTHER_PALM_SCORE)

    def _check(self, palms: list[Palm], least_px: float) -> Steps[None]:
        if not palms:
            return
        hands = yield from check_palms(
            palms, self.whole.size_px, self._networks, self._sure(), self._foreground_model
        )
        weighed = [
            Candidate(hand.presence + PALM_SHARE * palm.score, hand)
            for palm, hand in zip(palms, hands, strict=True)
            if hand and hand.next_crop.size_px >= least_px
        ]
        new = [candidate for candidate in weighed if candidate.evidence >= ENOUGH_EVIDENCE]
        if new and self._foreground_model:
            probabilities = self._foreground_model([hand.pose for _, hand in new])
            for (_, hand), probability in zip(new, probabilities, strict=True):
                hand.foreground = probability
        candidates, self._found = self._found + new, []
        for candidate in sorted(candidates, key=lambda each: each.evidence, reverse=True):
            if not any(repeats(candidate.hand, better) for _, better in self._found):
                self._found.append(candidate)

    def _sure(self) -> list[FoundHand]:
        return [hand for evidence, hand in self._found if evidence >= SURE_EVIDENCE]

    def _leaders(self) -> int:
        return sum(hand.foreground >= FOREGROUND_THRESHOLD for hand in self._sure())

    def _explains(self, palm: Palm) -> bool:
        """Whether a sure hand is this palm, or has a finger or wrist that was taken for one."""
        reach = FINGER_DISTANCE if palm.score < CLEAR_PALM_SCORE else 0.0
        return any(
            _same_palm(palm.crop, hand.next_crop)
            or crop_distance(palm.crop, hand.next_crop) < reach
            for hand in self._sure()
        )


def _distinct(palms: list[Palm]) -> list[Palm]:
    """Best first."""
    kept: list[Palm] = []
    for palm in sorted(palms, reverse=True):
        if not any(_same_palm(palm.crop, better.crop) for better in kept):
            kept.append(palm)
    return kept[:MAX_PALMS_CHECKED]


def _same_palm(first: Crop, second: Crop) -> bool:
    alike = 0.6 < first.size_px / second.size_px < 1 / 0.6
    return alike and crop_distance(first, second) < SAME_PALM_DISTANCE
