"""What the core and its hosts know about each ONNX network.

Every network is the file `<name>.onnx`. It has one input, `image`: float32 RGB in [0, 1], shaped
(1, 3, input_px, input_px). It has one output, `output`, so that a host hands back one flat buffer.
"""

from dataclasses import dataclass, replace
from typing import Literal

# The newest operator set that onnxruntime-web's WebGL backend runs in full.
ONNX_OPSET = 12

Quality = Literal["fast", "accurate"]
# "never" is for a host that has not loaded it yet, and "always" for one on which it costs no more.
LargeNetworkUse = Literal["never", "when needed", "always"]
CropStyle = Literal["released", "virtual"]

# A keypoint network's output. Landmarks are in input pixels, world landmarks in metres, and both
# are in the crop's own rotated frame. Presence and handedness are probabilities.
LANDMARKS = slice(0, 63)
PRESENCE = 63
HANDEDNESS = 64
WORLD = slice(65, 128)
# Only the joint network has these: its latent code, and how far off it expects its landmarks to
# be, as their mean distance from the truth in diagonals of the hand's box.
LATENT = slice(128, 256)
ERROR = 256

# A detector's output has a row for each anchor: the score's logit, then cx, cy, w, h and seven
# palm keypoints, in input pixels from the anchor's centre.
DETECTION_VALUES = 19


@dataclass(frozen=True, slots=True)
class KeypointNetwork:
    name: str
    input_px: int
    crop_style: CropStyle = "released"
    latent_size: int = 0


@dataclass(frozen=True, slots=True)
class DetectorNetwork:
    name: str
    input_px: int = 192
    # (cells along a side, anchors in a cell) for each level of the feature pyramid
    anchor_grids: tuple[tuple[int, int], ...] = ((24, 2), (12, 6))


KEYPOINTS_FULL = KeypointNetwork("keypoints-full", 224)
KEYPOINTS_LITE = KeypointNetwork("keypoints-lite", 224)
PALM_FULL = DetectorNetwork("palm-full")
PALM_LITE = DetectorNetwork("palm-lite")
# Named by its file's SHA-256, because a pack's latent head holds only for these very weights.
JOINT_WEB = KeypointNetwork("joint-440dd9ce", 160, latent_size=128)
DETECTOR_WEB = DetectorNetwork("detector-web", 224, anchor_grids=((28, 1), (14, 1), (7, 1)))


@dataclass(frozen=True, slots=True)
class NetworkSet:
    """The networks behind one `quality`."""

    keypoints: KeypointNetwork
    detector: DetectorNetwork
    # Takes over the hands that are too hard for `keypoints`. A browser loads it late.
    large_keypoints: KeypointNetwork | None = KEYPOINTS_FULL
    # Whether a hand that has kept its shape skips the network. On a GPU the check costs more.
    carries_still_hands: bool = False
    # Whether a photo is searched in tiles even if nothing in it hints at small hands.
    is_thorough: bool = False

    def using(self, use: LargeNetworkUse) -> "NetworkSet":
        if use == "never":
            is_only_one = self.keypoints is self.large_keypoints
            return self if is_only_one else replace(self, large_keypoints=None)
        if use == "always" and self.large_keypoints:
            return replace(self, keypoints=self.large_keypoints, carries_still_hands=False)
        return self


NETWORKS: dict[Quality, NetworkSet] = {
    "fast": NetworkSet(JOINT_WEB, DETECTOR_WEB, carries_still_hands=True),
    "accurate": NetworkSet(KEYPOINTS_FULL, PALM_FULL, is_thorough=True),
}
