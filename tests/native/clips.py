"""Small video files, written as cameras and recorders do."""

from fractions import Fraction

import av


def write_clip(path, frames, times_ms=None, *, rotation=0, pixel_aspect=1, **container_options):
    with av.open(str(path), "w", options=container_options) as container:
        codec = "libvpx" if path.suffix.lower() == ".webm" else "h264"
        stream = container.add_stream(
            codec, options={"preset": "ultrafast", "deadline": "realtime"}
        )
        stream.height, stream.width = frames[0].shape[:2]
        stream.codec_context.time_base = Fraction(1, 1000)
        stream.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)
        if rotation:
            stream.set_display_rotation(rotation)
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels.copy(), format="rgb24")
            frame.pts = times_ms[index] if times_ms else 33 * index
            frame.time_base = Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path
