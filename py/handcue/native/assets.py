"""Where the built networks, packs and site are."""

from pathlib import Path

from handcue.errors import HandcueError

ASSETS_DIR = Path(__file__).resolve().parent.parent / "assets"
MODELS_DIR = ASSETS_DIR / "models"


def model_path(file_name: str) -> Path:
    path = MODELS_DIR / file_name
    if not path.is_file():
        raise HandcueError(f"{file_name} is not built. Run `python3 serve.py` in the checkout.")
    return path
