"""Poses that a dataset does not show, so that a pack learns where its gestures end.

They are the dataset's own hands with some fingers posed anew, or turned over. Whole synthetic
hands would only teach the perceptron to tell synthetic from real.
"""

import numpy as np

from handcue.core.augmentation import rotations
from handcue.core.classifier import Hands
from handcue.core.dice import Dice
from handcue.core.embedding import normalized
from handcue.core.features import palm_axes, unit
from handcue.core.pose import FINGER_CHAINS, MIDDLE_KNUCKLE, WRIST, Floats

# An adult's finger bones, index to pinky, in lengths from the wrist to the middle knuckle.
BONE_LENGTHS = np.array(
    [[0.40, 0.24, 0.21], [0.44, 0.27, 0.22], [0.41, 0.26, 0.22], [0.32, 0.21, 0.19]], np.float32
)
THUMB_BONE_LENGTHS = np.array([0.36, 0.30, 0.25], np.float32)
FULL_CURL_RAD = np.radians([75, 100, 50], dtype=np.float32)
FAN_RAD = np.radians([9, 0, -8, -20], dtype=np.float32)
# Directions of the thumb's bones (across the palm, along it, out of it): stretched out, beside
# the index finger, and folded over the palm.
THUMB_POSES = np.array(
    [
        [[0.8, 0.6, 0.2], [0.85, 0.5, 0.1], [0.95, 0.2, 0.0]],
        [[0.4, 0.9, 0.3], [0.0, 1.0, 0.2], [-0.1, 1.0, 0.1]],
        [[0.25, 0.8, 0.5], [-0.7, 0.6, 0.4], [-0.95, 0.1, 0.1]],
    ],
    np.float32,
)
TURNED_SHARE = 0.15
MIN_CHANGE = 0.6  # in hand radii: how far some fingertip must be from every known pose's
KNOWN_SAMPLES = 1500

_JOINTS = FINGER_CHAINS[:, 2:]
_TIPS = FINGER_CHAINS[:, 4]


def unknown_poses(known: Hands, count: int, dice: Dice) -> Hands:
    """Up to `count` hands unlike all the known ones, which are normalised and complete."""
    source = known[dice.integers(len(known), count)]
    changed = dice.chance(dice.uniform(-0.5, 0.8, count, 1), count, 5)
    changed[np.arange(count), dice.integers(5, count)] = True
    turned = dice.chance(TURNED_SHARE, count)
    changed[turned & dice.chance(0.6, count)] = False
    angles = dice.uniform(-1, 1, count, 3) * np.float32([1.2, 0.5, np.pi])
    turn = rotations(angles * turned[:, None])
    bones = _random_bones(count, dice)
    side = np.where(source.right_probability >= 0.5, 1, -1).astype(np.float32)

    def posed(points: Floats) -> Floats:
        along, across = palm_axes(points)
        frame = np.stack([across, along, np.cross(across, along) * side[:, None]], axis=1)
        size = np.linalg.norm(points[:, MIDDLE_KNUCKLE] - points[:, WRIST], axis=1)
        offsets = (bones.reshape(count, 15, 3) @ frame).reshape(count, 5, 3, 3)
        joints = points[:, FINGER_CHAINS[:, 1:2]] + offsets * size[:, None, None, None]
        points = points.copy()
        points[:, _JOINTS] = np.where(changed[:, :, None, None], joints, points[:, _JOINTS])
        return normalized(points @ turn)

    made = Hands(posed(source.landmarks_px), posed(source.world_m), source.right_probability)
    made.latent = source.latent
    sample = known[dice.permutation(len(known))[:KNOWN_SAMPLES]]
    return made[_novelty(made, sample) > MIN_CHANGE]


def _random_bones(count: int, dice: Dice) -> Floats:
    """(count, finger, joint, 3): each joint from its knuckle, in the palm's axes."""

    def uniform(low: float, high: float, *shape: int) -> Floats:
        return dice.uniform(low, high, count, *shape)

    # Most fingers are either straight or fully curled.
    curl = np.clip(uniform(-0.8, 1.8, 4, 1), 0, 1) + uniform(-0.12, 0.12, 4, 3)
    bend = np.cumsum(curl * FULL_CURL_RAD, axis=2)
    fan = (FAN_RAD * uniform(-0.3, 1.5, 1) + uniform(-0.12, 0.12, 4))[:, :, None]
    directions = [np.cos(bend) * np.sin(fan), np.cos(bend) * np.cos(fan), np.sin(bend)]
    fingers = np.stack(directions, axis=3) * BONE_LENGTHS[:, :, None]
    blend = uniform(0, 1, len(THUMB_POSES)) ** 6
    thumb = unit((blend @ THUMB_POSES.reshape(len(THUMB_POSES), 9)).reshape(count, 1, 3, 3))
    bones = np.concatenate([thumb * THUMB_BONE_LENGTHS[:, None], fingers], axis=1)
    return np.cumsum(bones, axis=2) * uniform(0.85, 1.15, 1, 1, 1)


def _novelty(made: Hands, known: Hands) -> Floats:
    """How far each made hand's most displaced fingertip is, from the closest known pose."""

    def tips(hands: Hands) -> Floats:
        points = hands.landmarks_px[:, :, :2]
        return points[:, _TIPS] - points[:, FINGER_CHAINS[:, 1]]

    ours, theirs = tips(made), tips(known)
    theirs = np.concatenate([theirs, theirs * np.float32([-1, 1])])
    worst = np.zeros((len(ours), len(theirs)), np.float32)
    for finger in range(5):
        a, b = ours[:, finger], theirs[:, finger]
        squares = (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T
        np.maximum(worst, squares, out=worst)
    novelty: Floats = np.sqrt(worst.min(axis=1))
    return novelty
