"""How large a dataset may be. All of HaGRID v2 has 1.1 million photos."""

from handcue.errors import HandcueError

MAX_ROWS = 3_000_000
MAX_DATASET_BYTES = 6 << 30
MAX_LATENT_SIZE = 2048
MAX_ARCHIVE_ENTRIES = 2_500_000
MAX_ARCHIVE_BYTES = 200 << 30
MAX_PHOTO_BYTES = 256 << 20
MAX_ANNOTATION_BYTES = 512 << 20
MAX_VIDEO_BYTES = 8 << 30


def check_rows(count: int, where: object) -> None:
    if count > MAX_ROWS:
        raise HandcueError(f"{where} has more than {MAX_ROWS:,} rows, the limit. Split it up.")
