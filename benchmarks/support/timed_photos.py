"""The photos on which `recognize` is timed, the same in Python and in a browser."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks.accuracy.detection import photos
from handcue.native.images import read_image
from handcue.native.pixels import Pixels
from handcue.native.video import read_frames

FOLDERS = {
    "tight crops, about 80 px": "hagrid-crops/val",
    "letters, about 320 px": "asl-letters/val",
    "loose photos, 336 px": "hagrid-scenes",
    "webcam frames, 640 x 480": "drone-commands",
    "whole people, 1080 px": "hagrid-boxes",
    "no hand, about 500 px": "no-hands",
}
LARGE_SIZES = {"1 MP": (864, 1152), "12 MP": (3000, 4000), "48 MP": (6000, 8000)}


def fitted(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    return np.asarray(ImageOps.pad(Image.fromarray(pixels), size))


def photo_groups(data: Path, count: int) -> Iterator[tuple[str, list[Pixels]]]:
    """Seeded samples of `count` real photos of each kind, then one photo at large sizes."""
    for name, folder in FOLDERS.items():
        yield name, [read_image(path) for path in photos(data / folder, count)]
    clips = sorted((data / "video" / "two-hands").rglob("*.mp4"))
    spread = clips[:: max(len(clips) // count, 1)][:count]
    yield "two hands, 640 x 480", [fitted(_middle_frame(clip), (640, 480)) for clip in spread]
    photo = read_image(data / "peer-tests" / "hand_thumb_up.jpg")
    for name, size in LARGE_SIZES.items():
        yield f"one photo, {name}", [fitted(photo, size)] * 3


def _middle_frame(clip: Path) -> Pixels:
    frames = [frame for _, frame in read_frames(clip)]
    return frames[len(frames) // 2]
