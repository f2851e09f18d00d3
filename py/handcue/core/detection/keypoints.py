"""From the keypoint network's output to a hand in the frame, and telling duplicates apart."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from handcue.core.boxes import overlaps
from handcue.core.detection.crops import Crop, crop_from_landmarks
from handcue.core.detection.networks import (
    ERROR,
    HANDEDNESS,
    LANDMARKS,
    LATENT,
    PRESENCE,
    WORLD,
    KeypointNetwork,
)
from handcue.core.detection.requests import Steps, keypoint_request
from handcue.core.pose import MIDDLE_KNUCKLE, Floats, HandPose

MIN_PRESENCE = 0.5
DEPTH_SCALE = 1 / 0.4  # MediaPipe's factor from the network's z to the scale of x and y
DOUBTFUL_PRESENCE = 0.8
DOUBTFUL_ERROR, HALF_SCORE_ERROR = 0.05, 0.08  # in hand diagonals
MIN_CROP_PX = 4.0
SANE_SUM_OF_SQUARES = 1e10
ROUNDED_ONE = 1.001  # fast sigmoids overshoot a little
# MediaPipe's test for two results that show one hand.
DUPLICATE_POINTS, DUPLICATE_PALM_FRACTION, DUPLICATE_IOU = 10, 0.2, 0.2

BoxPx = tuple[float, float, float, float]  # x, y, width, height


@dataclass(slots=True)
class FoundHand:
    pose: HandPose
    presence: float  # the probability that the crop shows a hand
    next_crop: Crop  # the crop that these landmarks call for
    error: float = 0.0  # how far off the landmarks probably are, in hand diagonals
    zoom: float = 1.0  # on `next_crop`, for a pose that is seen better in another framing
    is_carried: bool = False  # moved along from an earlier frame, with no network
    foreground: float = 1.0  # the probability that the hand is gesturing, not idle

    @property
    def score(self) -> float:
        """Falls with presence, and as the landmarks become doubtful."""
        return self.presence / (1 + (self.error / HALF_SCORE_ERROR) ** 3)

    @property
    def is_doubtful(self) -> bool:
        return self.error > DOUBTFUL_ERROR or self.presence < DOUBTFUL_PRESENCE

    @property
    def box_px(self) -> BoxPx:
        return bounding_box(self.pose.landmarks_px)


def bounding_box(points: Floats) -> BoxPx:
    xs, ys, _ = points.T.tolist()
    left, top = min(xs), min(ys)
    return left, top, max(xs) - left, max(ys) - top


def read_hand(
    output: Floats, crop: Crop, network: KeypointNetwork, min_presence: float = MIN_PRESENCE
) -> FoundHand | None:
    values = output.astype(float)
    presence = values.item(PRESENCE)
    right_probability = values.item(HANDEDNESS)
    # Written so that NaN, which a failing GPU can give, fails each test.
    sound = abs(right_probability) <= ROUNDED_ONE and values.dot(values) < SANE_SUM_OF_SQUARES
    if not (sound and min_presence <= presence <= ROUNDED_ONE):
        return None
    x, y, size, rotation = crop
    cos, sin = math.cos(rotation), math.sin(rotation)
    scale = size / network.input_px
    across, down, depth = scale * cos, scale * sin, scale * DEPTH_SCALE
    left_px, top_px = x - size / 2 * (cos - sin), y - size / 2 * (sin + cos)
    # One array for both turns and the shift: in Pyodide, making arrays costs more than the sums.
    to_frame = (across, down, 0.0, -down, across, 0.0, 0.0, 0.0, depth, left_px, top_px, 0.0)
    rows = np.array((*to_frame, cos, sin, 0.0, -sin, cos, 0.0, 0.0, 0.0, 1.0)).reshape(7, 3)
    landmarks_px = values[LANDMARKS].reshape(-1, 3).dot(rows[:3]) + rows[3]
    next_crop = crop_from_landmarks(landmarks_px, network.crop_style)
    if next_crop.size_px < MIN_CROP_PX:
        return None
    # The network counts from its first pixel's centre, and so do MediaPipe's results. Crops count
    # from corners, so the next one is taken before this shift.
    landmarks_px += ((across - down - 1) / 2, (across + down - 1) / 2, 0.0)
    world_m = values[WORLD].reshape(-1, 3).dot(rows[4:])
    latent = values[LATENT] if network.latent_size else None
    pose = HandPose(
        landmarks_px,
        world_m - world_m[MIDDLE_KNUCKLE],
        right_probability,
        network.name,
        latent,
    )
    error = values.item(ERROR) if len(values) > ERROR else 0.0
    return FoundHand(pose, min(presence, 1.0), next_crop, error)


def look_at(
    crops: Sequence[Crop], network: KeypointNetwork, min_presence: float = MIN_PRESENCE
) -> Steps[list[FoundHand | None]]:
    """One pass of the keypoint network on each crop."""
    if not crops:
        return []
    outputs = yield [keypoint_request(network, crop) for crop in crops]
    return [
        read_hand(output, crop, network, min_presence)
        for output, crop in zip(outputs, crops, strict=True)
    ]


def landmark_error(found_px: Floats, true_px: Floats) -> float:
    """The mean distance between the points, in diagonals of the true hand's box."""
    _, _, width, height = bounding_box(true_px)
    gaps = found_px - true_px
    return float(np.hypot(gaps[:, 0], gaps[:, 1]).mean()) / math.hypot(width, height)


def shape_error(found_px: Floats, true_px: Floats) -> float:
    """The landmark error that is left when the two hands are put in one place."""
    return landmark_error(found_px + (true_px - found_px).mean(axis=0), true_px)


def crop_distance(first: Crop, second: Crop) -> float:
    """How far apart two crops' centres are, in sizes of the larger one."""
    gap_px = math.hypot(
        first.center_x_px - second.center_x_px, first.center_y_px - second.center_y_px
    )
    return gap_px / max(first.size_px, second.size_px)


def shared_area(first: BoxPx, second: BoxPx) -> float:
    width = min(first[0] + first[2], second[0] + second[2]) - max(first[0], second[0])
    height = min(first[1] + first[3], second[1] + second[3]) - max(first[1], second[1])
    return max(width, 0.0) * max(height, 0.0)


def box_overlap(first: BoxPx, second: BoxPx) -> float:
    return float(overlaps(np.array([first]), np.array([second]))[0, 0])


def are_one_hand(first: FoundHand, second: FoundHand) -> bool:
    if crop_distance(first.next_crop, second.next_crop) > 0.5:
        return False
    # A crop is about three palms wide.
    palm_px = max(first.next_crop.size_px, second.next_crop.size_px) / 3
    gaps = first.pose.landmarks_px - second.pose.landmarks_px
    close = np.hypot(gaps[:, 0], gaps[:, 1]) < DUPLICATE_PALM_FRACTION * palm_px
    return (
        int(close.sum()) >= DUPLICATE_POINTS
        and box_overlap(first.box_px, second.box_px) > DUPLICATE_IOU
    )


def without_duplicates(hands: Iterable[FoundHand]) -> list[FoundHand]:
    """Keeps the first of each hand."""
    kept: list[FoundHand] = []
    for hand in hands:
        if not any(are_one_hand(hand, other) for other in kept):
            kept.append(hand)
    return kept
