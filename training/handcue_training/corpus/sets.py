"""The photo sets that the networks train on and are checked on."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from handcue.native.images import IMAGE_SUFFIXES, read_image
from handcue.native.pixels import Pixels
from handcue.native.video import read_frames

VIDEO_FRAME_STEP = 2
UNLABELLED, NO_HANDS = "unlabelled", "no-hands"

# filling: a tight crop of one hand. near: one person at a desk. distant: one who stands in a room.
Framing = Literal["filling", "near", "distant"]


class PhotoSet(NamedTuple):
    """Without a `folder`, it is one of the added sets, which are downloaded separately."""

    framing: Framing
    share: float = 0.0  # of the keypoint network's samples, against the other sets
    places: int = 0  # handless places that are taken from each photo
    folder: str = ""  # within the data folder
    has_labels: bool = True  # whether a photo's folder names its gesture


TRAIN_SETS = {
    "hagrid-crops": PhotoSet("filling", 0.17, folder="hagrid-crops/train"),
    "hagrid-frames": PhotoSet("distant", 0.04, 5, "hagrid-frames"),
    "asl-letters": PhotoSet("near", 0.10, folder="asl-letters/train"),
    "digits": PhotoSet("filling", 0.035, folder="digits"),
    "yolo-counts": PhotoSet("near", 0.05, 1, "yolo-counts", has_labels=False),
    "signs": PhotoSet("distant", 0.025, 1, "video/signs", has_labels=False),
    "ipn": PhotoSet("near", 0.06, 1, "video/ipn", has_labels=False),
    "hagrid-crops-2": PhotoSet("filling", 0.17),
    "hagrid-frames-3cls": PhotoSet("distant", 0.08, 3),
    "ku-bdsl": PhotoSet("near", 0.07),
    "subhi-counts": PhotoSet("near", 0.02, 1),
    "rf-grab": PhotoSet("near", 0.015, 1),
    "bisindo-two-hands": PhotoSet("near", 0.02),
    "open-images": PhotoSet("near", places=8),
    "rf-words-group": PhotoSet("near", 0.06, 1),
    "rf-aizen": PhotoSet("near", 0.035, 1),
    "rf-office-thumbs": PhotoSet("near", 0.035, 1),
    "rf-chilean-letters": PhotoSet("near", 0.06, 1),
    "rf-words-tiwari": PhotoSet("near", 0.01, 1),
    "rf-words-impact": PhotoSet("near", 0.01, 1),
    "words-dhanusha": PhotoSet("near", 0.005, 1),
    "signdetr": PhotoSet("near", 0.008, 1),
    "ti1k-pinch": PhotoSet("near", 0.02, 1),
    "grocery-produce": PhotoSet("near", places=4),
    "clothes": PhotoSet("near", places=4),
}
CHECK_SETS = {
    "hagrid-scenes": PhotoSet("near", folder="hagrid-scenes"),
    "asl-letters-val": PhotoSet("near", folder="asl-letters/val"),
}
PHOTO_SETS = TRAIN_SETS | CHECK_SETS


def added_folder(name: str) -> Path:
    return Path(os.environ.get("HANDCUE_ADDED_DATA", "build/added-data"), name)


def folder_of(data_dir: Path, name: str) -> Path:
    folder = PHOTO_SETS[name].folder
    return data_dir / folder if folder else added_folder(name)


def files_in(folder: Path) -> list[Path]:
    suffixes = IMAGE_SUFFIXES | {".mp4"}
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in suffixes)


def pictures_in(folder: Path) -> Iterator[tuple[str, int, Pixels]]:
    """The source, frame number and pixels of each photo, and of some frames of each video."""
    for path in files_in(folder):
        source = path.relative_to(folder).as_posix()
        if path.suffix != ".mp4":
            yield source, 0, read_image(path)
            continue
        for frame, (_, pixels) in enumerate(read_frames(path)):
            if frame % VIDEO_FRAME_STEP == 0:
                yield source, frame, pixels


def label_of(name: str, source: str) -> str:
    label = Path(source).parent.name
    return label if PHOTO_SETS[name].has_labels and label != UNLABELLED else ""
