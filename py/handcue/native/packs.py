"""Loading the classifiers that options name."""

from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from handcue.core.foreground import ForegroundModel
from handcue.core.gesture_set import GestureSet
from handcue.core.options import Options
from handcue.core.pack import MAX_PACK_BYTES, Pack
from handcue.errors import HandcueError
from handcue.native.assets import MODELS_DIR, model_path

BUILT_IN_PACKS = ("everyday", "asl")
DOWNLOAD_TIMEOUT_S = 30


def load_pack(source: str) -> Pack:
    """A built-in pack by name, or any pack by path or URL."""
    path = model_path(f"{source}.handcue") if source in BUILT_IN_PACKS else Path(source)
    is_url = source.startswith(("http://", "https://"))
    try:
        with urlopen(source, timeout=DOWNLOAD_TIMEOUT_S) if is_url else path.open("rb") as file:
            return Pack.from_bytes(file.read(MAX_PACK_BYTES + 1))
    except (OSError, ValueError, HTTPException) as error:
        cause = getattr(error, "strerror", None) or error
        raise HandcueError(
            f"Cannot read the gesture pack {source}: {cause}. "
            f"The built-in ones are {' and '.join(BUILT_IN_PACKS)}."
        ) from error
    except HandcueError as error:
        raise HandcueError(f"{source}: {error}") from error


def load_classifier(options: Options) -> GestureSet:
    return GestureSet(None if options.classifier == "rules" else load_pack(options.gestures))


def load_foreground_judge() -> ForegroundModel | None:
    if not (MODELS_DIR / "foreground.handcue").exists():
        return None
    return ForegroundModel(Pack.from_bytes(model_path("foreground.handcue").read_bytes()))
