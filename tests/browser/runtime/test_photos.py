"""Photos give the same result in Pyodide as in CPython, however they were saved."""

import shutil

import numpy as np
import pytest
from PIL import Image
from pillow_heif import register_heif_opener

from handcue import Recognizer
from tests.browser.runtime.lab import FIXTURES, assert_same_hands, gestures

ORIENTATION = 0x0112
# What a camera stores, so that this orientation shows the picture upright.
STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@pytest.fixture(scope="module")
def native():
    return Recognizer()


@pytest.fixture(scope="module")
def clean():
    return Image.open(FIXTURES / "Victory.jpg")


@pytest.fixture(scope="module")
def clean_result(running):
    return running.recognize("Victory.jpg")


@pytest.mark.parametrize("name", ["ThumbUp.jpg", "two-hands.jpg", "eight-hands.jpg"])
def test_pyodide_matches_cpython(running, native, name):
    expected = native.recognize(FIXTURES / name).to_dict()
    assert_same_hands(running.recognize(name), expected, 0.005)


def test_pyodide_matches_cpython_on_real_photos(running, native, data_dir, photos_dir):
    for label in ("like", "palm", "peace", "fist", "ok", "call"):
        photo = min((data_dir / "hagrid-scenes" / label).glob("*.jpg"))
        shutil.copy(photo, photos_dir / "real.jpg")
        assert_same_hands(running.recognize("real.jpg"), native.recognize(photo).to_dict(), 0.005)


def test_a_hand_at_the_edge_gets_the_same_border(running, native, clean, clean_result, photos_dir):
    box = clean_result["hands"][0]["box"]
    clean.crop((box["x"] * 640 - 12, box["y"] * 480 - 12, 640, 480)).save(photos_dir / "edge.png")
    expected = native.recognize(photos_dir / "edge.png").to_dict()
    assert_same_hands(running.recognize("edge.png"), expected, 0.005)


@pytest.mark.parametrize("orientation", STORED)
def test_exif_orientation(running, clean, clean_result, photos_dir, orientation):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    name = f"turned-{orientation}.jpg"
    clean.transpose(STORED[orientation]).save(photos_dir / name, exif=exif, quality=98)
    result = running.recognize(name)
    assert (result["width"], result["height"]) == clean.size
    assert_same_hands(result, clean_result, 0.01)


def test_an_img_element_is_read_upright(running, clean, clean_result, photos_dir):
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    clean.transpose(STORED[6]).save(photos_dir / "element.jpg", exif=exif, quality=98)
    result = running.run("""async () => {
        const image = Object.assign(new Image(50, 50), { src: "photos/element.jpg" });
        await image.decode();
        return recognizer.recognize(image);
    }""")
    assert_same_hands(result, clean_result, 0.01)


@pytest.mark.parametrize(
    ("name", "mode"),
    [("grey.png", "L"), ("palette.png", "P"), ("cmyk.jpg", "CMYK"), ("手 1.WEBP", "RGBA")],
)
def test_colour_modes(running, clean, photos_dir, name, mode):
    (clean.quantize() if mode == "P" else clean.convert(mode)).save(photos_dir / name)
    assert gestures(running.recognize(name)) == ["Victory"]


def test_sixteen_bits(running, clean, photos_dir):
    deep = np.asarray(clean.convert("L")).astype(np.uint16) * 257
    Image.fromarray(deep).save(photos_dir / "deep.png")
    assert gestures(running.recognize("deep.png")) == ["Victory"]


def test_what_lies_under_transparency_is_not_seen(running, native, photos_dir):
    pixels = np.array(Image.open(FIXTURES / "two-hands.jpg").convert("RGBA"))
    pixels[:, 320:, 3] = 0
    Image.fromarray(pixels).save(photos_dir / "half.png")
    result = running.recognize("half.png")
    assert gestures(result) == ["Victory"]
    assert_same_hands(result, native.recognize(photos_dir / "half.png").to_dict(), 0.005)


def test_48_megapixels(running, clean, clean_result, photos_dir):
    clean.resize((8000, 6000), Image.Resampling.BILINEAR).save(photos_dir / "large.jpg")
    assert_same_hands(running.recognize("large.jpg"), clean_result, 0.01)


def test_one_pixel_has_no_hands(running):
    assert running.run("recognizer.recognize(new ImageData(1, 1))")["hands"] == []


def test_an_image_from_another_origin_is_refused_without_a_restart(running, serve, photos_dir):
    load = "Object.assign(new Image(), { src: given })"
    call = f"(image => image.decode().then(() => recognizer.recognize(image)))({load})"
    error = running.failure(call, f"{serve(photos_dir)}ThumbUp.jpg")
    assert error["code"] == "image"
    assert "CORS" in error["message"]
    assert running.run("recoveries") == []


def test_heic_is_named(running, clean, photos_dir):
    register_heif_opener()
    clean.resize((64, 48)).save(photos_dir / "phone.heic")
    error = running.failure("recognizer.recognize(await blob('phone.heic'))")
    assert error["code"] == "image"
    assert "HEIC" in error["message"]


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        ("new Blob(['not a photo'])", "Cannot read"),
        ("new OffscreenCanvas(0, 0)", "no pixels"),
        ("new OffscreenCanvas(20000, 20000)", "160 megapixels"),
        ("'photo.jpg'", "Expected an image"),
    ],
)
def test_bad_images_are_refused(running, image, cause):
    error = running.failure(f"recognizer.recognize({image})")
    assert error["code"] == "image"
    assert cause in error["message"]
    assert gestures(running.recognize("ThumbUp.jpg")) == ["ThumbUp"]
