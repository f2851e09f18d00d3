"""Video files to upright RGB frames with their own timestamps.

av is imported only once a video is opened: on macOS, loading it beside OpenCV prints warnings.
"""

from __future__ import annotations

import math
import os
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from itertools import dropwhile, islice, takewhile
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from handcue.errors import HandcueError
from handcue.native.hdr import HDR_TRANSFERS, tone_mapped
from handcue.native.images import check_size, is_animation, read_animation
from handcue.native.pixels import Pixels

if TYPE_CHECKING:
    import av
    from av.container import InputContainer

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi", ".mpg", ".mpeg", ".mts", ".wmv", ".3gp"}
    | {".ts", ".m2ts", ".3g2", ".asf", ".flv", ".ogv"}
)
# Playlists are left out: they would make FFmpeg open other files and addresses.
CONTAINERS = "mov,matroska,avi,mpeg,mpegts,asf,flv,ogg,h264,hevc"
INDEXED_CONTAINERS = ("mov", "matroska")  # in the others, a seek can land past its goal
FALLBACK_FRAMES_PER_SECOND = 30
WHOLE_SHARE, WHOLE_SLACK_S = 0.95, 0.15  # a last frame's length is often not recorded
MILLISECOND = Fraction(1, 1000)


def read_frames(
    source: str | os.PathLike[str] | IO[bytes],
    start: int = 0,
    *,
    start_ms: float = 0,
    end_ms: float = math.inf,
) -> Iterator[tuple[float, Pixels]]:
    """Yields (timestamp_ms, frame), from the frame of number `start` on, and timed from it.

    Only the frames from `start_ms` to before `end_ms` are given.
    A damaged file gives its good frames, then HandcueError.
    """
    import av

    try:
        if isinstance(source, str | os.PathLike):
            # Opened here, because FFmpeg takes a name with a colon for an address.
            with open(source, "rb") as file:  # noqa: PTH123
                yield from _decode(file, start, start_ms, end_ms)
        else:
            yield from _decode(source, start, start_ms, end_ms)
    except av.InvalidDataError as error:
        raise HandcueError("The file is not a video, or is damaged or cut short.") from error
    except (av.FFmpegError, OSError) as error:
        raise HandcueError(f"Cannot read the video: {error.strerror}.") from error


def _decode(
    file: IO[bytes], start: int, start_ms: float, end_ms: float
) -> Iterator[tuple[float, Pixels]]:
    import av

    if is_animation(file):
        timed = islice(read_animation(file), start, None)
        started = dropwhile(lambda frame: frame[0] < start_ms, timed)
        yield from takewhile(lambda frame: frame[0] < end_ms, started)
        return
    settings = {"format_whitelist": CONTAINERS}
    with av.open(file, "r", options=settings) as container:
        if not container.streams.video:
            raise HandcueError("The file has no video in it.")
        stream = container.streams.video[0]
        if stream.codec_context is None:
            raise HandcueError("The video's codec is not a known one.")
        check_size(stream.codec_context.width, stream.codec_context.height)
        rate = float(stream.guessed_rate or FALLBACK_FRAMES_PER_SECOND)
        pixel_aspect = float(stream.sample_aspect_ratio or 1)
        first_s, timestamp_ms = None, 0.0
        frames = _skipping_to(start_ms, _frames_from(start, container, stream), container, stream)
        for index, frame in enumerate(frames):
            time_s = index / rate if frame.time is None else frame.time
            if first_s is None:
                first_s, matrix = time_s, _display_matrix(frame)
            timestamp_ms = round((time_s - first_s) * 1000, 3)
            if timestamp_ms >= end_ms:
                return
            if start_ms and timestamp_ms < start_ms:
                continue
            width = max(round(frame.width * pixel_aspect), 1)
            check_size(width, frame.height)
            yield timestamp_ms, _as_shown(frame, width, matrix, stream.codec_context.color_trc)
        if first_s is None:
            raise HandcueError("The video has no frame that can be read.")
        if start_ms and timestamp_ms < start_ms:
            raise HandcueError(f"The video ends at {timestamp_ms / 1000:.1f} s, before the start.")


