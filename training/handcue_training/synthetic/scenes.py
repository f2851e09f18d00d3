"""Labelled photos of rendered hands in front of real pictures, for training and measuring."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.random import Generator

from handcue.core.pose import HandPose
from handcue.native.pixels import Pixels
from handcue_training.synthetic import poses
from handcue_training.synthetic.photos import compose, render_heart, through_webcam
from handcue_training.synthetic.render import render_hand, sample_look
from handcue_training.synthetic.rig import RigPose

UNNAMED_KINDS: dict[str, Callable[[Generator], RigPose]] = {
    "idle": poses.idle_hand,
    "relaxed": poses.relaxed_hand,
    "in-between": poses.in_between_hand,
    "pinching": poses.pinching_hand,
    "turned": poses.turned_hand,
    "loose-fist": poses.loose_fist,
    "odd": poses.odd_hand,
}
SCENE_PX = 224


def render_scene(
    kind: str, rng: Generator, backgrounds: Sequence[Pixels], variation: float = 1.0
) -> tuple[Pixels, list[HandPose]]:
    """A photo of a gesture, a letter or one of `UNNAMED_KINDS`, and its hands' true poses."""
    unnamed = UNNAMED_KINDS.get(kind)
    hand = unnamed(rng) if unnamed else poses.sample_hand(kind, rng, variation)
    return scene_of(hand, rng, backgrounds, is_heart=kind == "HandHeart")


def scene_of(
    hand: RigPose, rng: Generator, backgrounds: Sequence[Pixels], *, is_heart: bool = False
) -> tuple[Pixels, list[HandPose]]:
    look, hand_px = sample_look(rng), rng.uniform(0.5, 0.62) * SCENE_PX
    if is_heart:
        size = (3 * SCENE_PX // 2, SCENE_PX)
        renders = render_heart(hand, look, size, hand_px, gap_m=rng.uniform(0.003, 0.012))
    else:
        size = (SCENE_PX, SCENE_PX)
        renders = [render_hand(hand, look, size, hand_px)]
    background = _patch(backgrounds[int(rng.integers(len(backgrounds)))], size, rng)
    photo = through_webcam(compose(renders, background), rng)
    return photo, [render.pose for render in renders]


def _patch(image: Pixels, size: tuple[int, int], rng: Generator) -> Pixels:
    shape = np.array(image.shape[:2])
    height, width = extent = np.maximum(shape * rng.uniform(0.2, 0.6), 1).astype(int)
    top, left = rng.integers(shape - extent + 1)
    return np.asarray(cv2.resize(image[top : top + height, left : left + width], size), np.uint8)
