"""Training scenes: views of real photos, with more hands and some decoys pasted in."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import torch

from handcue.core.crops import Crop
from handcue.core.networks import DETECTOR_WEB
from handcue.core.pose import Floats
from handcue.native.pixels import Pixels, cut_crop
from handcue_training.corpus.augment import blend, cut_out, through_camera
from handcue_training.corpus.examples import Example, Photo
from handcue_training.corpus.pools import Pools, as_tensor
from handcue_training.detector.targets import anchor_targets
from handcue_training.loop import Batch

SIDE = DETECTOR_WEB.input_px
CROP_RANGE_PX = (20, 230)  # of a pasted hand
RELIT_SHARE = 0.3
CUTTING_PX = 64  # smaller hands are cut at this size and then shrunk, which does not alias


class SceneMaker:
    def __init__(
        self, photos: Pools[Photo], hands: Pools[Example], handless: Sequence[Example], seed: int
    ) -> None:
        self.photos, self.hands, self.handless = photos, hands, Pools([(1, handless)])
        self.rng = np.random.default_rng(seed)

    def batches(self, size: int) -> Iterator[Batch]:
        while True:
            images, hands = zip(*(self.scene() for _ in range(size)), strict=True)
            targets = np.stack([anchor_targets(found) for found in hands])
            yield {"image": as_tensor(images), "targets": torch.from_numpy(targets)}

    def scene(self) -> tuple[Pixels, list[Floats]]:
        """A picture and the landmarks of its hands."""
        rng = self.rng
        image, hands, inside = self._view()
        for _ in range(rng.choice([0, 1, 2, 4, 6], p=[0.2, 0.2, 0.2, 0.25, 0.15])):
            self._paste(image, hands)
        if rng.random() < RELIT_SHARE:
            image = _relit(image, rng)
        image = through_camera(image, rng, blur_px=7) * inside
        hands = [hand for hand in hands if _shows(hand, inside)]
        if rng.random() < 0.5:
            return image[:, ::-1], [hand * (-1, 1, 1) + (SIDE, 0, 0) for hand in hands]
        return image, hands

    def _view(self) -> tuple[Pixels, list[Floats], Pixels]:
        """Part or all of a photo, its hands, and a mask that is zero beyond the frame."""
        rng = self.rng
        photo = self.photos.draw(rng)
        height, width = photo.pixels.shape[:2]
        size = max(width, height) * rng.lognormal(-0.05, 0.2)
        x, y = rng.normal((width / 2, height / 2), 0.08 * size)
        if photo.hands and rng.random() < 0.55:
            hand = photo.hands[rng.integers(len(photo.hands))].crop
            size = min(hand.size_px * math.exp(rng.uniform(-0.35, 1.6)), 1.5 * size)
            x, y = hand[:2] + rng.uniform(-1, 1, 2) * max(
                0.12 * size, 0.5 * size - 0.2 * hand.size_px
            )
        turn = rng.uniform(-math.pi, math.pi) if rng.random() < 0.2 else rng.normal(0, 0.12)
        view = Crop(x, y, size, turn)
        image = cut_crop(photo.pixels, view, SIDE, replicate_border=True)
        inside = cut_crop(np.ones((height, width), np.uint8), view, SIDE, replicate_border=False)
        if rng.random() < 0.3:  # a webcam's frame is wider than it is high
            bar = round(SIDE * rng.choice([1 / 8, 7 / 32]))
            inside[:bar] = inside[-bar:] = 0
        hands = [
            view.from_frame(hand.pose.landmarks_px) * SIDE for hand in photo.hands if hand.pose
        ]
        return image, hands, inside[..., None]

    def _paste(self, image: Pixels, hands: list[Floats]) -> None:
        rng = self.rng
        low, high = np.log(CROP_RANGE_PX)
        side = round(math.exp(rng.triangular(low, low + 1.1, high)))
        center = rng.uniform(0.05, 0.95, 2) * SIDE
        for hand in hands:
            span = np.ptp(hand[:, :2], axis=0).max()
            if math.dist(center, hand[:, :2].mean(axis=0)) < 0.35 * side + 0.45 * span:
                return
        example = self.hands.draw(rng)
        assert example.pose is not None
        turn = rng.uniform(-math.pi, math.pi) if rng.random() < 0.4 else rng.normal(0, 0.3)
        crop = example.crop._replace(rotation_rad=turn)
        pixels, opacity = cut_out(example, crop, max(side, CUTTING_PX), rng, snug=True)
        if rng.random() < RELIT_SHARE:
            pixels = _relit(pixels, rng)
        left, top = (center - side / 2).astype(int).tolist()
        # A decoy has the outline of a pasted hand, so that the outline alone earns nothing.
        if example.pixels.shape[2] == 3 and rng.random() < 0.25:
            place = self.handless.draw(rng)
            pixels = cut_crop(place.pixels, place.crop, len(pixels), replicate_border=True)
        else:
            hands.append(crop.from_frame(example.pose.landmarks_px) * side + (left, top, 0))
        pixels = np.asarray(
            cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA), np.uint8
        )
        opacity = np.asarray(
            cv2.resize(opacity, (side, side), interpolation=cv2.INTER_AREA), np.float32
        )
        under = image[max(top, 0) : top + side, max(left, 0) : left + side]
        part = np.s_[max(-top, 0) : SIDE - top, max(-left, 0) : SIDE - left]
        under[:] = blend(pixels[part], under, opacity[part])


def _relit(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Skin turns grey or dark in some light, and a detector that trusts colour then misses it."""
    saturation = rng.uniform(0, 0.7)
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    gain = rng.uniform(0.55, 1.15) * rng.lognormal(0, 0.05, (3, 1))
    return np.asarray(cv2.transform(pixels, mix * gain), np.uint8)


def _shows(landmarks: Floats, inside: Pixels) -> bool:
    points = landmarks[:, :2].astype(int)
    points = points[((points >= 0) & (points < SIDE)).all(axis=1)]
    return bool(inside[points[:, 1], points[:, 0]].sum() >= 9)
