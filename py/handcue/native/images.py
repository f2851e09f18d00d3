"""Reads photos, as cameras and editors save them, into upright 8-bit RGB arrays."""

import io
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageSequence, UnidentifiedImageError
from pillow_heif import HeifImageFile, get_file_mimetype

from handcue.errors import HandcueError
from handcue.native.pixels import Pixels

ImageSource = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]
ColorOrder = Literal["rgb", "bgr"]

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".heic", ".heif", ".avif", ".bmp", ".gif"}
    | {".tif", ".tiff", ".ppm", ".pgm"}
)
# Pillow reads many more, some by starting other programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "BMP", "GIF", "TIFF", "PPM")
ANIMATED_FORMATS = ("GIF", "PNG", "WEBP", "AVIF")
DEFAULT_FRAME_MS = 100  # as browsers show an animation's frame that has no duration
UPRIGHT_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
MAX_PIXELS = 160_000_000
LONGEST_SIDE_PX = 32_000  # OpenCV's warp counts in 16 bits

# Threads that enter `catch_warnings` together would restore each other's filters.
_warning_filters_lock = threading.Lock()


def read_image(source: ImageSource, max_shrink: int = 1) -> Pixels:
    """Raises HandcueError with the cause. The message leaves it to the caller to name the file.

    A JPEG file may be decoded up to `max_shrink` times smaller, which is quicker.
    """
    if isinstance(source, np.ndarray):
        pixels = pixels_from_array(source)
    elif isinstance(source, str | os.PathLike | bytes | Image.Image):
        pixels = _decode(source, max_shrink)
    else:
        kind = type(source).__name__
        raise HandcueError(f"An image must be a path, a PIL image or an RGB array, not {kind}.")
    if not pixels.size:
        raise HandcueError("The image has no pixels.")
    return pixels


def read_frame(source: ImageSource) -> Pixels:
    """Like `read_image`, but an array may be empty, as a camera's first frames sometimes are."""
    return pixels_from_array(source) if isinstance(source, np.ndarray) else read_image(source)


def is_bgr(source: ImageSource, color_order: ColorOrder) -> bool:
    """Whether `source` is read with blue first. Files and PIL images know their own order."""
    if color_order not in ("rgb", "bgr"):
        raise HandcueError(f'color_order must be "rgb" or "bgr", not {color_order!r}.')
    return color_order == "bgr" and isinstance(source, np.ndarray)


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > LONGEST_SIDE_PX:
        raise _too_large(f"The picture is {width} x {height} pixels")


def _too_large(what: str) -> HandcueError:
    return HandcueError(
        f"{what}; the limit is {MAX_PIXELS // 10**6} megapixels and {LONGEST_SIDE_PX} px a side."
    )


def pixels_from_array(array: NDArray[Any]) -> Pixels:
    """Takes grey, colour or colour with alpha, as 8 bits, 16 bits, or floats from 0 to 1."""
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim != 3 or array.shape[2] not in (1, 3, 4):
        raise HandcueError(f"An image array must be (height, width, 3), not {array.shape}.")
    check_size(array.shape[1], array.shape[0])
    if not array.size:
        return np.zeros((*array.shape[:2], 3), np.uint8)
    if array.dtype.kind == "u" and array.itemsize == 2:
        array = (array >> 8).astype(np.uint8)
    elif array.dtype.kind == "f" and array.min() >= 0 and array.max() <= 1:
        array = (array * 255 + 0.5).astype(np.uint8)
    elif array.dtype != np.uint8:
        raise HandcueError(
            f"An image array must be uint8, uint16, or floats from 0 to 1; this one is "
            f"{array.dtype} from {array.min()} to {array.max()}."
        )
    if array.shape[2] == 1:
        array = array.repeat(3, axis=2)
    elif array.shape[2] == 4:
        # Blend over black, as a browser's canvas does. Transparent pixels hold arbitrary colours.
        array = cv2.cvtColor(np.ascontiguousarray(array), cv2.COLOR_RGBA2mRGBA)[..., :3]
    return np.ascontiguousarray(array)


def is_animation(file: IO[bytes]) -> bool:
    """Whether this is a GIF, PNG, WebP or AVIF file with several frames."""
    try:
        with _reading(), _open(file, ANIMATED_FORMATS) as image:
            return image.format in ANIMATED_FORMATS and getattr(image, "is_animated", False)
    except HandcueError:
        return False
    finally:
        file.seek(0)


def read_animation(file: IO[bytes]) -> Iterator[tuple[float, Pixels]]:
    """Yields (timestamp_ms, frame)."""
    with _reading(), _open(file, ANIMATED_FORMATS) as image:
        timestamp_ms = 0.0
        for frame in ImageSequence.Iterator(image):
            check_size(*frame.size)
            yield timestamp_ms, _to_rgb(_upright(frame))
            timestamp_ms += frame.info.get("duration") or DEFAULT_FRAME_MS


def _decode(source: str | os.PathLike[str] | bytes | Image.Image, max_shrink: int) -> Pixels:
    with _reading():
        if isinstance(source, Image.Image):
            check_size(*source.size)
            return _to_rgb(_upright(source))
        with (
            io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file,
            _open(file) as image,
        ):
            check_size(*image.size)
            image.draft(None, (-(-image.width // max_shrink), -(-image.height // max_shrink)))
            return _to_rgb(_upright(image))


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except HandcueError:
        raise
    except Image.DecompressionBombError as error:
        raise _too_large("The picture is too large") from error
    except UnidentifiedImageError as error:
        raise HandcueError(
            f"Not an image in a known format (HEIF, {', '.join(FORMATS)})."
        ) from error
    except Exception as error:  # Pillow's decoders raise errors of many kinds on damaged files
        cause = getattr(error, "strerror", None) or str(error).strip()
        raise HandcueError(f"Cannot read the image: {cause}.") from error


def _open(file: IO[bytes], formats: tuple[str, ...] = FORMATS) -> Image.Image:
    """Leaves Pillow's list of formats, and the program's warning filters, as they were."""
    if get_file_mimetype(file).startswith(("image/heic", "image/heif")):
        return HeifImageFile(file)  # type: ignore[no-untyped-call]
    with _warning_filters_lock, warnings.catch_warnings():
        # Pillow warns from 89 megapixels, which phones exceed. `check_size` has the limit.
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        image = Image.open(file, formats=formats)
        if image.format in ("TIFF", "AVIF"):
            check_size(*image.size)
            _load_large(image)
        return image


def _load_large(image: Image.Image) -> None:
    """Pillow checks these again as it decodes them, and refuses an AVIF of half its limit."""
    limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, 2 * MAX_PIXELS
    try:
        image.load()
    finally:
        Image.MAX_IMAGE_PIXELS = limit


def _upright(image: Image.Image) -> Image.Image:
    """`ImageOps.exif_transpose` also writes the EXIF data anew, which fails on an odd tag."""
    image.load()  # which turns a TIFF, and drops its orientation
    turn = UPRIGHT_TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return image if turn is None else image.transpose(turn)


def _to_rgb(image: Image.Image) -> Pixels:
    if image.mode.startswith("I"):
        # Pillow's own conversion clips 16-bit grey instead of scaling it.
        return pixels_from_array(np.asarray(image).astype(np.uint16))
    if image.mode == "F":
        return pixels_from_array(np.asarray(image))
    if image.has_transparency_data:
        return pixels_from_array(np.asarray(image.convert("RGBA")))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
