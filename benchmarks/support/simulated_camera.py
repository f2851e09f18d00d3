"""Drives the engine without pixels or networks: scripted hands, a scripted clock.

It answers each request as a perfect network would, so what remains is the core's own behaviour.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from handcue.core.detection import networks
from handcue.core.detection.crops import PALM_SCALE, PALM_SHIFT, Crop, released_crop
from handcue.core.detection.keypoints import DEPTH_SCALE, crop_distance
from handcue.core.detection.palms import IS_POSITION, anchor_centers_px
from handcue.core.detection.requests import GLANCE, Request, drive
from handcue.core.engine import Engine
from handcue.core.options import Options
from handcue.core.pose import MIDDLE_KNUCKLE, Floats, HandPose
from handcue.core.result import Event, Result
from handcue.core.rules.rule_set import RuleSet
from handcue_training.synthetic import sample_hand

FRAME_MS = 1000 / 30
HALF_PIXEL = np.array([0.5, 0.5, 0.0])
REACH = 0.35  # how far off a crop's centre, in crop sizes, the keypoint network still finds a hand


@cache
def _shape_m(gesture: str) -> Floats:
    world_m = sample_hand(gesture, np.random.default_rng(0), variation=0).world_landmarks_m()
    centered: Floats = world_m - world_m[MIDDLE_KNUCKLE]
    return centered


def hand_at(
    x_px: float, y_px: float, gesture: str = "OpenPalm", *, right: bool = True, scale: float = 700
) -> HandPose:
    """A hand with its middle knuckle at the point. `scale` is in pixels a metre."""
    world_m = _shape_m(gesture) * (1 if right else -1, 1, 1)
    return HandPose(world_m * scale + (x_px, y_px, 0), world_m, float(right))


def judge_by_direction(poses: Sequence[HandPose]) -> list[float]:
    """Stands in for the foreground model: a hand is idle when it hangs down."""
    return [float(pose.world_m[0, 1] > -0.05) for pose in poses]


class Pending(NamedTuple):
    due_frame: int
    request: Request
    output: Floats


class SimulatedCamera:
    def __init__(self, late_frames: int = 0, **options: Any) -> None:
        self.engine = Engine(Options(**options), RuleSet.built_in(), judge_by_direction)
        self.size = (640, 480)
        self.timestamp_ms = 0.0
        self.searches = 0
        self._late_frames = late_frames
        self._frames = 0
        self._pending: Pending | None = None
        self._networks = networks.NETWORKS[self.engine.options.quality]

    def show(self, *hands: HandPose, step_ms: float = FRAME_MS) -> Result:
        """One frame."""
        self.timestamp_ms += step_ms
        self._frames += 1
        self._deliver_due()
        request = self.engine.search(*self.size, self.timestamp_ms)
        if request:
            self.searches += 1
            output = self.detect(request, hands)
            self._pending = Pending(self._frames + self._late_frames, request, output)
            self._deliver_due()
        steps = self.engine.track(*self.size, self.timestamp_ms)
        return drive(steps, lambda request: self._answer(request, hands))

    def hold(self, duration_ms: float, *hands: HandPose) -> list[Event]:
        frames = range(round(duration_ms / FRAME_MS))
        return [event for _ in frames for event in self.show(*hands).events]

    def detect(self, request: Request, hands: Sequence[HandPose]) -> Floats:
        anchors_px = anchor_centers_px(self._networks.detector)
        rows = np.full((len(anchors_px), networks.DETECTION_VALUES), -9.0)
        for hand in hands:
            x, y, size, rotation = self._in_crop(released_crop(hand.landmarks_px), request)
            palm = size / PALM_SCALE
            up = np.array([math.sin(rotation), -math.cos(rotation)]) * palm
            center = np.array([x, y]) + PALM_SHIFT * up
            if self._in_view(hand) and center.min() > 0 and center.max() < request.input_px:
                anchor = np.abs(anchors_px - center).sum(axis=1).argmin()
                values = np.array([center, (palm, palm), center - up, center, *[center + up] * 5])
                rows[anchor] = (3, *values.ravel() - np.tile(anchors_px[anchor], 9) * IS_POSITION)
        return rows.ravel()

    def glance(self, request: Request, hands: Sequence[HandPose]) -> Floats:
        """Black, in which no hand can be carried, so that each frame gets a network."""
        return np.zeros(3 * request.input_px**2)

    def locate(self, request: Request, hands: Sequence[HandPose]) -> Floats:
        has_latent = request.network == networks.JOINT_WEB.name
        output = np.zeros((networks.LATENT if has_latent else networks.WORLD).stop)
        distances = [
            crop_distance(released_crop(hand.landmarks_px), request.crop)
            if self._in_view(hand)
            else math.inf
            for hand in hands
        ]
        if min(distances, default=math.inf) < REACH:
            hand = hands[distances.index(min(distances))]
            landmarks = request.crop.from_frame(hand.landmarks_px + HALF_PIXEL) * request.input_px
            output[networks.LANDMARKS] = ((landmarks - HALF_PIXEL) / (1, 1, DEPTH_SCALE)).ravel()
            output[networks.WORLD] = (hand.world_m @ request.crop.rotation_matrix().T).ravel()
            output[networks.PRESENCE], output[networks.HANDEDNESS] = 0.99, hand.right_probability
        return output

    def _answer(self, request: Request, hands: Sequence[HandPose]) -> Floats:
        return (self.glance if request.network == GLANCE else self.locate)(request, hands)

    def _deliver_due(self) -> None:
        if self._pending and self._pending.due_frame <= self._frames:
            self.engine.deliver(self._pending.request, self._pending.output)
            self._pending = None

    def _in_view(self, hand: HandPose) -> bool:
        x_px, y_px, _ = hand.landmarks_px[MIDDLE_KNUCKLE].tolist()
        return bool(0 < x_px < self.size[0] and 0 < y_px < self.size[1])

    @staticmethod
    def _in_crop(crop: Crop, request: Request) -> Crop:
        center = np.array([[crop.center_x_px, crop.center_y_px, 0.0]])
        x, y, _ = (request.crop.from_frame(center)[0] * request.input_px).tolist()
        return Crop(x, y, crop.size_px * request.input_px / request.crop.size_px, crop.rotation_rad)
