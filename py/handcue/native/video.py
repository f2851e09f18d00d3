"""Video files to upright RGB frames with their own timestamps."""

import os
from collections.abc import Iterator
from fractions import Fraction
from typing import IO

import av
import numpy as np

from handcue.errors import HandcueError
from handcue.native.images import check_size
from handcue.native.pixels import Pixels

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi", ".mpg", ".mpeg", ".mts", ".wmv", ".3gp"}
)
# Playlists are left out: they would make FFmpeg open other files and addresses.
CONTAINERS = "mov,matroska,avi,mpeg,mpegts,asf,h264,hevc"
FALLBACK_FRAMES_PER_SECOND = 30
MILLISECOND = Fraction(1, 1000)


def read_frames(source: str | os.PathLike[str] | IO[bytes]) -> Iterator[tuple[float, Pixels]]:
    """Yields (timestamp_ms, frame). A damaged file gives its good frames, then HandcueError."""
    try:
        if isinstance(source, str | os.PathLike):
            # Opened here, because FFmpeg takes a name with a colon for an address.
            with open(source, "rb") as file:  # noqa: PTH123
                yield from _decode(file)
        else:
            yield from _decode(source)
    except (av.FFmpegError, OSError) as error:
        raise HandcueError(f"Cannot read the video: {error.strerror}.") from error


def _decode(file: IO[bytes]) -> Iterator[tuple[float, Pixels]]:
    with av.open(file, "r", options={"format_whitelist": CONTAINERS}) as container:
        if not container.streams.video:
            raise HandcueError("The file has no video in it.")
        stream = container.streams.video[0]
        check_size(stream.width, stream.height)
        first_s = None
        for index, frame in enumerate(container.decode(stream)):
            time_s = frame.time
            if time_s is None:
                time_s = index / float(stream.guessed_rate or FALLBACK_FRAMES_PER_SECOND)
            if first_s is None:
                first_s = time_s
            upright = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
            yield round((time_s - first_s) * 1000, 3), np.ascontiguousarray(upright, np.uint8)
        if first_s is None:
            raise HandcueError("The video has no frame that can be read.")


class VideoWriter:
    """An H.264 MP4 whose frames keep their timestamps."""

    def __init__(self, file: IO[bytes], width: int, height: int) -> None:
        self._container = av.open(file, "w", format="mp4")
        self._stream = self._container.add_stream("h264", options={"preset": "veryfast"})
        # Colour is stored at half size, which takes even sides.
        self._stream.width, self._stream.height = width + width % 2, height + height % 2
        self._stream.codec_context.time_base = MILLISECOND
        self._last_ms = -1

    def write(self, pixels: Pixels, timestamp_ms: float) -> None:
        frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
        self._last_ms = max(round(timestamp_ms), self._last_ms + 1)
        frame.pts, frame.time_base = self._last_ms, MILLISECOND
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        self._container.mux(self._stream.encode(None))
        self._container.close()
