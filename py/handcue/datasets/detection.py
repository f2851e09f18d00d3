"""Detection measures of the joint-learning paper's Table 3, from boxes with classes and scores."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from handcue.core.pose import Floats
from handcue.datasets.table import Indices, Mask, Texts

MIN_IOU = 0.5


class Boxes(NamedTuple):
    picture: Indices
    box: Floats  # (n, 4): x, y, width, height
    name: Texts


class ClassDetection(NamedTuple):
    boxes: int
    average_precision: float
    precision: float
    recall: float


@dataclass(frozen=True)
class Detection:
    """Each figure is a mean over the classes that have annotated boxes."""

    classes: dict[str, ClassDetection]

    @property
    def mean_average_precision(self) -> float:
        return float(np.mean([each.average_precision for each in self.classes.values()]))

    @property
    def precision(self) -> float:
        return float(np.mean([each.precision for each in self.classes.values()]))

    @property
    def recall(self) -> float:
        return float(np.mean([each.recall for each in self.classes.values()]))

    @property
    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0


def overlaps(first: Floats, second: Floats) -> Floats:
    """Intersection over union of every box of `first` with every box of `second`."""
    one, other = first[:, None], second[None]
    ends = np.minimum(one[..., :2] + one[..., 2:], other[..., :2] + other[..., 2:])
    shared = (ends - np.maximum(one[..., :2], other[..., :2])).clip(min=0).prod(axis=2)
    union = one[..., 2:].prod(axis=2) + other[..., 2:].prod(axis=2) - shared
    ratio: Floats = shared / np.maximum(union, 1e-12)
    return ratio


def measure_detection(annotated: Boxes, found: Boxes, scores: Floats) -> Detection:
    classes = {}
    for name in sorted(set(annotated.name.tolist())):
        truths = np.flatnonzero(annotated.name == name)
        ranked = np.flatnonzero(found.name == name)
        ranked = ranked[np.argsort(-scores[ranked], kind="stable")]
        hits = _hits(annotated, truths, found, ranked)
        precisions = np.cumsum(hits) / np.arange(1, len(hits) + 1)
        # As in PASCAL VOC since 2010: at each recall, the best precision at that recall or above.
        envelope = np.maximum.accumulate(precisions[::-1])[::-1]
        classes[name] = ClassDetection(
            boxes=len(truths),
            average_precision=float(envelope[hits].sum() / len(truths)),
            precision=float(precisions[-1]) if len(hits) else 0.0,
            recall=float(hits.sum() / len(truths)),
        )
    return Detection(classes)


def _hits(annotated: Boxes, truths: Indices, found: Boxes, ranked: Indices) -> Mask:
    """Each annotated box goes to the best-scored detection that overlaps it enough."""
    unclaimed: dict[int, list[int]] = {}
    for truth, picture in zip(truths.tolist(), annotated.picture[truths].tolist(), strict=True):
        unclaimed.setdefault(picture, []).append(truth)
    hits = np.zeros(len(ranked), bool)
    for rank, row in enumerate(ranked.tolist()):
        if candidates := unclaimed.get(int(found.picture[row])):
            overlap = overlaps(found.box[row : row + 1], annotated.box[candidates])[0]
            if overlap.max() >= MIN_IOU:
                hits[rank] = True
                del candidates[overlap.argmax()]
    return hits
