"""Swipes, and the movements that only look like them, from landmark tracks."""

import cmath
import math
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.support.simulated_camera import FRAME_MS, SimulatedCamera, hand_at
from handcue.core.pose import INDEX_TIP, THUMB_TIP, WRIST


def pinching(x_px, y_px):
    pose = hand_at(x_px, y_px, "OK")
    pose.landmarks_px[THUMB_TIP] = pose.landmarks_px[INDEX_TIP]
    return pose


def turned(pose, radians):
    """About the wrist."""
    cosine, sine = math.cos(radians), math.sin(radians)
    turn, wrist = (
        np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]]),
        pose.landmarks_px[WRIST],
    )
    points = (pose.landmarks_px - wrist) @ turn + wrist
    return replace(pose, landmarks_px=points, world_m=pose.world_m @ turn)


def directions(events):
    return [event.direction for event in events if event.type == "swipe"]


def swipes_in(pose_at, duration_ms):
    """Of a movement between two rests. `pose_at` takes the time in seconds."""
    camera = SimulatedCamera()
    events = camera.hold(400, pose_at(0))
    for time_ms in np.arange(0, duration_ms, FRAME_MS):
        events += camera.show(pose_at(time_ms / 1000)).events
    return directions(events + camera.hold(600, pose_at(duration_ms / 1000)))


def swipes(*stops, camera=None, pose=hand_at):
    """Moves a hand through (x, y, milliseconds to get there), easing in and out as arms do."""
    camera = camera or SimulatedCamera()
    place, events = np.array(stops[0][:2], float), []
    for *target, duration_ms in stops:
        for share in np.linspace(0, 1, round(duration_ms / FRAME_MS) + 1)[1:]:
            x_px, y_px = place + (target - place) * share * share * (3 - 2 * share)
            events += camera.show(pose(x_px, y_px)).events
        place = np.array(target, float)
    return directions(events + camera.hold(300, pose(*place)))


REST = (320, 240, 300)


@pytest.mark.parametrize("duration_ms", [200, 400, 800])
@pytest.mark.parametrize(
    ("x_px", "y_px", "direction"),
    [(80, 250, "right"), (560, 220, "left"), (330, 70, "up"), (310, 410, "down")],
)
def test_swipes_go_as_the_user_means_them(x_px, y_px, direction, duration_ms):
    assert swipes(REST, (x_px, y_px, duration_ms), (x_px, y_px, 200)) == [direction]


def test_mirrored_pixels_give_the_same_swipe():
    assert swipes(REST, (560, 240, 400), camera=SimulatedCamera(input_mirrored=True)) == ["right"]


@pytest.mark.parametrize("duration_ms", [300, 600, 1000])
@pytest.mark.parametrize("outside", [(-100, 240), (740, 240), (320, 600), (320, -100)])
def test_bringing_a_hand_into_view_is_no_swipe(outside, duration_ms):
    for phase in range(9):
        wait = (*outside, 300 + phase * FRAME_MS)
        assert swipes(wait, (320, 240, duration_ms), REST) == []


@pytest.mark.parametrize(("far_px", "pause_ms"), [(90, 0), (90, 700), (90, 2500), (-150, 800)])
def test_bringing_a_hand_back_is_no_swipe_but_the_next_stroke_is(far_px, pause_ms):
    there_and_back = [(far_px, 240, 400), (far_px, 240, pause_ms), (400, 240, 500)]
    path = [(400, 240, 300), *there_and_back, (400, 240, 500), *there_and_back]
    assert swipes(*path) == ["right", "right"]


@pytest.mark.parametrize(
    ("then", "expected"),
    [
        ([(90, 240, 3500), (320, 240, 400)], ["right", "left"]),
        ([(90, 240, 3500), (320, 240, 1000)], ["right"]),
        ([(90, 240, 600), (560, 240, 500)], ["right", "left"]),
        ([(90, 240, 300), (320, 240, 500), REST, (560, 240, 400)], ["right", "left"]),
    ],
    ids=["much later", "much later but slowly", "much further", "after coming back"],
)
def test_when_the_opposite_stroke_is_a_swipe(then, expected):
    assert swipes(REST, (90, 240, 400), *then) == expected


def test_a_long_stroke_with_a_halt_in_it_swipes_once():
    assert swipes((560, 240, 300), (340, 240, 300), (340, 240, 550), (90, 240, 300)) == ["right"]


def test_a_flat_hand_may_swipe_slowly():
    assert swipes(REST, (120, 240, 2000)) == ["right"]


