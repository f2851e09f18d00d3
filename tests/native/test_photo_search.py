"""Where the search of a photo spends its passes."""

from collections import Counter

import cv2
import numpy as np
import pytest

from handcue.core.detection.crops import Crop
from handcue.core.detection.networks import DETECTOR_WEB, JOINT_WEB, NETWORKS
from handcue.core.detection.requests import drive
from handcue.core.detection.stills import body_view, find_hands, tiles
from handcue.native.host import Host, Picture
from handcue.native.packs import load_foreground_model


def searched(pixels, networks=NETWORKS["fast"]):
    """The hands, and how many passes each network made."""
    host, picture, passes = Host(), Picture(pixels), Counter()

    def answer(request):
        passes[request.network] += 1
        return host.infer(request, picture)

    steps = find_hands(picture.width, picture.height, networks, 8, load_foreground_model())
    return drive(steps, answer), passes


def far_away(rendered, *placed):
    scene = cv2.resize(rendered("empty"), (2000, 1500))
    for name, left, top in placed:
        scene[top : top + 150, left : left + 200] = cv2.resize(rendered(name), (200, 150))
    return scene


@pytest.mark.parametrize(("name", "count"), [("OpenPalm", 1), ("Victory", 1), ("two-hands", 2)])
def test_plain_hands_take_one_look_and_no_large_network(rendered, name, count):
    hands, passes = searched(rendered(name))
    assert len(hands) == count
    assert passes.keys() == {DETECTOR_WEB.name, JOINT_WEB.name}
    assert passes[DETECTOR_WEB.name] == 1


def test_hands_too_small_for_the_whole_view_are_found_in_closer_ones(rendered):
    hands, passes = searched(far_away(rendered, ("Victory", 300, 200), ("OpenPalm", 520, 380)))
    assert len(hands) == 2
    assert passes[DETECTOR_WEB.name] > 2


def test_accurate_looks_for_a_far_hand_even_beside_a_near_one(rendered):
    scene = cv2.resize(rendered("empty"), (1600, 1200))
    scene[:750, :1000] = cv2.resize(rendered("Victory"), (1000, 750))
    scene[900:1140, 1200:1520] = cv2.resize(rendered("OpenPalm"), (320, 240))
    hands, passes = searched(scene, NETWORKS["accurate"])
    assert len(hands) == 2
    assert passes[NETWORKS["accurate"].detector.name] > 1


def test_the_small_network_works_alone_until_the_large_one_has_loaded(rendered):
    hands, passes = searched(rendered("eight-hands"), NETWORKS["fast"].using("never"))
    assert len(hands) == 8
    assert passes.keys() == {DETECTOR_WEB.name, JOINT_WEB.name}


@pytest.mark.parametrize("size", [(640, 480), (480, 640), (3000, 400)])
def test_tiles_cover_the_photo_with_their_overlap(size):
    side = max(size) / 3.5
    for axis, length in enumerate(size):
        centers = np.unique([tile[axis] for tile in tiles(*size, side, 0.3)])
        assert centers[0] - side / 2 < 1e-6
        assert centers[-1] + side / 2 > length - 1e-6
        assert (np.diff(centers) <= 0.7 * side + 1e-6).all()


def test_the_view_of_a_body_lies_below_its_hand_and_inside_the_photo():
    assert body_view(1000, 1000, Crop(500, 400, 100)) == Crop(500, 550, 500)
    assert body_view(1000, 400, Crop(950, 50, 100)) == Crop(750, 200, 500)
