"""The thorough search of a single photo."""

from handcue.core.crops import Crop
from handcue.core.keypoints import FoundHand, crop_distance, look_at, without_duplicates
from handcue.core.networks import NetworkSet
from handcue.core.palms import decode_palms
from handcue.core.report import ForegroundJudge
from handcue.core.steps import Steps, detector_request, whole_frame

__all__ = ["FoundHand", "find_hands"]


def find_hands(
    width: int, height: int, networks: NetworkSet, wanted: int, judge: ForegroundJudge | None
) -> Steps[list[FoundHand]]:
    whole = whole_frame(width, height)
    side = whole.size_px
    hands = yield from _search([whole], networks, [])
    for zoom in (2, 3):
        if not hands:
            hands = yield from _search([whole._replace(size_px=side * zoom)], networks, [])
    if side > 192 and all(hand.next_crop.size_px < side / 2 for hand in hands):
        tiles = [
            Crop(width * x / 4, height * y / 4, side / 2) for x in (1, 2, 3) for y in (1, 2, 3)
        ]
        hands = yield from _search(tiles, networks, hands)
    if judge and hands:
        for hand, probability in zip(hands, judge([hand.pose for hand in hands]), strict=True):
            hand.foreground = probability
    return sorted(
        hands, key=lambda hand: (hand.foreground < 0.5, -hand.foreground * hand.next_crop.size_px)
    )


def _search(
    views: list[Crop], networks: NetworkSet, known: list[FoundHand]
) -> Steps[list[FoundHand]]:
    detector = networks.still_detector
    outputs = yield [detector_request(detector, view) for view in views]
    palms = [
        palm
        for view, output in zip(views, outputs, strict=True)
        for palm in decode_palms(output, detector, view, 0.35)
    ]
    crops: list[Crop] = []
    for palm in sorted(palms, reverse=True):
        taken = crops + [hand.next_crop for hand in known]
        if all(crop_distance(palm.crop, crop) > 0.25 for crop in taken):
            crops.append(palm.crop)
    first = yield from look_at(crops, networks.keypoints)
    second = yield from look_at([hand.next_crop for hand in first if hand], networks.keypoints)
    return without_duplicates([*known, *filter(None, second)])
