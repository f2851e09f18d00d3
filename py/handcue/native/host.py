"""Runs the core's requests with OpenCV and onnxruntime."""

from typing import Any

import cv2
import numpy as np
import onnxruntime

from handcue.core.detection.crops import Crop
from handcue.core.detection.requests import GLANCE, Outcome, Request, Steps, drive
from handcue.core.pose import Floats
from handcue.native.assets import native_model_path
from handcue.native.pixels import Pixels, cut_crop

# Bilinear sampling skips pixels, and so aliases, once it shrinks by more than this.
MAX_SHRINK = 2.0


class Picture:
    """An image, and the halved copies of it that crops have needed so far."""

    def __init__(self, pixels: Pixels, *, is_bgr: bool = False) -> None:
        self.height, self.width = pixels.shape[:2]
        self._levels = [pixels]
        self._channels = slice(None, None, -1 if is_bgr else 1)

    def tensor(self, request: Request) -> Floats:
        x, y, size, rotation = request.crop
        level = 0
        while size > MAX_SHRINK * request.input_px and min(self._levels[level].shape[:2]) > 1:
            x, y, size, level = x / 2, y / 2, size / 2, level + 1
            if level == len(self._levels):
                self._levels.append(_halved(self._levels[-1]))
        pixels = cut_crop(
            self._levels[level],
            Crop(x, y, size, rotation),
            request.input_px,
            replicate_border=request.replicate_border,
        )
        planes = np.stack(cv2.split(pixels)[self._channels])
        return np.multiply(planes[None], 1 / 255, dtype=np.float32)


def _halved(pixels: Pixels) -> Pixels:
    height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
    even = pixels[: 2 * height, : 2 * width]
    return np.asarray(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


class Host:
    """Loads each network when it is first asked for."""

    def __init__(self, threads: int = 1) -> None:
        self._threads = threads
        self._sessions: dict[str, Any] = {}

    def run(self, steps: Steps[Outcome], picture: Picture) -> Outcome:
        return drive(steps, lambda request: self.infer(request, picture))

    def infer(self, request: Request, picture: Picture) -> Floats:
        if request.network == GLANCE:
            return picture.tensor(request).ravel()
        session = self._sessions.get(request.network) or self._load(request.network)
        output: Floats = session.run(None, {"image": picture.tensor(request)})[0].ravel()
        return output

    def close(self) -> None:
        self._sessions.clear()

    def _load(self, network: str) -> Any:
        onnxruntime.disable_telemetry_events()
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = self._threads
        # Otherwise idle threads spin between frames, and a quiet webcam loop burns whole cores.
        settings.add_session_config_entry("session.force_spinning_stop", "1")
        self._sessions[network] = onnxruntime.InferenceSession(
            native_model_path(network).read_bytes(), settings, ["CPUExecutionProvider"]
        )
        return self._sessions[network]
