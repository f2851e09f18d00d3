"""One hand as a keypoint network saw it, and the names of its 21 points."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

LANDMARK_COUNT = 21
WRIST, THUMB_TIP, INDEX_KNUCKLE, INDEX_TIP = 0, 4, 5, 8
MIDDLE_KNUCKLE, PINKY_KNUCKLE = 9, 17
FINGER_NAMES = ("thumb", "index", "middle", "ring", "pinky")
# Each row runs from the wrist to a fingertip.
FINGER_CHAINS = np.array([[WRIST, *range(base, base + 4)] for base in (1, 5, 9, 13, 17)])


@dataclass(slots=True)
class HandPose:
    """Axes are the image's: x right, y down, z away from the camera."""

    landmarks_px: Floats  # (21, 3); z is in pixels too, relative to the wrist
    world_m: Floats  # (21, 3); origin at the middle knuckle
    right_probability: float  # that the pixels show a right hand, whether or not they are mirrored
    network: str = ""  # KeypointNetwork.name
    latent: Floats | None = None  # the joint network's code; None under Google's networks
