"""Where the built networks, packs and site are."""

from pathlib import Path

from handcue.errors import HandcueError

ASSETS_DIR = Path(__file__).resolve().parent.parent / "assets"
MODELS_DIR = ASSETS_DIR / "models"
NATIVE_ENDING = "-native.onnx"


def model_path(file_name: str) -> Path:
    path = MODELS_DIR / file_name
    if not path.is_file():
        raise HandcueError(f"{file_name} is not built. Run `python3 serve.py` in the checkout.")
    return path


def native_model_path(network: str) -> Path:
    """The file that is quickest except on WASM. Only some networks have one of their own."""
    path = MODELS_DIR / f"{network}{NATIVE_ENDING}"
    return path if path.is_file() else model_path(f"{network}.onnx")
