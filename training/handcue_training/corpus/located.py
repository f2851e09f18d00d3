"""The cache of model-labelled hands in one photo set."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handcue.core.pose import HandPose


@dataclass(frozen=True)
class LocatedHand:
    source: str  # relative to the data folder
    frame: int  # in a video; 0 for a photo
    label: str  # the dataset's own; empty for a photo's other hands and for videos
    pose: HandPose


def save_hands(path: Path, hands: list[LocatedHand]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez(
        path,
        source=[hand.source for hand in hands],
        frame=[hand.frame for hand in hands],
        label=[hand.label for hand in hands],
        landmarks_px=np.array([hand.pose.landmarks_px for hand in hands], np.float32),
        world_m=np.array([hand.pose.world_m for hand in hands], np.float32),
        right_probability=[hand.pose.right_probability for hand in hands],
    )


def load_hands(path: Path) -> list[LocatedHand]:
    names = ("source", "frame", "label", "landmarks_px", "world_m", "right_probability")
    with np.load(path) as stored:
        rows = zip(*(stored[name] for name in names), strict=True)
    return [
        LocatedHand(str(source), int(frame), str(label), HandPose(points, world, float(right)))
        for source, frame, label, points, world, right in rows
    ]
