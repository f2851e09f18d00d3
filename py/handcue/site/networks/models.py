"""Builds assets/models: Google's networks as ONNX, beside this project's own weights.

Run `python -m handcue.site.networks.models` after changing a file in models/.
"""

import shutil
import zipfile
from pathlib import Path

import onnx

from handcue.core.detection.networks import KEYPOINTS_FULL
from handcue.native.assets import MODELS_DIR, NATIVE_ENDING
from handcue.site.downloads import PinnedWheel
from handcue.site.networks.dead_channels import without_dead_channels
from handcue.site.networks.native_networks import for_native
from handcue.site.networks.tflite_to_onnx import convert

# Only model files are read from it, so one platform's wheel serves on every platform.
MEDIAPIPE = PinnedWheel(
    "mediapipe",
    "0.10.21",
    "3.11",
    "manylinux_2_28_x86_64",
    "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3",
)
# name: (file under mediapipe/modules, the order that core.networks wants its outputs in)
GOOGLE_NETWORKS = {
    "palm-full": ("palm_detection/palm_detection_full.tflite", (1, 0)),
    "palm-lite": ("palm_detection/palm_detection_lite.tflite", (1, 0)),
    "keypoints-full": ("hand_landmark/hand_landmark_full.tflite", (0, 1, 2, 3)),
    "keypoints-lite": ("hand_landmark/hand_landmark_lite.tflite", (0, 1, 2, 3)),
}


def build_models(checkout: Path, out_dir: Path = MODELS_DIR) -> None:
    out_dir.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(MEDIAPIPE.fetch(checkout / "build" / "downloads")) as wheel:
        for name, (member, output_order) in GOOGLE_NETWORKS.items():
            network = convert(wheel.read(f"mediapipe/modules/{member}"), output_order)
            if name == KEYPOINTS_FULL.name:
                network = without_dead_channels(network)
            (out_dir / f"{name}.onnx").write_bytes(network.SerializeToString())
    for own in (checkout / "models").iterdir():
        if own.is_file() and own.suffix != ".md":
            shutil.copyfile(own, out_dir / own.name)
        if own.suffix == ".onnx" and (native := for_native(onnx.load(own))):
            onnx.save(native, out_dir / f"{own.stem}{NATIVE_ENDING}")


if __name__ == "__main__":
    build_models(Path.cwd())
