"""Learning motions: the stretches of trail that the takes of one gesture have in common."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from handcue.core.motion.built_in import CircleDetector, WaveDetector
from handcue.core.motion.templates import (
    CHORDS,
    LENGTHS,
    Motion,
    Stretches,
    joined,
    likeness,
    mark_rows,
    stretches,
)
from handcue.core.motion.trail import Mark, Trail
from handcue.core.pose import FINGER_NAMES, Floats, HandPose
from handcue.errors import HandcueError

Take = Sequence[HandPose]

MIN_TRAVEL_PALMS = 0.6
MAX_MARKS = 150  # a longer take is cut into pieces
MAX_TAKES, MAX_RIVALS, MAX_TEMPLATES = 40, 40, 32
ENDS = 32
SHORTLIST, TEMPLATES_OF_A_TAKE = 8, 3
# A template is complete when it covers most of its take or, where a take repeats a stroke or a
# loop, when it has turned this far.
FULL_SHARE, FULL_TURN_RAD = 0.85, 7.0
UNRELATED = 0.5  # a likeness that any two stretches may have
MIN_AGREEMENT = 0.65
MIN_THRESHOLD, MAX_THRESHOLD = 0.74, 0.9
THRESHOLD_SLACK = 0.14  # below the likeness of the takes to each other
SMALLEST_SHARE = 0.12  # of the templates' length


class _Trace(NamedTuple):
    marks: list[Mark]
    right_probability: float
    stretches: Stretches
    candidates: Stretches  # fewer of them, to make templates of
    candidate_lengths: Floats


def learn_motions(
    examples: Mapping[str, Sequence[Take]], others: Sequence[Take] = ()
) -> tuple[Motion, ...]:
    """A take may start and end at rest. The takes in `others` show what is none of the motions."""
    traces = {name: _traces(takes, MAX_TAKES) for name, takes in examples.items()}
    negatives = _traces(others, MAX_RIVALS)
    motions = []
    for name, own in traces.items():
        if not own:
            raise HandcueError(f"The hand hardly moves in “{name}”. Make the motion larger.")
        rivals = [trace for other, each in traces.items() if other != name for trace in each]
        motions.append(_motion(name, own, _spread(rivals, 2 * len(own)), negatives))
    return tuple(motions)


def _spread(traces: list[_Trace], limit: int) -> list[_Trace]:
    return traces[:: 1 + (len(traces) - 1) // limit] if traces else []


def _traces(takes: Sequence[Take], limit: int) -> list[_Trace]:
    traces = []
    for take in takes[:: 1 + len(takes) // (2 * limit)]:
        trail = Trail()
        for pose in take:
            trail.follow(pose.landmarks_px)
        for start in range(0, len(trail.marks), MAX_MARKS)[:limit]:
            marks = trail.marks[start : start + MAX_MARKS]
            if marks[-1].travelled - marks[0].travelled >= MIN_TRAVEL_PALMS:
                right = sum(pose.right_probability for pose in take) / len(take)
                traces.append(_trace(marks, right))
    return _spread(traces, limit)


def _trace(marks: list[Mark], right_probability: float) -> _Trace:
    rows = mark_rows(marks)
    start, total = rows[0, 0], rows[-1, 0] - rows[0, 0]
    ends, lengths = np.meshgrid(np.linspace(0, total, ENDS), LENGTHS[total >= LENGTHS][-18:])
    fits = lengths <= ends
    is_candidate = fits & (np.indices(fits.shape).sum(axis=0) % 3 == 0)
    every, some = (stretches(rows, start + ends[at], lengths[at]) for at in (fits, is_candidate))
    return _Trace(marks, right_probability, every, some, lengths[is_candidate])


def _motion(name: str, own: list[_Trace], rivals: list[_Trace], negatives: list[_Trace]) -> Motion:
    found = []
    for trace in own:
        peers = _spread([each for each in own if each is not trace], 12) or [trace]
        found += _templates(trace, peers, rivals + negatives)
    found.sort(key=lambda template: -template.worth)
    agreed = [template for template in found if template.agreement >= MIN_AGREEMENT]
    if not agreed:
        raise HandcueError(f"The takes of “{name}” differ too much. Make the same motion in each.")
    agreed = [each for each in agreed if each.worth >= 0.6 * agreed[0].worth][:MAX_TEMPLATES]
    templates = joined([each.stretch for each in agreed])
    templates = joined([templates, _by_fingers_alone(templates)])
    threshold = float(np.median([each.agreement for each in agreed])) - THRESHOLD_SLACK
    if negatives:
        false_matches = _best_likeness(templates, negatives).max(axis=0)
        threshold = max(threshold, float(np.quantile(false_matches, 0.9)) + 0.02)
    return Motion(
        name,
        templates,
        threshold=min(max(threshold, MIN_THRESHOLD), MAX_THRESHOLD),
        min_length=SMALLEST_SHARE * float(np.median([each.length for each in agreed])),
        side=sum(trace.right_probability for trace in own) / len(own),
        overrides=_built_in_lookalikes(own),
    )


class _Template(NamedTuple):
    stretch: Stretches
    length: float
    agreement: float  # its likeness to the takes that are most like it
    worth: float


def _templates(trace: _Trace, peers: list[_Trace], rivals: list[_Trace]) -> list[_Template]:
    """The stretches of one take that are complete, recur in its peers, and lack in its rivals."""
    candidates, lengths = trace.candidates, trace.candidate_lengths
    ranked = np.sort(_best_likeness(candidates, peers), axis=1)
    agreement = ranked[:, len(peers) // 2 :].mean(axis=1)
    share = lengths / (trace.marks[-1].travelled - trace.marks[0].travelled)
    completeness = np.maximum(share / FULL_SHARE, _turning(candidates.paths) / FULL_TURN_RAD)
    worth = np.maximum(agreement - UNRELATED, 0) * np.minimum(completeness, 1) ** 2
    best = np.argsort(-worth)[:SHORTLIST]
    if rivals:
        confusion = _best_likeness(_rows(candidates, best), rivals).max(axis=1)
        worth[best] *= np.clip(1 + 2 * (agreement[best] - confusion - 0.1), 0.5, 1)
    return [
        _Template(_rows(candidates, [at]), lengths[at], agreement[at], worth[at])
        for at in sorted(best.tolist(), key=lambda at: -worth[at])[:TEMPLATES_OF_A_TAKE]
    ]


def _by_fingers_alone(templates: Stretches) -> Stretches:
    """The same paths with a still palm, because some people move only what they stretch out."""
    reach = templates.outlines[:, : len(FINGER_NAMES)]
    weights = np.pad((reach / reach.max(axis=1, keepdims=True)) ** 3, ((0, 0), (1, 0)))
    paths = templates.paths * np.tile(weights.repeat(2, axis=1), CHORDS)
    return Stretches(
        paths / (np.linalg.norm(paths, axis=1, keepdims=True) + 1e-9), templates.outlines
    )


def _rows(some: Stretches, rows: Sequence[int] | np.ndarray) -> Stretches:
    return Stretches(some.paths[rows], some.outlines[rows])


def _best_likeness(templates: Stretches, traces: list[_Trace]) -> Floats:
    """(templates, traces): the likeness to the most similar stretch of each trace."""
    return np.stack([likeness(templates, each.stretches).max(axis=1) for each in traces], axis=1)


def _turning(paths: Floats) -> Floats:
    chords = paths.reshape(len(paths), CHORDS, -1)
    chords = chords / (np.linalg.norm(chords, axis=2, keepdims=True) + 1e-9)
    cosines = (chords[:, 1:] * chords[:, :-1]).sum(axis=2)
    turned: Floats = np.arccos(np.clip(cosines, -1, 1)).sum(axis=1)
    return turned


def _built_in_lookalikes(traces: list[_Trace]) -> tuple[str, ...]:
    raised: set[str | None] = set()
    for trace in traces:
        detectors = (WaveDetector(), CircleDetector())
        raised.update({each.update(mark) for mark in trace.marks for each in detectors})
    return tuple(sorted(name for name in raised if name))
