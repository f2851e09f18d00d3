"""Rebuilds models/asl.handcue, the 24 static letters, with a head on the latent code."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from handcue.core.classification.classifier import NEGATIVE
from handcue.core.learning.trainer import PRESETS
from handcue.datasets.storage.table import Dataset
from handcue.datasets.training import train_pack
from handcue.native.atomic import atomic_write
from handcue_training.arguments import add_data_argument
from handcue_training.recipes import letter_hands, letter_landmarks
from handcue_training.synthetic import LETTERS

# Made-up negatives would take in the loose ways in which people really sign.
CONFIG = replace(
    PRESETS["best"],
    epochs=30,
    focal_gamma=1.0,
    unknown_share=0.0,
    min_threshold=0.25,
    weight_decay=0.1,
)
# Each of these is one person's hand, or none's.
SOURCE_WEIGHTS = {"renders": 0.4, "one-signer": 0.5, "siruyy": 0.5}


def training_letters(data_dir: Path) -> Dataset:
    rows = letter_hands.resting_hands(data_dir)
    for name in letter_hands.PHOTO_SETS:
        rows += letter_hands.photographed_letters(data_dir, name)
    for label in (*LETTERS, NEGATIVE):
        rows += letter_hands.rendered_letters(data_dir, label)
    published = [*letter_landmarks.one_signer(data_dir), *letter_landmarks.siruyy()]
    return Dataset.from_rows(rows + letter_landmarks.completed(published, Dataset.from_rows(rows)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    parser.add_argument("--out", type=Path, default=Path("models", "asl.handcue"))
    args = parser.parse_args()
    dataset = training_letters(args.data)
    pack = train_pack(
        dataset,
        CONFIG,
        held_out_share=0,
        calibration_share=0,
        latent_head=True,
        user_defined=False,
        weights=np.array([SOURCE_WEIGHTS.get(source, 1.0) for source in dataset.source]),
    ).pack
    with atomic_write(args.out) as file:
        file.write(pack.to_bytes())
    print(f"Wrote {args.out} from {len(dataset):,} hands.")


if __name__ == "__main__":
    main()
