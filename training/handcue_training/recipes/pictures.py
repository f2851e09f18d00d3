"""Rebuilds the rendered test fixtures, the gesture pictures and the sample clip."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
from PIL import Image

from handcue.native.pixels import Pixels
from handcue_training.synthetic import GESTURES, LETTERS, Look, RigPose, blend, render_hand, shapes
from handcue_training.synthetic.photos import compose, render_heart
from handcue_training.synthetic.poses import NAMED_SHAPES, hand_in_shape
from handcue_training.synthetic.render import SKIN_TONES
from handcue_training.synthetic.shapes import Finger, Shape, Thumb, View

FRAME_SIZE = (640, 480)
PICTURE_PX = 160
CLIP_FPS = 30
CLIP_MOVE_S = 0.3
SIX = ("OpenPalm", "Victory", "ClosedFist", "PointingUp", "ThumbUp", "ThumbDown")

_LOOSE = Finger((22, 22), (30, 30))
_SIDE_ON = (View(spin=(-55, -55)),)
EXTRA_SHAPES = {
    "pinch": Shape(
        (shapes.RING, *(_LOOSE,) * 3), shapes.PARALLEL, (shapes.ON_INDEX_TIP,), _SIDE_ON
    ),
    "unpinch": Shape((_LOOSE,) * 4, shapes.PARALLEL, (Thumb(8, (10, 65, -10), 0, 15),), _SIDE_ON),
    "pinky-up": LETTERS["I"][0],
    "idle": Shape(
        (_LOOSE,) * 4,
        shapes.PARALLEL,
        (Thumb(6, (24, 18, -14)),),
        (View(spin=(150, 150), lean=(170, 170)),),
    ),
}


class Stop(NamedTuple):
    """The clip's hand moves to this shape and place, then stays for `hold_s`."""

    shape: str
    x_px: float = 320
    hold_s: float = 1.2


CLIP_STOPS = (
    Stop("OpenPalm"),
    Stop("Victory"),
    Stop("ThumbUp"),
    Stop("ClosedFist"),
    Stop("PointingUp"),
    Stop("unpinch", 380, 0.4),
    Stop("pinch", 380, 0.8),
    Stop("unpinch", 380, 0.3),
    Stop("ILoveYou", 440),
    Stop("OpenPalm", 490, 0.6),
    Stop("OpenPalm", 150, 0.7),
)


def textbook(name: str, right: bool = True) -> RigPose:
    shape = EXTRA_SHAPES.get(name) or NAMED_SHAPES[name][0]
    return replace(hand_in_shape(shape, np.random.default_rng(0), variation=0), right=right)


def wall(size: tuple[int, int]) -> Pixels:
    corners = np.array([[[214, 226, 232], [190, 208, 222]], [[176, 198, 204], [150, 174, 196]]])
    return np.asarray(cv2.resize(corners.astype(np.uint8), size), dtype=np.uint8)


def fixtures() -> Iterator[tuple[str, Pixels]]:
    background = wall(FRAME_SIZE)
    yield "empty", background
    for name in (*SIX, "ILoveYou", "pinch", "pinky-up", "idle"):
        yield name, render_hand(textbook(name), Look(), FRAME_SIZE, 250).over(background)
    halves = render_heart(textbook("HandHeart"), Look(), FRAME_SIZE, 250)
    yield "HandHeart", compose(halves, background)
    pair = [
        render_hand(textbook("Victory"), Look(), FRAME_SIZE, 220, (180, 240)),
        render_hand(textbook("OpenPalm", right=False), Look(), FRAME_SIZE, 220, (460, 240)),
    ]
    yield "two-hands", compose(pair, background)
    tiles = [
        render_hand(textbook(name, right=index % 2 == 0), _look(index), (240, 320), 170)
        for index, name in enumerate((*SIX, "OK", "ILoveYou"))
    ]
    grid = np.vstack([np.hstack([tile.rgba for tile in tiles[at : at + 4]]) for at in (0, 4)])
    yield "eight-hands", replace(tiles[0], rgba=grid).over(wall((960, 640)))


def gallery_picture(name: str, look: Look) -> Image.Image:
    """A right hand as a mirror shows it, on a transparent ground."""
    side = 3 * PICTURE_PX
    hand = textbook(name, right=False)
    if name == "HandHeart":
        renders = render_heart(hand, look, (side, side), 0.75 * side)
    else:
        renders = [render_hand(hand, look, (side, side), 0.82 * side)]
    rgba = np.maximum.reduce([render.rgba for render in renders])
    to_edge = np.minimum(np.arange(side), np.arange(side)[::-1]) / (0.04 * side)
    rgba[..., 3] = rgba[..., 3] * np.minimum.outer(to_edge, to_edge).clip(0, 1)
    return Image.fromarray(rgba).resize((PICTURE_PX, PICTURE_PX), Image.Resampling.LANCZOS)


def clip_frames() -> Iterator[Pixels]:
    """It ends where it starts, so it loops."""
    background = wall(FRAME_SIZE)
    frame = 0
    for stop, following in pairwise((*CLIP_STOPS, CLIP_STOPS[0])):
        start, end = textbook(stop.shape), textbook(following.shape)
        # Only the swipe may be quick enough to count as one.
        move_s = 1.0 if following is CLIP_STOPS[0] else CLIP_MOVE_S
        for step in range(round((stop.hold_s + move_s) * CLIP_FPS)):
            progress = max(step / CLIP_FPS - stop.hold_s, 0) / move_s
            share = progress * progress * (3 - 2 * progress)
            x = stop.x_px + share * (following.x_px - stop.x_px) + 3 * np.sin(frame / 17)
            center = (x, 245 + 4 * np.sin(frame / 23))
            hand = blend(start, end, share)
            yield render_hand(hand, Look(), FRAME_SIZE, 250, center).over(background)
            frame += 1


def write_clip(path: Path) -> None:
    with av.open(path, "w") as container:
        options = {"crf": "36", "cpu-used": "6", "deadline": "realtime", "g": "150"}
        stream = container.add_stream("libvpx-vp9", CLIP_FPS, options, bit_rate=0)
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.width, stream.codec_context.height = FRAME_SIZE
        for frame in clip_frames():
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode())


def _look(index: int) -> Look:
    return Look(skin=tuple(SKIN_TONES[index % 4]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkout", type=Path, default=Path(), help="default: this folder")
    checkout = parser.parse_args().checkout
    fixture_dir, gallery_dir = checkout / "tests/fixtures", checkout / "docs/images/gestures"
    for folder in (fixture_dir, gallery_dir):
        folder.mkdir(parents=True, exist_ok=True)
    for name, image in fixtures():
        Image.fromarray(image).save(fixture_dir / f"{name}.jpg", quality=85, optimize=True)
    for index, name in enumerate((*GESTURES, *LETTERS)):
        gallery_picture(name, _look(index)).save(gallery_dir / f"{name}.webp", quality=80)
    write_clip(checkout / "docs/images/sample.webm")


if __name__ == "__main__":
    main()
