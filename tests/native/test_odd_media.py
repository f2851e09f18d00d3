"""Photos and videos that carry their orientation, order or colours in unusual ways."""

import io
import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from handcue.native.hdr import HLG, PQ
from handcue.native.images import is_animation, read_image
from handcue.native.video import read_frames
from tests.native.clips import write_clip

CORNER = np.zeros((32, 64, 3), np.uint8)
CORNER[:16, :16] = 255


def encode(path, frames, *, layout="yuv420p", options=None, **codec_settings):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("h264", 30, options=options or {})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = layout
        for name, value in codec_settings.items():
            setattr(stream.codec_context, name, value)
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            frame.pts, frame.time_base = index, Fraction(1, 30)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def test_a_tag_of_the_wrong_type_does_not_keep_a_photo_from_turning_upright():
    orientation = struct.pack("<HHIHH", 0x0112, 3, 1, 6, 0)
    resolution_as_text = struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + orientation + resolution_as_text + bytes(4)
    Image.fromarray(CORNER).save(file := io.BytesIO(), "JPEG", exif=exif)
    np.testing.assert_allclose(read_image(file.getvalue()), np.rot90(CORNER, -1), atol=8)


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((-1, 0, 0, 0, 1), CORNER[:, ::-1]),
        ((1, 0, 0, 0, -1), CORNER[::-1]),
        ((0, 1, 0, 1, 0), CORNER.swapaxes(0, 1)),
        ((0, -1, 0, -1, 0), CORNER[::-1, ::-1].swapaxes(0, 1)),
    ],
)
def test_a_display_matrix_may_mirror(tmp_path, matrix, shown):
    content = bytearray(write_clip(tmp_path / "a.mp4", [CORNER]).read_bytes())
    struct.pack_into(">5i", content, content.rindex(b"tkhd") + 44, *(n << 16 for n in matrix))
    ((_, pixels),) = read_frames(io.BytesIO(content))
    np.testing.assert_allclose(pixels, shown, atol=40)


def test_b_frames_in_an_avi_are_timed_in_order(tmp_path):
    frames = [np.full((32, 32, 3), 100 + level, np.uint8) for level in range(12)]
    path = encode(tmp_path / "a.avi", frames, options={"x264-params": "bframes=2:b-adapt=0"})
    times = [time_ms for time_ms, _ in read_frames(path)]
    assert times == pytest.approx(np.arange(12) * 1000 / 30, abs=0.01)


@pytest.mark.parametrize(("transfer", "white", "grey"), [(PQ, 0.58, 0.38), (HLG, 0.75, 0.38)])
def test_hdr_is_tone_mapped(tmp_path, transfer, white, grey):
    """The signal levels of a white and a grey card are those of ITU-R BT.2408."""
    frames = [np.full((32, 32, 3), round(255 * level), np.uint8) for level in (white, grey)]
    path = encode(tmp_path / "a.mov", frames, layout="yuv420p10le", color_trc=transfer)
    assert [pixels.mean() for _, pixels in read_frames(path)] == pytest.approx([250, 109], abs=5)


@pytest.mark.parametrize("suffix", ["gif", "png", "webp"])
def test_an_animation_is_a_video(tmp_path, suffix):
    first, *others = (Image.new("RGB", (16, 16), (level,) * 3) for level in (0, 100, 200))
    first.save(tmp_path / f"a.{suffix}", save_all=True, append_images=others, duration=50)
    frames = list(read_frames(tmp_path / f"a.{suffix}", start_ms=50))
    assert [time_ms for time_ms, _ in frames] == [50, 100]
    assert [pixels.mean() for _, pixels in frames] == pytest.approx([100, 200], abs=3)
    first.save(still := io.BytesIO(), suffix)
    assert not is_animation(still)
