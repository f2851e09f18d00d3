"""Which events are raised, and when: their kinds, talk, hold times and the wake gesture."""

import math

import pytest

from benchmarks.support.simulated_camera import SimulatedCamera, hand_at
from handcue.core.engine import Engine
from handcue.core.interaction.intent import Talk
from handcue.core.options import Options
from tests.core.interaction.moving_hands import closing, events_of, play, types_of

PALM, THUMB = hand_at(320, 240), hand_at(320, 240, "ThumbUp")


def starts(events):
    return [event.name for event in events if event.type == "gesturestart"]


@pytest.mark.parametrize(
    ("kinds", "raised"),
    [
        ([], set()),
        (["gesture"], {"gesturestart", "gestureend"}),
        (["pinch"], {"pinchstart", "pinchend", "click"}),
        (["swipe"], {"swipe"}),
    ],
)
def test_only_the_chosen_kinds_are_raised(kinds, raised):
    camera = SimulatedCamera(events=kinds)
    results = play(camera, 500, lambda _: [closing(0)])
    results += play(camera, 400, lambda _: [closing(1)])
    assert results[-1].hands[0].pointer.pinching
    results += play(camera, 1000, lambda _: [closing(0)])
    results += play(camera, 900, lambda share: [closing(0, 320 - 230 * min(2.5 * share, 1))])
    assert set(types_of(results)) == raised
    assert {event.handedness for event in events_of(results)} <= {"Right"}


def talking(share):
    """Two hands beat time, and one of them passes through a Victory for 400 ms."""
    beat_px = 25 * math.sin(share * 18)
    shape = "Victory" if 0.6 < share < 0.73 else "Four"
    return [hand_at(180, 260 + beat_px / 2, shape), hand_at(460, 260 - beat_px, right=False)]


def test_talk_raises_nothing_until_the_hands_come_to_rest():
    camera = SimulatedCamera(only=["Victory"])
    assert types_of(play(camera, 3000, talking)) == []
    assert starts(camera.hold(1500, hand_at(180, 260, "Victory"))) == ["Victory"]


def test_the_same_shape_counts_from_one_hand_or_at_full_sensitivity():
    alone = play(SimulatedCamera(only=["Victory"]), 3000, lambda share: talking(share)[:1])
    eager = play(SimulatedCamera(only=["Victory"], sensitivity=1), 3000, talking)
    assert starts(events_of(alone)) == starts(events_of(eager)) == ["Victory"]


def test_a_nearly_idle_hand_waits_longer_and_pinches_only_from_open_fingers():
    camera = SimulatedCamera()
    camera.engine = Engine(Options(only=["ThumbUp"]), camera.engine.classifier, lambda _: [0.6])
    assert camera.hold(1000, closing(1)) + camera.hold(400, THUMB) == []
    assert starts(camera.hold(300, THUMB)) == ["ThumbUp"]
    camera.hold(500, closing(0))
    assert [event.type for event in camera.hold(300, closing(1))] == ["pinchstart"]


def test_low_sensitivity_waits_longer():
    camera = SimulatedCamera(sensitivity=0)
    assert camera.hold(500, PALM) == []
    assert starts(camera.hold(200, PALM)) == ["OpenPalm"]


def test_a_gesture_has_its_own_hold_time_with_progress_that_survives_a_flicker():
    camera = SimulatedCamera(hold_ms={"ThumbUp": 1000}, smoothing=False)
    results = play(camera, 500, lambda _: [THUMB])
    results += [camera.show(hand_at(320, 240, "ClosedFist"))]
    results += play(camera, 400, lambda _: [THUMB])
    assert types_of(results) == []
    progress = [result.hands[0].hold.progress for result in results]
    assert progress == sorted(progress)
    assert (progress[0], progress[-1]) == pytest.approx((0, 0.9), abs=0.02)
    assert starts(camera.hold(200, THUMB)) == ["ThumbUp"]
    assert camera.show(THUMB).hands[0].hold == ("ThumbUp", 1)
    assert starts(camera.hold(500, PALM)) == ["OpenPalm"]


def test_a_wake_gesture_opens_the_stream_for_a_while():
    camera = SimulatedCamera(wake_gesture="Victory", wake_ms=2000)
    assert (
        camera.hold(500, THUMB) + camera.hold(500, closing(0)) + camera.hold(500, closing(1)) == []
    )
    asleep = camera.show(PALM)
    assert (asleep.awake, asleep.hands[0].pointer) == (False, None)
    assert camera.hold(600, hand_at(320, 240, "Victory")) == []
    assert camera.show(PALM).awake
    assert starts(camera.hold(600, THUMB)) == ["ThumbUp"]
    assert [event.type for event in camera.hold(1900)] == ["gestureend"]
    assert camera.show().awake
    camera.hold(600)
    assert camera.hold(600, THUMB) == []


def circle(share):
    angle = 1.15 * math.tau * share
    return [hand_at(320 + 110 * math.cos(angle), 260 + 110 * math.sin(angle), "PointingUp")]


def circled(camera):
    camera.hold(400, *circle(0))
    events = events_of(play(camera, 1600, circle)) + camera.hold(700, *circle(1))
    return [event.name or event.type for event in events if not event.type.startswith("gesture")]


@pytest.mark.parametrize(
    ("options", "raised"),
    [
        ({}, ["CircleAnticlockwise"]),
        ({"only": ["CircleAnticlockwise"]}, ["CircleAnticlockwise"]),
        ({"only": ["Wave"]}, []),
        ({"events": ["swipe"]}, []),
    ],
)
def test_a_motion_is_chosen_by_kind_and_name_and_is_never_a_swipe(options, raised):
    assert circled(SimulatedCamera(**options)) == raised


def test_a_motion_may_be_the_wake_gesture():
    camera = SimulatedCamera(wake_gesture="CircleAnticlockwise", events=["gesture"])
    assert camera.hold(500, *circle(0)) == []
    assert circled(camera) == []
    assert starts(camera.hold(600, hand_at(385, 350, "ThumbUp"))) == ["ThumbUp"]


@pytest.mark.parametrize(("apart_px", "is_talk"), [(20, False), (300, True)])
def test_one_hand_that_is_found_twice_is_not_talk(apart_px, is_talk):
    talk = Talk()
    for now_ms in range(0, 1000, 33):
        talk.note(1, 1.0, 200, 0j, now_ms)
        talk.note(2, 1.0, 200, complex(apart_px, 0), now_ms)
        talk.advance(now_ms)
    assert talk.level == is_talk