def _display_matrix(frame: av.VideoFrame) -> list[int]:
    """(a, b, c, d), which show the pixel (x, y) at (ax + cy, bx + dy). They may mirror it."""
    if (stored := frame.side_data.get("DISPLAYMATRIX")) is None:
        return [1, 0, 0, 1]
    return [int(value) for value in np.frombuffer(bytes(stored), np.int32)[[0, 1, 3, 4]]]


def _as_shown(frame: av.VideoFrame, width: int, matrix: list[int], transfer: int) -> Pixels:
    is_hdr = transfer in HDR_TRANSFERS
    layout = "rgb48le" if is_hdr else "rgb24"
    pixels: NDArray[Any] = frame.to_ndarray(width=width, height=frame.height, format=layout)
    if is_hdr:
        pixels = tone_mapped(pixels, transfer)
    a, b, c, d = matrix
    if abs(b) > abs(a):
        pixels, a, d = pixels.swapaxes(0, 1), c, b
    pixels = pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(pixels, np.uint8)


def _skipping_to(
    start_ms: float,
    frames: Iterator[av.VideoFrame],
    container: InputContainer,
    stream: av.VideoStream,
) -> Iterator[av.VideoFrame]:
    """Gives the first frame, which times count from, and goes on from shortly before `start_ms`."""
    for first in islice(frames, 1):
        yield first
        if start_ms and _is_indexed(container) and first.pts is not None and first.time_base:
            container.seek(first.pts + int(start_ms / 1000 / first.time_base), stream=stream)
            frames = _frames(container, stream)
    yield from frames


def _is_indexed(container: InputContainer) -> bool:
    return container.format.name.split(",")[0] in INDEXED_CONTAINERS


def _frames_from(
    start: int, container: InputContainer, stream: av.VideoStream
) -> Iterator[av.VideoFrame]:
    """Listing the packets costs far less than decoding them, and tells where to seek."""
    if not start or not _is_indexed(container):
        return islice(_frames(container, stream), start, None)
    packets = (each for each in container.demux(stream) if not each.is_discard)
    times = sorted(each.pts for each in packets if each.pts is not None)[start:]
    if not times:
        return iter(())
    container.seek(times[0], stream=stream)
    return dropwhile(lambda frame: (frame.pts or 0) < times[0], _frames(container, stream))


def _frames(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    """FFmpeg takes a file that is cut between packets for a whole one, so lengths are compared."""
    import av

    # These containers number their frames in decoding order, which B-frames make differ.
    renumbers = container.format.name in ("avi", "asf")
    times: deque[int] = deque()
    reached_s = 0.0
    for packet in container.demux():
        if packet.pts is not None and packet.time_base:
            end = packet.pts + (packet.duration or 0)
            reached_s = max(reached_s, float(end * packet.time_base))
        if packet.stream is stream:
            if renumbers and packet.dts is not None:
                times.append(packet.dts)
            for frame in stream.decode(packet):
                if times:
                    frame.pts = times.popleft()
                yield frame
    stated_s = (container.duration or 0) / av.time_base
    if 0 < reached_s < WHOLE_SHARE * stated_s - WHOLE_SLACK_S:
        raise HandcueError(f"The video is cut short: {reached_s:.1f} s of {stated_s:.1f} s remain.")


class VideoWriter:
    """An H.264 MP4 whose frames keep their timestamps."""

    def __init__(self, file: IO[bytes], width: int, height: int) -> None:
        import av

        self._container = av.open(file, "w", format="mp4")
        self._stream = self._container.add_stream("h264", options={"preset": "veryfast"})
        # Colour is stored at half size, which takes even sides.
        codec = self._stream.codec_context
        codec.width, codec.height = width + width % 2, height + height % 2
        codec.time_base = MILLISECOND
        self._last_ms = -1

    def write(self, pixels: Pixels, timestamp_ms: float) -> None:
        import av

        frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
        self._last_ms = max(round(timestamp_ms), self._last_ms + 1)
        frame.pts, frame.time_base = self._last_ms, MILLISECOND
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        self._container.mux(self._stream.encode(None))
        self._container.close()
