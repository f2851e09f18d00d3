"""The motion events of one tracked hand."""

import math
from typing import TYPE_CHECKING

import numpy as np

from handcue.core.motion.built_in import BUILT_IN_MOTIONS, CircleDetector, WaveDetector
from handcue.core.motion.outline import outlines
from handcue.core.motion.templates import (
    LENGTHS,
    ROW_SIZE,
    Motion,
    mark_rows,
    outline_cost,
    outlines_at,
    paths_at,
    steps_along,
)
from handcue.core.motion.trail import Trail
from handcue.core.pose import Floats
from handcue.core.result import Event

if TYPE_CHECKING:
    from handcue.core.interaction.observation import Observation

PAUSE_MS = 600.0  # a hand that rests or is gone for this long has ended its motion
LONGEST_MS = 5000.0
MATCH_EVERY_MS = 55.0
REPEAT_AFTER_MS = 1500.0  # a motion that is seen again sooner, without a pause, is still going on
MIRROR_COST = 0.03  # so that of two motions that mirror each other, the one as made wins
MAX_OVERRIDING_COST = 0.1


def motion_names(taught: tuple[Motion, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*BUILT_IN_MOTIONS, *(motion.name for motion in taught))))


class MotionDetector:
    def __init__(self) -> None:
        self._size = (0, 0)
        self._start_over()

    def update(self, seen: "Observation") -> list[Event]:
        frame, pose = seen.frame, seen.hand.pose
        now_ms, marks = frame.now_ms, self._trail.marks
        size = (frame.width, frame.height)
        if size != self._size or (marks and not 0 <= now_ms - marks[-1].time_ms <= PAUSE_MS):
            self._size = size
            self._start_over()
        if not self._trail.follow(pose.landmarks_px, now_ms):
            return []
        self._trail.forget_before(now_ms - LONGEST_MS)
        mark = self._trail.marks[-1]
        wave, circle = self._wave.update(mark), self._circle.update(mark)
        if seen.is_active:
            self._active_ms = now_ms
        name = (circle or wave) if now_ms - self._active_ms <= PAUSE_MS else None
        if motions := frame.classifier.motions:
            if name and self._is_overridden(name, motions):
                name = None
            box = seen.hand.box
            extent_px = max(box.width * frame.width, box.height * frame.height)
            # A taught motion counts even in a hand shape that looks idle.
            if extent_px >= frame.options.min_hand_size * min(size):
                name = self._taught(motions, pose.right_probability, now_ms) or name
        return [Event("motion", seen.hand.id, name)] if name else []

    def _start_over(self) -> None:
        self._trail = Trail()
        self._wave, self._circle = WaveDetector(), CircleDetector()
        self._rows = np.empty((0, ROW_SIZE))  # of the marks that have been matched
        self._active_ms = self._matched_ms = self._found_ms = -math.inf
        self._found = ""

    def _is_overridden(self, name: str, motions: tuple[Motion, ...]) -> bool:
        mark = self._trail.marks[-1]
        if mark.time_ms - self._found_ms < REPEAT_AFTER_MS:
            return True
        outline = outlines(mark.landmarks_px[None])
        return any(
            motion.name == name
            or (
                name in motion.overrides
                and outline_cost(outline, motion.templates.outlines).min() < MAX_OVERRIDING_COST
            )
            for motion in motions
        )

    def _taught(self, motions: tuple[Motion, ...], right: float, now_ms: float) -> str | None:
        marks = self._trail.marks
        travelled = marks[-1].travelled - marks[0].travelled
        shortest = min(motion.min_length for motion in motions)
        if travelled < shortest or now_ms - self._matched_ms < MATCH_EVERY_MS:
            return None
        self._matched_ms = now_ms
        # The longest may start a little before the trail does.
        lengths = LENGTHS[LENGTHS.searchsorted(shortest) : LENGTHS.searchsorted(1.1 * travelled)]
        rows = self._rows[self._rows[:, 0].searchsorted(marks[0].travelled) :]
        self._rows = np.concatenate([rows, mark_rows(marks[len(rows) :])])
        steps = steps_along(self._rows, marks[-1].travelled, lengths)
        paths = paths_at(self._rows, steps)
        best, name = 0.0, None
        for motion in motions:
            first = lengths.searchsorted(motion.min_length)
            score = self._likeness(motion, paths[first:], steps[first:], right)
            if score >= max(motion.threshold, best):
                best, name = score, motion.name
        if name is None:
            return None
        goes_on = now_ms - self._found_ms < REPEAT_AFTER_MS
        if not goes_on:
            self._found = name
        if name == self._found:
            self._found_ms = now_ms
        return None if goes_on else name

    def _likeness(self, motion: Motion, paths: Floats, steps: Floats, right: float) -> float:
        """Of the best stretch, or zero if none can reach the motion's threshold."""
        may_mirror = abs(right - motion.side) > 0.3  # as the other hand well may
        templates = motion.both_ways if may_mirror else motion.templates.paths
        # Without BLAS, as in Pyodide, this is quicker than a matrix product.
        cosines = np.einsum("ik,jk->ij", paths, templates)
        if cosines.max(initial=0) < motion.threshold:
            return 0.0
        # The hand's shape can only lower a likeness, so it is compared for few stretches.
        near = cosines.max(axis=1) >= motion.threshold
        cosines, count = cosines[near], len(motion.templates.paths)
        if may_mirror:
            cosines = np.maximum(cosines[:, :count], cosines[:, count:] - MIRROR_COST)
        costs = outline_cost(outlines_at(self._rows, steps[near]), motion.templates.outlines)
        return float((cosines - costs).max())
