"""Flow control for the keypoint network: a hand that has kept its shape keeps its landmarks.

A glance is a tiny picture of a hand's crop. One Lucas-Kanade step aligns it with the glance from
the frame that a network last saw. If nothing near any landmark is left unexplained, that network's
landmarks are moved along. Otherwise a network runs on this very frame, so no change is late.

Points are complex numbers here, so that a turn with a scale is one factor.
"""

import cmath
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from handcue.core.detection.crops import Crop
from handcue.core.detection.keypoints import FoundHand
from handcue.core.detection.networks import KEYPOINTS_FULL
from handcue.core.detection.requests import GLANCE, Request, Steps
from handcue.core.pose import Floats, HandPose

GLANCE_PX = 40
GLANCE_ZOOM = 0.9
LONGEST_CARRY_MS = 200.0
HARD_HAND_PATIENCE = 2.0  # on that time and on the move below, as the large network costs more
MAX_LIGHT = 0.1  # the share by which the brightness may change
# In a glance's pixels.
LANDMARK_REACH = 1.5
MAX_SHIFT = 1.0  # beyond it, one step of alignment is not exact
MAX_LANDMARK_MOVE = 0.22
FAINTEST_EDGE = 0.3  # of the hand's mean squared gradient, so that noise on flat skin is no move

_AXIS = np.arange(GLANCE_PX) - (GLANCE_PX - 1) / 2
_ACROSS, _DOWN = np.tile(_AXIS, GLANCE_PX), _AXIS.repeat(GLANCE_PX)
# Central differences along an axis, and none at its ends.
_SLOPE = (np.eye(GLANCE_PX, k=1) - np.eye(GLANCE_PX, k=-1)) / 2
_SLOPE[[0, -1]] = 0
# Soft edges keep the step of alignment exact over a longer move.
_BLUR = np.maximum(2 - np.abs(_AXIS - _AXIS[:, None]), 0)
_BLUR /= _BLUR.sum(axis=1, keepdims=True)


class Glance(NamedTuple):
    crop: Crop
    brightness: Floats  # row after row

    @property
    def center(self) -> complex:
        return complex(self.crop.center_x_px, self.crop.center_y_px)

    @property
    def pixel(self) -> complex:
        """The step in the frame from one of its pixels to the next."""
        return cmath.rect(self.crop.size_px / GLANCE_PX, self.crop.rotation_rad)


def glance_at(crops: Sequence[Crop]) -> Steps[list[Glance]]:
    if not crops:
        return []
    outputs = yield [Request(GLANCE, crop, GLANCE_PX, True) for crop in crops]
    pictures = (each.reshape(3, GLANCE_PX, GLANCE_PX).sum(axis=0, dtype=float) for each in outputs)
    return [
        Glance(crop, _BLUR.dot(picture).dot(_BLUR.T).ravel())
        for crop, picture in zip(crops, pictures, strict=True)
    ]


class Template(NamedTuple):
    # How much each row and each column counts for each landmark.
    rows: Floats
    columns: Floats
    # What each pixel gains from a shift across, a shift down, a zoom, a turn and more light.
    effects: Floats
    fit: Floats  # the least-squares amounts of those five, from the pixels' changes
    allowed: Floats  # the sum of squared changes that may remain around each landmark


class Keyframe:
    """A hand as a network saw it, with the glance from that frame."""

    def __init__(self, hand: FoundHand, glance: Glance, now_ms: float) -> None:
        self._hand, self._glance, self._seen_ms = hand, glance, now_ms
        self._patience = HARD_HAND_PATIENCE if hand.pose.network == KEYPOINTS_FULL.name else 1.0
        self.crop = glance.crop  # moved along with the hand

    def is_fresh(self, now_ms: float) -> bool:
        return now_ms - self._seen_ms < LONGEST_CARRY_MS * self._patience

    def carry(self, glance: Glance) -> FoundHand | None:
        """The hand in the frame of `glance`, unless it has changed."""
        rows, columns, effects, fit, allowed = self._template
        change = glance.brightness - self._glance.brightness
        amounts = fit.dot(change)
        across, down, zoom, turn, light = amounts.tolist()
        shift, growth = complex(across, down), complex(zoom, turn)
        if not (abs(shift) + abs(growth) * GLANCE_PX / 4 < MAX_SHIFT and abs(light) < MAX_LIGHT):
            return None
        left = change - amounts.dot(effects)
        if not (_around_landmarks(left * left, rows, columns) < allowed).all():
            return None
        factor = glance.pixel * (1 + growth) / self._glance.pixel
        offset = glance.center + glance.pixel * shift - factor * self._glance.center
        self.crop = _moved_crop(self._glance.crop, factor, offset)
        return _moved_hand(self._hand, factor, offset)

    @cached_property
    def _template(self) -> Template:
        glance = self._glance
        places = (glance.crop.from_frame(self._hand.pose.landmarks_px) - 0.5) * GLANCE_PX
        gaps = (places.T[:2, :, None] - _AXIS) * (1 / LANDMARK_REACH)
        columns, rows = np.maximum(1 - gaps * gaps / 6, 0) ** 3  # a bell, without a slow exp
        picture = glance.brightness.reshape(GLANCE_PX, GLANCE_PX)
        # A picture that moves forward shows what lay behind, hence the signs.
        across, down = -picture.dot(_SLOPE.T).ravel(), -_SLOPE.dot(picture).ravel()
        zoom, turn = across * _ACROSS + down * _DOWN, down * _ACROSS - across * _DOWN
        effects = np.array([across, down, zoom, turn, glance.brightness])
        weighted = effects * np.minimum(rows.T.dot(columns), 1).ravel()
        edges = _around_landmarks(across * across + down * down, rows, columns)
        allowed = (edges + FAINTEST_EDGE * edges.mean()) * (MAX_LANDMARK_MOVE * self._patience) ** 2
        fit = _inverse(weighted.dot(effects.T)).dot(weighted)
        return Template(rows, columns, effects, fit, allowed)


def _around_landmarks(values: Floats, rows: Floats, columns: Floats) -> Floats:
    sums: Floats = (rows.dot(values.reshape(GLANCE_PX, GLANCE_PX)) * columns).sum(axis=1)
    return sums


def _inverse(matrix: Floats) -> Floats:
    """Of a positive matrix. Unlike numpy's, it never raises, so no glance can end a stream."""
    size = len(matrix)
    rows = np.hstack([matrix + 1e-9 * np.eye(size), np.eye(size)])
    for index in range(size):
        pivot = rows[index] / rows[index, index]
        rows -= rows[:, index, None] * pivot
        rows[index] = pivot
    return rows[:, size:]


def _moved_crop(crop: Crop, factor: complex, offset: complex) -> Crop:
    center = complex(crop.center_x_px, crop.center_y_px) * factor + offset
    scale, turn = cmath.polar(factor)
    return Crop(center.real, center.imag, crop.size_px * scale, crop.rotation_rad + turn)


def _moved_hand(hand: FoundHand, factor: complex, offset: complex) -> FoundHand:
    scale, turn = cmath.polar(factor)
    rotation, pose = Crop(0, 0, 1, turn).rotation_matrix(), hand.pose
    shift_px = (offset.real, offset.imag, 0.0)
    moved = HandPose(
        pose.landmarks_px.dot(rotation * scale) + shift_px,
        pose.world_m.dot(rotation),
        pose.right_probability,
        pose.network,
        pose.latent,
    )
    next_crop = _moved_crop(hand.next_crop, factor, offset)
    return FoundHand(moved, hand.presence, next_crop, hand.error, hand.zoom, is_carried=True)
