"""Carrying a hand that has kept its shape, on real pixels and networks."""

from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import pytest

from handcue import Recognizer
from handcue.core.detection.networks import JOINT_WEB, KEYPOINTS_FULL
from handcue.core.pose import INDEX_TIP
from handcue.native.host import Host
from handcue.native.images import read_image

FIXTURES = Path(__file__).parents[2] / "fixtures"
PALM = read_image(FIXTURES / "OpenPalm.jpg")


class Film:
    def __init__(self, monkeypatch, **options):
        self.recognizer = Recognizer(max_hands=1, smoothing=False, **options)
        self.timestamp_ms, self.requests = 0, Counter()
        infer = Host.infer

        def counted(host, request, picture):
            self.requests[request.network] += 1
            return infer(host, request, picture)

        monkeypatch.setattr(Host, "infer", counted)

    def show(self, pixels):
        """The hands, and whether a keypoint network ran."""
        self.requests.clear()
        self.timestamp_ms += 33
        hands = self.recognizer.track(pixels, self.timestamp_ms).hands
        return hands, bool(self.requests[JOINT_WEB.name] + self.requests[KEYPOINTS_FULL.name])

    def until_carried(self, pixels):
        for _ in range(10):
            hands, ran = self.show(pixels)
            if not ran:
                return hands[0]
        pytest.fail("A network saw each frame of a still hand.")


@pytest.fixture
def film(monkeypatch):
    return Film(monkeypatch)


def test_a_still_hand_under_sensor_noise_gets_a_network_five_times_a_second(film):
    noise = np.random.default_rng(0).normal(0, 4, (35, *PALM.shape))
    ran = [film.show(frame)[1] for frame in (PALM + noise).clip(0, 255).astype(np.uint8)]
    assert 4 <= sum(ran[5:]) <= 6


@pytest.mark.parametrize(
    ("shift_px", "degrees", "scale"), [((3, -2), 0, 1), ((0, 0), 2, 1), ((0, 0), 0, 1.03)]
)
def test_landmarks_move_with_the_hand_without_a_network(film, shift_px, degrees, scale):
    before = film.until_carried(PALM).pose.landmarks_px[:, :2]
    move = cv2.getRotationMatrix2D(before.mean(axis=0), degrees, scale)
    move[:, 2] += shift_px
    moved = cv2.warpAffine(PALM, move, PALM.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    (hand,), ran = film.show(moved)
    expected = before @ move[:, :2].T + move[:, 2]
    assert not ran
    error_px = np.abs(hand.pose.landmarks_px[:, :2] - expected).mean()
    assert error_px < 0.3 * np.abs(expected - before).mean()


def test_a_change_at_one_fingertip_runs_the_network_in_that_frame(film):
    points = film.until_carried(PALM).pose.landmarks_px[:, :2]
    radius_px = np.linalg.norm(points[INDEX_TIP] - points[INDEX_TIP - 1])
    mask = np.zeros(PALM.shape[:2], np.uint8)
    cv2.circle(mask, points[INDEX_TIP].astype(int), int(radius_px), 1, -1)
    assert film.show(cv2.inpaint(PALM, mask, 3, cv2.INPAINT_TELEA))[1]


@pytest.mark.parametrize("level", [0, 128])
def test_a_hand_that_vanishes_is_gone_in_that_frame(film, level):
    film.until_carried(PALM)
    assert film.show(np.full_like(PALM, level)) == ([], True)


def test_accurate_runs_its_network_on_every_frame(monkeypatch):
    film = Film(monkeypatch, quality="accurate")
    assert all(film.show(PALM)[1] for _ in range(6))
