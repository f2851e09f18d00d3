"""One hand over time: where it is expected next, and its steadied pose."""

import math
from dataclasses import replace

from handcue.core.detection.crops import Crop
from handcue.core.detection.keypoints import FoundHand, crop_distance, shape_error
from handcue.core.pose import Floats, HandPose
from handcue.core.tracking.smoothing import LandmarkFilter, blend
from handcue.core.tracking.stillness import GLANCE_ZOOM, Glance, Keyframe

LONGEST_PREDICTION_MS = 200.0
# Distances are in crop sizes.
MIN_PREDICTED_MOVE = 0.04  # less is jitter, which prediction would amplify
MAX_GLANCED_MOVE = 0.05  # a hand that moves further in a frame is blurred
STOPPED_DISTANCE = 0.25
HANDEDNESS_MISMATCH_DISTANCE = 1.0
SETTLED_ERROR = 0.04  # in hand diagonals
HANDEDNESS_CUTOFF_HZ = 0.8
ERROR_CUTOFF_HZ = 0.5
HANDOVER_FADE_S, HANDOVER_MS = 0.08, 400.0


class Track:
    def __init__(self, hand_id: int, hand: FoundHand, now_ms: float) -> None:
        self.id = hand_id
        self.hand = hand
        self.born_ms = self.seen_ms = self._handover_ms = now_ms
        self.missed_ms: float | None = None  # since when it is lost
        self.right_probability = hand.pose.right_probability
        self._crop = hand.next_crop
        self._velocity_px_ms = (0.0, 0.0)
        self._filter: LandmarkFilter | None = None
        self._elapsed_s = 0.0
        self.keyframe: Keyframe | None = None
        self._glance: Glance | None = None  # of this frame, if a network has to see it
        # How far the network before this one put the image and world landmarks from this one's.
        self._handover_gaps: tuple[Floats, Floats] | None = None

    def expected_crop(self, now_ms: float) -> Crop:
        x, y, size, rotation = self._crop
        dx, dy = self._expected_move(now_ms)
        if math.hypot(dx, dy) < MIN_PREDICTED_MOVE * size:
            return self._crop
        return Crop(x + dx, y + dy, size, rotation)

    def glance_crop(self, now_ms: float) -> Crop | None:
        """None if the hand is lost, or too fast to be carried."""
        dx, dy = self._expected_move(now_ms)
        if self.missed_ms is not None or math.hypot(dx, dy) > MAX_GLANCED_MOVE * self._crop.size_px:
            return None
        if self.keyframe and not self.keyframe.is_fresh(now_ms):
            self.keyframe = None
        x, y, size, rotation = (
            self.keyframe.crop if self.keyframe else self._crop.zoomed(GLANCE_ZOOM)
        )
        return Crop(x + dx, y + dy, size, rotation)

    def carried(self, glance: Glance) -> FoundHand | None:
        """The hand in this frame, if the glance shows that it has kept its shape."""
        hand = self.keyframe.carry(glance) if self.keyframe else None
        self._glance = None if hand else glance
        return hand

    def mismatch(self, hand: FoundHand, now_ms: float) -> float:
        sides = abs(hand.pose.right_probability - self.right_probability)
        distance = min(
            crop_distance(hand.next_crop, self.expected_crop(now_ms)),
            # It may have stopped while out of sight.
            crop_distance(hand.next_crop, self._crop) + STOPPED_DISTANCE,
        )
        return distance + HANDEDNESS_MISMATCH_DISTANCE * sides

    def update(self, hand: FoundHand, now_ms: float) -> None:
        elapsed_ms = now_ms - self.seen_ms
        crop, (speed_x, speed_y) = hand.next_crop, self._velocity_px_ms
        self._velocity_px_ms = (
            0.3 * speed_x + 0.7 * (crop.center_x_px - self._crop.center_x_px) / elapsed_ms,
            0.3 * speed_y + 0.7 * (crop.center_y_px - self._crop.center_y_px) / elapsed_ms,
        )
        self._elapsed_s = elapsed_ms / 1000
        self._fade_handover(hand, (speed_x * elapsed_ms, speed_y * elapsed_ms, 0.0))
        if not hand.error:  # the large network's doubt is measured only now and then
            hand.error = self.hand.error * (1 - blend(ERROR_CUTOFF_HZ, self._elapsed_s))
        if not hand.is_carried:
            self._note_keyframe(hand, now_ms)
        change = hand.pose.right_probability - self.right_probability
        self.right_probability += change * blend(HANDEDNESS_CUTOFF_HZ, self._elapsed_s)
        self.hand, self._crop, self.seen_ms, self.missed_ms = hand, crop, now_ms, None

    def pose(self, *, smoothing: bool) -> HandPose:
        """This frame's pose. Call it once a frame: it advances the filter."""
        raw = self.hand.pose
        if smoothing and self._handover_gaps:
            raw = self._with_handover_gaps(raw)
        points: HandPose | LandmarkFilter = raw
        if not smoothing:
            self._filter = None
        elif self._filter is None:
            self._filter = LandmarkFilter(raw.landmarks_px, raw.world_m)
        else:
            self._filter.update(raw.landmarks_px, raw.world_m, self._crop.size_px, self._elapsed_s)
            points = self._filter
        return HandPose(
            points.landmarks_px, points.world_m, self.right_probability, raw.network, raw.latent
        )

    def rescale(self, across: float, down: float) -> None:
        x, y, size, rotation = self._crop
        self._crop = Crop(x * across, y * down, size * math.sqrt(across * down), rotation)
        self._velocity_px_ms, self._filter, self._handover_gaps = (0.0, 0.0), None, None
        self.keyframe = None

    def _expected_move(self, now_ms: float) -> tuple[float, float]:
        ahead_ms = min(now_ms - self.seen_ms, LONGEST_PREDICTION_MS)
        return self._velocity_px_ms[0] * ahead_ms, self._velocity_px_ms[1] * ahead_ms

    def _note_keyframe(self, hand: FoundHand, now_ms: float) -> None:
        """A pose that is still finding its crop is not worth keeping."""
        glance, self._glance, self.keyframe = self._glance, None, None
        if glance is None or self.missed_ms is not None:
            return
        if shape_error(self.hand.pose.landmarks_px, hand.pose.landmarks_px) < SETTLED_ERROR:
            self.keyframe = Keyframe(hand, glance, now_ms)

    def _fade_handover(self, hand: FoundHand, moved_px: tuple[float, float, float]) -> None:
        """Two networks never quite agree, so a change between them would show as a jump."""
        gaps, old, new = self._handover_gaps, self.hand.pose, hand.pose
        if new.network != old.network and self._filter:
            shown = self._with_handover_gaps(old)
            gaps = shown.landmarks_px + moved_px - new.landmarks_px, shown.world_m - new.world_m
            self._handover_ms = self.seen_ms
        if gaps and self.seen_ms - self._handover_ms < HANDOVER_MS:
            kept = math.exp(-self._elapsed_s / HANDOVER_FADE_S)
            self._handover_gaps = gaps[0] * kept, gaps[1] * kept
        else:
            self._handover_gaps = None

    def _with_handover_gaps(self, pose: HandPose) -> HandPose:
        gap_px, gap_m = self._handover_gaps or (0.0, 0.0)
        return replace(pose, landmarks_px=pose.landmarks_px + gap_px, world_m=pose.world_m + gap_m)
