"""Taught motions as templates: stretches of a trail, freed of their speed, size and place."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from handcue.core.motion.outline import OUTLINE_SIZE, outlines
from handcue.core.motion.trail import FOLLOWED, Mark
from handcue.core.pose import Floats

CHORDS = 10
PLACES = 2 * len(FOLLOWED)
PATH_SIZE = CHORDS * PLACES
ROW_SIZE = 1 + PLACES + OUTLINE_SIZE
LENGTHS = 0.4 * 1.13 ** np.arange(36)  # of the stretches that are tried, in palm lengths
MIRROR = np.tile(np.array([-1, 1], np.float32), PATH_SIZE // 2)
OUTLINE_SLACK, OUTLINE_COST = 0.35, 0.5
# A chord spans two steps, which forgives a turn that comes a little early or late.
_STEPS_BACK = np.linspace(1, 0, CHORDS + 2)


class Stretches(NamedTuple):
    paths: Floats  # (n, PATH_SIZE): the chords of each followed landmark, as one unit vector
    outlines: Floats  # (n, OUTLINE_SIZE): the hand's mean shape on the way


@dataclass(frozen=True, eq=False)
class Motion:
    name: str
    templates: Stretches
    threshold: float  # the likeness that raises it
    min_length: float  # in palm lengths
    side: float  # the share of its examples that a right hand made
    overrides: tuple[str, ...] = ()  # built-in motions that its examples raise

    @cached_property
    def both_ways(self) -> Floats:
        """The templates' paths, and then their mirror images."""
        return np.concatenate([self.templates.paths, self.templates.paths * MIRROR])


def mark_rows(marks: Sequence[Mark]) -> Floats:
    """(n, ROW_SIZE): the distance travelled, the places and the outline."""
    places = np.array([[mark.travelled, *mark.places_px] for mark in marks])
    shapes = outlines(np.array([mark.landmarks_px for mark in marks]))
    return np.concatenate([places, shapes], axis=1)


def stretches(rows: Floats, ends: Floats | float, lengths: Floats) -> Stretches:
    """The stretches of a trail, given as `mark_rows`, that have these ends and lengths."""
    steps = steps_along(rows, ends, lengths)
    return Stretches(paths_at(rows, steps), outlines_at(rows, steps))


def steps_along(rows: Floats, ends: Floats | float, lengths: Floats) -> Floats:
    """(lengths, steps): even steps along each stretch, as fractional numbers of rows."""
    wanted = np.reshape(ends, (-1, 1)) - lengths[:, None] * _STEPS_BACK
    steps: Floats = np.interp(wanted, rows[:, 0], np.arange(len(rows)))
    return steps


def paths_at(rows: Floats, steps: Floats) -> Floats:
    points = _between_rows(rows[:, 1 : 1 + PLACES], steps).reshape(-1, len(_STEPS_BACK) * PLACES)
    chords = points[:, 2 * PLACES :] - points[:, : -2 * PLACES]
    paths: Floats = chords / np.sqrt(np.einsum("ij,ij->i", chords, chords) + 1e-12)[:, None]
    return paths


def outlines_at(rows: Floats, steps: Floats) -> Floats:
    means: Floats = _between_rows(rows[:, 1 + PLACES :], steps).sum(axis=1) * (1 / steps.shape[1])
    return means


def _between_rows(values: Floats, at: Floats) -> Floats:
    values, before = values.astype(np.float32), at.astype(np.intp)
    start, share = values.take(before, axis=0), (at - before).astype(np.float32)[:, :, None]
    between: Floats = start + (values.take(before + 1, axis=0, mode="clip") - start) * share
    return between


def outline_cost(first: Floats, second: Floats) -> Floats:
    """(len(first), len(second)): what a difference in hand shape takes off the likeness."""
    squares = (first * first).sum(axis=1)[:, None] + (second * second).sum(axis=1)
    distance = np.sqrt(np.maximum(squares - 2 * first @ second.T, 0) * (1 / OUTLINE_SIZE))
    cost: Floats = np.maximum(distance - OUTLINE_SLACK, 0) * OUTLINE_COST
    return cost


def likeness(first: Stretches, second: Stretches) -> Floats:
    """The cosine between each two paths, less the cost of their hand shapes."""
    return first.paths @ second.paths.T - outline_cost(first.outlines, second.outlines)


def joined(parts: Sequence[Stretches]) -> Stretches:
    return Stretches(*(np.concatenate(each) for each in zip(*parts, strict=True)))


def layered(lower: Sequence[Motion], upper: Sequence[Motion]) -> tuple[Motion, ...]:
    """A name that both have means the upper motion."""
    return tuple({motion.name: motion for motion in (*lower, *upper)}.values())
