"""All the training data, and drawing from its parts in chosen proportions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import torch

from handcue.native.pixels import Pixels
from handcue_training.corpus.examples import (
    Example,
    handless_examples,
    labelled_photos,
    rendered_examples,
)
from handcue_training.corpus.locate import TRAIN_SETS

Item = TypeVar("Item")
HANDLESS_PLACES_A_PHOTO = {"hagrid-frames": 5, "yolo-counts": 1, "signs": 1}


class Corpus:
    def __init__(self, data_dir: Path) -> None:
        self.photos = {name: labelled_photos(data_dir, name) for name in TRAIN_SETS}
        self.rendered = rendered_examples()
        self.handless = [
            example
            for name, count in HANDLESS_PLACES_A_PHOTO.items()
            for example in handless_examples(self.photos[name], name, count)
        ]

    def hands(self, name: str) -> list[Example]:
        return [hand for photo in self.photos[name] for hand in photo.hands]


class Pools(Generic[Item]):
    def __init__(self, pools: Sequence[tuple[float, Sequence[Item]]]) -> None:
        """Each pool comes with its share of the draws."""
        self.pools = [items for _, items in pools]
        self.bounds = np.cumsum([share for share, _ in pools])
        self.size = sum(map(len, self.pools))

    def draw(self, rng: np.random.Generator) -> Item:
        items = self.pools[int(np.searchsorted(self.bounds, rng.uniform(0, self.bounds[-1])))]
        return items[int(rng.integers(len(items)))]


def as_tensor(images: Sequence[Pixels]) -> torch.Tensor:
    return torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2) / 255
