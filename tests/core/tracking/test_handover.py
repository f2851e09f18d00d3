"""Handing a hard hand to the large network and back, on a simulated clock."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.support.simulated_camera import SimulatedCamera, hand_at
from handcue.core.detection import networks
from handcue.core.detection.crops import released_crop
from handcue.core.pose import INDEX_TIP

SMALL, LARGE = networks.JOINT_WEB.name, networks.KEYPOINTS_FULL.name
PALM = hand_at(320, 240)


class TwoNetworks(SimulatedCamera):
    """The small network reports `error`, and puts every landmark `bias_px` to the right."""

    error, bias_px, presence = 0.01, 0.0, 0.99

    def __init__(self, **options):
        super().__init__(**options)
        self.passes = Counter()

    def locate(self, request, hands):
        self.passes[request.network] += 1
        is_small = request.network == SMALL
        shift = (self.bias_px * is_small, 0, 0)
        moved = [replace(hand, landmarks_px=hand.landmarks_px + shift) for hand in hands]
        output = super().locate(request, moved)
        output[networks.PRESENCE] = min(output[networks.PRESENCE], self.presence)
        return np.append(output, self.error) if is_small else output

    def networks_over(self, frames, *hands):
        return [self.show(*hands).hands[0].pose.network for _ in range(frames)]


def test_an_easy_hand_never_costs_a_large_pass():
    camera = TwoNetworks()
    assert set(camera.networks_over(60, PALM)) == {SMALL}
    assert camera.passes == {SMALL: 61}


def test_a_doubtful_hand_goes_over_in_the_same_frame_and_comes_back():
    camera = TwoNetworks()
    camera.hold(400, PALM)
    camera.error = 0.09
    assert camera.networks_over(15, PALM) == [LARGE] * 15
    camera.error = 0.045  # no longer doubtful, but not easy either
    assert camera.networks_over(15, PALM) == [LARGE] * 15
    camera.error = 0.01
    assert camera.networks_over(15, PALM)[5:] == [SMALL] * 10


def test_a_sure_small_network_that_disagrees_does_not_get_the_hand_back():
    camera = TwoNetworks()
    camera.error = 0.09
    camera.hold(200, PALM)
    camera.error, camera.bias_px = 0.01, 15
    assert camera.networks_over(30, PALM) == [LARGE] * 30


def test_reviews_of_a_held_pose_slow_down_and_a_new_shape_brings_them_back():
    camera = TwoNetworks()
    camera.error = 0.09
    camera.hold(1000, PALM)
    camera.passes.clear()
    camera.hold(2000, PALM)
    assert camera.passes[SMALL] == 4
    camera.passes.clear()
    camera.hold(300, hand_at(320, 240, "ClosedFist"))
    assert camera.passes[SMALL] == 4  # one that was due anyway, and three for the change


def test_a_handover_shows_no_jump_and_raises_no_event():
    camera, tips_px, events = TwoNetworks(), [], []
    camera.bias_px = 5
    camera.hold(500, PALM)
    for camera.error in [0.01] * 3 + [0.09] * 30 + [0.01] * 30:
        result = camera.show(PALM)
        tips_px.append(result.hands[0].pose.landmarks_px[INDEX_TIP, 0])
        events += result.events
    assert events == []
    assert np.ptp(tips_px) == pytest.approx(5, abs=0.4)
    assert np.abs(np.diff(tips_px)).max() < 1


def test_without_the_large_network_a_doubtful_hand_scores_low_and_starts_nothing():
    camera = TwoNetworks()
    camera.engine.large_network_use = "never"
    camera.error = 0.09
    assert camera.hold(600, PALM) == []
    assert camera.show(PALM).hands[0].score < 0.5
    camera.error = 0.01
    assert [event.name for event in camera.hold(600, PALM)] == ["OpenPalm"]
    assert camera.show(PALM).hands[0].score > 0.98
    assert LARGE not in camera.passes


def test_a_host_on_which_it_costs_no_more_uses_only_the_large_network():
    camera = TwoNetworks()
    camera.hold(300, PALM)
    camera.engine.large_network_use = "always"
    camera.passes.clear()
    assert [event.type for event in camera.hold(600, PALM)] == []
    assert list(camera.passes) == [LARGE]


def test_a_tracked_hand_is_harder_to_lose_than_a_new_one_is_to_accept():
    camera = TwoNetworks()
    camera.presence = 0.4
    assert not any(camera.show(PALM).hands for _ in range(20))
    camera.presence = 0.99
    camera.hold(400, PALM)
    camera.presence = 0.4
    assert all(camera.show(PALM).hands for _ in range(20))


class SelfSustainingMistake(SimulatedCamera):
    """In a wide crop it sees a large pointing hand, which calls for a wide crop again."""

    right = hand_at(320, 240, "ThumbUp")
    wrong = hand_at(320, 240, "PointingUp", scale=1000)
    is_misled = True

    def locate(self, request, hands):
        is_wide = request.crop.size_px > 0.78 * released_crop(self.wrong.landmarks_px).size_px
        is_wrong = self.is_misled or is_wide
        output = super().locate(request, [self.wrong if is_wrong else self.right])
        output[networks.PRESENCE] = 0.98 if is_wrong else 0.995
        return output


def test_a_wrong_pose_does_not_keep_itself_up():
    camera = SelfSustainingMistake(quality="accurate")
    camera.hold(100, camera.right)
    camera.is_misled = False
    names = [camera.show(camera.right).hands[0].gesture for _ in range(40)]
    assert names[0].name == "PointingUp"
    assert [gesture.name for gesture in names[15:]] == ["ThumbUp"] * 25
