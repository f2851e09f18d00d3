"""From files to rows. Every worker runs this, on this machine or on a cluster."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handcue.core.boxes import overlaps
from handcue.core.detection.networks import NETWORKS, Quality
from handcue.core.detection.stills import SEARCH_VERSION
from handcue.core.pose import Floats
from handcue.datasets.readers.listing import Item
from handcue.datasets.storage.files import (
    FileAccessError,
    Files,
    content_hash,
    open_files,
    printable,
)
from handcue.datasets.storage.limits import MAX_PHOTO_BYTES, MAX_VIDEO_BYTES
from handcue.datasets.storage.media import suffix
from handcue.datasets.storage.pictures import signature_of
from handcue.datasets.storage.table import NO_HAND, STILL, UNREADABLE, Dataset, Row, pose_columns
from handcue.errors import HandcueError
from handcue.native.finder import HandFinder
from handcue.native.images import is_animation, read_image
from handcue.native.pixels import Pixels
from handcue.native.video import VIDEO_SUFFIXES, read_frames

FRAME_INTERVAL_MS = 100  # frames closer than this add little but time
# Annotated boxes are often loose, and take in the wrist; a box around landmarks is tight.
MIN_BOX_OVERLAP = 0.1


@dataclass(frozen=True)
class Task:
    root: Path
    quality: Quality
    extractor: str
    files: tuple[tuple[Item, str], ...]  # each with the stamp that its rows get


def extractor_name(quality: Quality) -> str:
    """Rows that other networks or another search made are extracted again."""
    networks = NETWORKS[quality]
    return f"{networks.keypoints.name} {networks.detector.name} search-{SEARCH_VERSION}"


def examine(task: Task) -> Dataset:
    if (own := extractor_name(task.quality)) != task.extractor:
        raise HandcueError(f"A worker has the networks {own}, not {task.extractor}.")
    if not task.root.exists():
        raise HandcueError(f"A worker cannot see {task.root}. Workers need it at the same path.")
    files, finder = open_files(task.root), _finder(task.quality)
    rows = []
    for item, stamp in task.files:
        rows += _file_rows(files, finder, item, stamp)
    dataset = Dataset.from_rows(rows)
    return dataset.with_labels(dataset.label)


def failure_row(item: Item, error: str) -> Row:
    """It has no stamp, so the next run tries the file again."""
    label = item.label or next((label for label, _ in item.boxes), "")
    return _described(item) | {"status": UNREADABLE, "error": printable(error), "label": label}


@functools.cache
def _finder(quality: Quality) -> HandFinder:
    return HandFinder(quality, threads=1)  # there is a worker for each core


def _described(item: Item) -> Row:
    source = printable(item.name)
    described = {"source": source, "subject": item.subject, "split": item.split, "clip": item.clip}
    return described | {"content_hash": content_hash(source.encode())}  # until the file is read


def _file_rows(files: Files, finder: HandFinder, item: Item, stamp: str) -> list[Row]:
    shared = _described(item) | {"stamp": stamp}
    if item.error:
        return [failure_row(item, item.error) | shared]
    rows: list[Row] = []
    pictures = _pictures(files, item.name, shared)
    while True:
        # Only reading may fail for the file alone. A failure of the networks ends the run.
        try:
            frame, pixels = next(pictures)
        except StopIteration:
            return rows
        except FileAccessError as error:
            return [failure_row(item, str(error))]
        except HandcueError as error:
            return [*rows, failure_row(item, str(error)) | shared]
        height, width = pixels.shape[:2]
        picture = {"frame": frame, "width": width, "height": height}
        shared_by_hands = shared | picture | {"signature": signature_of(pixels)}
        labelled = _labelled(_hand_rows(finder, pixels), item, (width, height))
        rows += [shared_by_hands | row | {"hand": hand} for hand, row in enumerate(labelled)]


def _pictures(files: Files, name: str, row: Row) -> Iterator[tuple[int, Pixels]]:
    """Yields frame numbers and pixels, and notes the file's content hash and clip in `row`."""
    is_video = suffix(name) in VIDEO_SUFFIXES
    with files.open(name, MAX_VIDEO_BYTES if is_video else MAX_PHOTO_BYTES) as file:
        row["content_hash"] = content_hash(file)
        if not is_video and not is_animation(file):
            yield STILL, read_image(file.read())
            return
        row["clip"] = row["clip"] or row["source"]
        last_interval = -1
        for frame, (timestamp_ms, pixels) in enumerate(read_frames(file)):
            if (interval := round(timestamp_ms) // FRAME_INTERVAL_MS) != last_interval:
                last_interval = interval
                yield frame, pixels


def _hand_rows(finder: HandFinder, pixels: Pixels) -> list[Row]:
    size = np.tile(pixels.shape[1::-1], 2)
    return [
        pose_columns(hand.pose)
        | {"box": hand.box_px / size, "score": hand.score, "foreground": hand.foreground}
        for hand in finder.find(pixels)
    ]


def _labelled(hands: Sequence[Row], item: Item, size_px: tuple[int, int]) -> list[Row]:
    """A row for each annotated box, or else for the leading hand, and then the other hands."""
    missed: Row = {"status": NO_HAND}
    if not item.boxes:
        leading, *others = hands or [missed]
        return [leading | {"label": item.label}, *others]

    found = np.reshape([hand["box"] for hand in hands], (-1, 4))
    boxes = max(_readings(item, size_px), key=lambda boxes: overlaps(boxes, found).sum())
    overlap = overlaps(boxes, found)
    hand_of: dict[int, int] = {}
    while overlap.max(initial=0) >= MIN_BOX_OVERLAP:
        box, hand = divmod(int(overlap.argmax()), len(hands))
        hand_of[box] = hand
        overlap[box] = overlap[:, hand] = 0
    rows = [
        (hands[hand_of[index]] if index in hand_of else missed)
        | {"label": label, "annotated_box": box}
        for index, ((label, _), box) in enumerate(zip(item.boxes, boxes, strict=True))
    ]
    return rows + [row for index, row in enumerate(hands) if index not in hand_of.values()]


def _readings(item: Item, size_px: tuple[int, int]) -> list[Floats]:
    """What the boxes may mean, as fractions of the upright picture.

    A stated size that is the picture's on its side ignores the EXIF orientation. Some tools then
    draw on the upright picture all the same, and others on the stored one.
    """
    boxes = np.array([box for _, box in item.boxes])
    if item.stated_size is None:
        return [boxes]
    if not all(item.stated_size):
        return [boxes / np.tile(size_px, 2)]
    stated, actual = (width / height for width, height in (item.stated_size, size_px))
    if math.isclose(stated, actual, rel_tol=0.02) or not math.isclose(
        stated * actual, 1, rel_tol=0.02
    ):
        return [boxes]
    x, y, width, height = boxes.T
    return [
        boxes * np.tile([stated, 1 / stated], 2),
        np.stack([1 - y - height, x, height, width], axis=1),
        np.stack([y, 1 - x - width, height, width], axis=1),
    ]
