"""Letters that were published as MediaPipe's image landmarks, without their photos.

They lack the hand's side and its world landmarks. A perceptron would learn them as a kind apart,
which says little about tracked hands, so both are estimated from hands that have them.
"""

from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor

from handcue.core.packs.inputs import normalized
from handcue.core.pose import LANDMARK_COUNT, MIDDLE_KNUCKLE, Floats
from handcue.datasets.storage.table import Dataset, Row
from handcue_training.corpus.sets import added_folder
from handcue_training.synthetic import LETTERS

MIRROR = np.array([-1, 1, 1])
HAND_RADIUS_M = 0.045
ONE_SIGNER_STEP = REFERENCE_STEP = 4  # neighbouring rows hardly differ


def one_signer(data_dir: Path) -> Iterator[Row]:
    with np.load(data_dir / "landmarks" / "asl-one-signer.npz") as stored:
        points, letters = (stored[name][::ONE_SIGNER_STEP] for name in "Xy")
    return _rows("one-signer", points, letters.tolist(), aspect=4 / 3)


def siruyy() -> Iterator[Row]:
    """Its rows are standardised features, which begin with the landmarks."""
    folder = added_folder("siruyy-letters")
    features, numbers, mean, deviation = (
        np.load(folder / f"{name}.npy") for name in ("X_train", "y_train", "mean", "std")
    )
    points = (features * deviation + mean)[:, : 3 * LANDMARK_COUNT].reshape(-1, LANDMARK_COUNT, 3)
    return _rows("siruyy", points, [ascii_uppercase[each] for each in numbers], aspect=16 / 9)


def completed(rows: list[Row], reference: Dataset) -> list[Row]:
    """With the side and the world landmarks that hands of `reference` have in that pose."""
    reference = reference.take(np.arange(0, len(reference), REFERENCE_STEP))
    known = _flat(np.concatenate([reference.landmarks_px, reference.landmarks_px * MIRROR]))
    world = _flat(np.concatenate([reference.world_m, reference.world_m * MIRROR]))
    is_right = reference.right_probability >= 0.5
    settings = {"early_stopping": True, "tol": 0.005, "n_iter_no_change": 2, "random_state": 0}
    sides = MLPClassifier((64,), **settings).fit(known, np.concatenate([is_right, ~is_right]))
    depths = MLPRegressor(hidden_layer_sizes=(128,), **settings).fit(known, world)

    given = _flat(np.array([row["landmarks_px"] for row in rows]))
    world_m = depths.predict(given).reshape(-1, LANDMARK_COUNT, 3) * HAND_RADIUS_M
    world_m -= world_m[:, MIDDLE_KNUCKLE, None]
    return [
        row | {"world_m": points, "right_probability": right}
        for row, points, right in zip(rows, world_m, sides.predict_proba(given)[:, 1], strict=True)
    ]


def _flat(points: Floats) -> Floats:
    return normalized(points).reshape(len(points), -1).astype(np.float32)


def _rows(source: str, points: Floats, letters: list[str], aspect: float) -> Iterator[Row]:
    """The points are fractions of a frame that is `aspect` times as wide as it is high."""
    for each, letter in zip(points * (aspect, 1, aspect), letters, strict=True):
        if letter in LETTERS:
            yield {"source": source, "label": letter, "landmarks_px": each}
