"""Small video files, written as cameras and recorders do."""

import math
import struct
from fractions import Fraction

import av


def write_clip(path, frames, times_ms=None, *, rotation=0, pixel_aspect=1, **container_options):
    with av.open(str(path), "w", options=container_options) as container:
        if path.suffix.lower() == ".webm":
            stream = container.add_stream("libvpx", options={"deadline": "realtime"})
        else:
            stream = container.add_stream("h264", options={"preset": "ultrafast"})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.time_base = Fraction(1, 1000)
        stream.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels.copy(), format="rgb24")
            frame.pts = times_ms[index] if times_ms else 33 * index
            frame.time_base = Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    if rotation:
        _set_rotation(path, math.radians(rotation))
    return path


def _set_rotation(path, angle):
    """Writes the matrix of a MOV's track header, which the oldest av can read but not write."""
    content = bytearray(path.read_bytes())
    cosine, sine = round(math.cos(angle) * 2**16), round(math.sin(angle) * 2**16)
    struct.pack_into(">5i", content, content.rindex(b"tkhd") + 44, cosine, -sine, 0, sine, cosine)
    path.write_bytes(content)