@pytest.mark.parametrize(
    "path",
    [
        [REST, (90, 240, 6000)],
        [REST, (280, 240, 200)],
        [REST, (170, 100, 400)],
        [REST, (200, 240, FRAME_MS)],
        [(320, 370, 300), (320, 600, 400)],
    ],
    ids=["slow", "short", "diagonal", "cut", "dropped out of view"],
)
def test_other_movements_are_no_swipes(path):
    assert swipes(*path, (*path[-1][:2], 300)) == []


def test_dragging_with_a_pinch_is_no_swipe():
    assert swipes(REST, (90, 240, 400), pose=pinching) == []


def test_moving_a_fist_is_no_swipe():
    assert swipes(REST, (90, 240, 400), pose=lambda *at: hand_at(*at, "ClosedFist")) == []


def test_a_swipe_outlasts_a_stall_and_a_short_loss_of_the_hand():
    assert swipes(REST, (250, 240, 300), (250, 240, 250), (180, 240, 300)) == ["right"]
    camera = SimulatedCamera()
    events = camera.hold(400, hand_at(450, 240))
    for x_px in range(450, 150, -12):
        events += camera.show(*([] if 290 < x_px < 390 else [hand_at(x_px, 240)])).events
    assert directions(events + camera.hold(900, hand_at(150, 240))) == ["right"]


def test_a_hand_that_is_lost_for_most_of_the_way_swipes_only_if_it_was_seen_to_set_off():
    def after(places_px):
        camera = SimulatedCamera()
        events = camera.hold(400, hand_at(520, 240))
        for x_px in places_px:
            events += camera.show(hand_at(x_px, 240)).events
        return directions(events + camera.hold(200) + camera.hold(900, hand_at(240, 240)))

    assert after([512, 504, 496, 492]) == ["right"]
    assert after([]) == []


def test_a_sweep_counts_although_the_hand_is_lowered_at_its_end():
    assert swipes(REST, (120, 240, 400), (110, 350, 200), (110, 350, 400)) == ["right"]


def test_a_hand_that_drifts_back_as_it_is_found_is_not_coming_into_view():
    def pointing(*at):
        return hand_at(*at, "PointingUp")

    path = [(320, 300, 0), (320, 311, 100), (320, 90, 500), (320, 90, 200)]
    assert swipes(*path, pose=pointing) == ["up"]


def test_a_swipe_counts_when_the_hand_vanishes_or_the_video_ends():
    for end in (lambda camera: camera.hold(600), lambda camera: camera.engine.stop()):
        camera = SimulatedCamera()
        events = camera.hold(400, hand_at(450, 240))
        for x_px in range(450, 250, -20):
            events += camera.show(hand_at(x_px, 240)).events
        assert directions(events) == []
        assert directions(end(camera)) == ["right"]


def test_a_hand_thrown_open_from_the_wrist_swipes():
    def thrown(time_s):
        share = time_s / 0.2
        return turned(
            hand_at(320 + 40 * share, 240, "OpenPalm" if share > 0.5 else "ClosedFist"),
            1.2 * share - 0.6,
        )

    assert swipes_in(thrown, 200) == ["left"]


def test_opening_a_fist_is_no_swipe():
    assert (
        swipes_in(lambda s: hand_at(320, 240, "OpenPalm" if s > 0.1 else "ClosedFist"), 200) == []
    )


def test_raising_a_thumb_is_no_swipe():
    assert swipes(REST, (320, 80, 400), pose=lambda *at: hand_at(*at, "ThumbUp")) == []


@pytest.mark.parametrize("hertz", [1, 2, 3])
@pytest.mark.parametrize("phase", [0, math.pi / 2], ids=["from the middle", "from one side"])
@pytest.mark.parametrize("swing_px", [60, 130])
def test_a_wave_is_no_swipe(hertz, phase, swing_px):
    def from_the_elbow(time_s):
        return hand_at(320 + swing_px * math.sin(math.tau * hertz * time_s + phase), 240)

    def from_the_wrist(time_s):
        return turned(
            hand_at(320, 240), swing_px / 200 * math.sin(math.tau * hertz * time_s + phase)
        )

    assert swipes_in(from_the_elbow, 2000) == swipes_in(from_the_wrist, 2000) == []


@pytest.mark.parametrize("gesture", ["OpenPalm", "PointingUp"])
@pytest.mark.parametrize("start", [1, 1j, -1j])
@pytest.mark.parametrize(
    ("radius_px", "turn_s", "turns"), [(70, 0.8, 1), (130, 2, 1), (110, 1, 2.2)]
)
def test_a_circle_is_no_swipe(gesture, start, radius_px, turn_s, turns):
    def circling(time_s):
        place = radius_px * start * cmath.exp(1j * math.tau * time_s / turn_s)
        return hand_at(320 + place.real, 260 + place.imag, gesture)

    assert swipes_in(circling, 1000 * turn_s * turns) == []
