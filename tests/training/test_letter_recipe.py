"""The parts of the `asl` pack's recipe that need no photos."""

import numpy as np

from handcue.core.packs.inputs import normalized
from handcue.core.pose import WRIST
from handcue.datasets.storage.table import Dataset
from handcue_training.recipes.letter_landmarks import completed
from handcue_training.synthetic.letter_variants import signed_letter

MIDDLE_TIP = 12


def signed_rows(letters, seed):
    rng = np.random.default_rng(seed)
    hands = [signed_letter(letter, rng) for letter in letters]
    return [
        {
            "source": "rig",
            "landmarks_px": 700 * hand.world_landmarks_m(),
            "world_m": hand.world_landmarks_m(),
            "right_probability": float(hand.right),
        }
        for hand in hands
    ]


def test_n_is_signed_both_upright_and_hanging():
    points = np.array([row["world_m"] for row in signed_rows("N" * 40, 0)])
    hangs = points[:, MIDDLE_TIP, 1] > points[:, WRIST, 1]
    assert 0.2 < hangs.mean() < 0.8


def test_published_landmarks_get_their_side_and_world_landmarks():
    reference, truth = signed_rows("BLV" * 40, 1) * 100, signed_rows("BLV" * 10, 2)
    order = np.random.default_rng(0).permutation(len(reference))
    bare = [{"landmarks_px": row["landmarks_px"]} for row in truth]
    rows = completed(bare, Dataset.from_rows([reference[at] for at in order]))
    sides, true_sides = ([row["right_probability"] > 0.5 for row in each] for each in (rows, truth))
    assert np.equal(sides, true_sides).mean() >= 0.9
    world, true_world = (
        normalized(np.array([row["world_m"] for row in each])) for each in (rows, truth)
    )
    assert np.linalg.norm(world - true_world, axis=2).mean() < 0.25
