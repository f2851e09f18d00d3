"""The photographed and rendered hands of the `asl` pack, as both keypoint networks see them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from handcue.core.classification.classifier import NEGATIVE
from handcue.core.detection.crops import Crop, crop_from_landmarks
from handcue.core.detection.networks import KEYPOINTS_FULL, NETWORKS, KeypointNetwork
from handcue.core.pose import HandPose
from handcue.datasets.readers import list_source
from handcue.datasets.storage.files import content_hash
from handcue.datasets.storage.table import Row, pose_columns
from handcue.native.host import Picture
from handcue.native.images import read_image
from handcue.native.pixels import Pixels, cut_crop
from handcue_training.corpus.augment import shaken, through_camera
from handcue_training.corpus.cache import cached, fingerprint
from handcue_training.corpus.renders import renderer_fingerprint
from handcue_training.corpus.sets import Framing, added_folder, files_in, folder_of
from handcue_training.corpus.teacher import Teacher
from handcue_training.synthetic import LETTERS, idle_hand
from handcue_training.synthetic.letter_variants import LETTER_VARIANTS, signed_letter
from handcue_training.synthetic.scenes import scene_of

SMALL, LARGE = NETWORKS["fast"].keypoints, KEYPOINTS_FULL
PATCH_PX, PATCH_MARGIN = 224, 1.4
RENDERS_A_LETTER, RENDERS_A_VARIANT, IDLE_RENDERS = 150, 100, 900
ADDED_SET = "chilean-alphabet"  # downloaded separately, as the pack's card says


class PhotoSet(NamedTuple):
    framing: Framing
    letters: Mapping[str, str]  # by the set's own label; other photos are left out
    photos_a_label: int
    views: tuple[KeypointNetwork, ...]  # each is seen through another camera


# Three signers are too few, so other sets lend the letters that they happen to show.
PHOTO_SETS = {
    "asl-letters": PhotoSet(
        "near", {letter: letter for letter in LETTERS}, 1000, (*[SMALL] * 4, LARGE)
    ),
    "digits": PhotoSet(
        "filling",
        {"0": "O", "2": "V", "6": "W", "9": "F", "5": NEGATIVE, "3": NEGATIVE},
        60,
        (SMALL, SMALL),
    ),
    "hagrid-crops": PhotoSet(
        "filling",
        {"peace": "V", "two_up": "U", "three": "W", "ok": "F"}
        | dict.fromkeys(("palm", "rock", "dislike"), NEGATIVE),
        80,
        (SMALL, SMALL),
    ),
    ADDED_SET: PhotoSet(
        "near", {letter: letter for letter in "ABCHIKLMNORVWY"}, 60, (SMALL, SMALL, LARGE)
    ),
}
# Beside the gesturing hand, most of these photos show one that rests.
RESTING_SET, RESTING_STEP = "hagrid-frames", 3


def photographed_letters(data_dir: Path, name: str) -> list[Row]:
    photo_set = PHOTO_SETS[name]
    folder = added_folder(name) if name == ADDED_SET else folder_of(data_dir, name)
    photos = _photos_in(folder, photo_set)

    def rows() -> Iterator[Row]:
        teacher, rng = Teacher(), np.random.default_rng(0)
        for path, letter in tqdm(photos.items(), name, disable=None):
            pixels = read_image(path)
            if hands := _from_the_top(teacher, pixels, photo_set.framing):
                row = {
                    "source": f"{name}/{path.relative_to(folder).as_posix()}",
                    "label": letter,
                    "content_hash": content_hash(path.read_bytes()),
                }
                for pose in (hands[0], *_views(pixels, hands[0], photo_set.views, teacher, rng)):
                    yield row | pose_columns(pose)

    return cached(lambda: list(rows()), "letters", repr(photo_set), fingerprint(photos))


def resting_hands(data_dir: Path) -> list[Row]:
    photos = files_in(folder_of(data_dir, RESTING_SET))[::RESTING_STEP]

    def rows() -> Iterator[Row]:
        teacher, rng = Teacher(), np.random.default_rng(0)
        for path in tqdm(photos, RESTING_SET, disable=None):
            pixels = read_image(path)
            for hand in _from_the_top(teacher, pixels, "distant")[1:]:
                for pose in (hand, *_views(pixels, hand, (SMALL, SMALL, LARGE), teacher, rng)):
                    yield {"source": RESTING_SET, "label": NEGATIVE} | pose_columns(pose)

    return cached(lambda: list(rows()), "resting", SMALL.name, fingerprint(photos))


def rendered_letters(data_dir: Path, label: str) -> list[Row]:
    """A letter with its variants or, for Negative, idle hands."""
    rooms = files_in(folder_of(data_dir, RESTING_SET))[::24]
    variants = LETTER_VARIANTS.get(label)
    count = RENDERS_A_LETTER + RENDERS_A_VARIANT * len(variants) if variants else IDLE_RENDERS

    def rows() -> Iterator[Row]:
        teacher, rng = Teacher(), np.random.default_rng(list(label.encode()))
        backgrounds = [read_image(path) for path in rooms]
        for number in tqdm(range(count), f"renders of {label}", disable=None):
            hand = signed_letter(label, rng) if variants else idle_hand(rng)
            pixels, (truth,) = scene_of(hand, rng, backgrounds)
            for pose in _views(pixels, truth, (SMALL, LARGE)[: 1 + number % 2], teacher, rng):
                yield {"source": "renders", "label": label} | pose_columns(pose)

    key = (label, count, SMALL.name, renderer_fingerprint(), fingerprint(rooms))
    return cached(lambda: list(rows()), "rendered letters", *key)


def _photos_in(folder: Path, photo_set: PhotoSet) -> dict[Path, str]:
    """Spread over each label's files, and with the letter that each shows."""
    by_label: dict[str, list[str]] = {label: [] for label in photo_set.letters}
    for name, item in sorted(list_source(folder).items.items()):
        label = item.boxes[0][0] if len(item.boxes) == 1 else item.label
        by_label.get(label, []).append(name)
    photos = {}
    for label, names in by_label.items():
        count = min(photo_set.photos_a_label, len(names))
        for index in np.linspace(0, len(names) - 1, count).astype(int):
            photos[folder / names[index]] = photo_set.letters[label]
    return photos


def _from_the_top(teacher: Teacher, pixels: Pixels, framing: Framing) -> list[HandPose]:
    hands = teacher.find(Picture(pixels), framing)
    return [hand.pose for hand in sorted(hands, key=lambda hand: hand.next_crop.center_y_px)]


def _views(
    pixels: Pixels,
    label: HandPose,
    networks: tuple[KeypointNetwork, ...],
    teacher: Teacher,
    rng: Generator,
) -> Iterator[HandPose]:
    """A latent code cannot be augmented afterwards, so the picture is."""
    for network in networks:
        x, y, size, rotation = crop_from_landmarks(label.landmarks_px, network.crop_style)
        patch = cut_crop(pixels, Crop(x, y, size * PATCH_MARGIN), PATCH_PX, replicate_border=True)
        patch = through_camera(patch, rng, blur_px=PATCH_PX / 16)
        if rng.random() < 0.5:
            patch, rotation = np.ascontiguousarray(patch[:, ::-1]), -rotation
        crop = shaken(Crop(PATCH_PX / 2, PATCH_PX / 2, PATCH_PX / PATCH_MARGIN, rotation), rng)
        if hand := teacher.look(Picture(patch), crop, network):
            yield hand.pose
