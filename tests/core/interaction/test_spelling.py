"""Letters from scripted hands whose shapes the `asl` pack knows."""

import math
from itertools import pairwise

import numpy as np
import pytest

from benchmarks.support.simulated_camera import FRAME_MS, SimulatedCamera, hand_at
from handcue.core.classification.classifier import Classification
from handcue.core.gesture_set import GestureSet
from handcue.core.pose import HandPose
from handcue.native.packs import load_pack

ASL = GestureSet(load_pack("asl"))


def letter(name, x_px=320, y_px=200, **options):
    return hand_at(x_px, y_px, name, **options)


def held(pose, duration_ms):
    return [pose] * round(duration_ms / FRAME_MS)


def moving(start, end, duration_ms):
    shares = np.linspace(0, 1, round(duration_ms / FRAME_MS) + 1)[1:]
    return [
        HandPose(
            start.landmarks_px + share * (end.landmarks_px - start.landmarks_px),
            start.world_m + share * (end.world_m - start.world_m),
            start.right_probability,
        )
        for share in shares
    ]


def signed(poses, hold_ms, change_ms):
    frames = held(poses[0], hold_ms)
    for before, pose in pairwise(poses):
        frames += moving(before, pose, change_ms) + held(pose, hold_ms)
    return frames


def typed(frames, *other_hands, classifier=ASL, **options):
    camera = SimulatedCamera(**options)
    if classifier:
        camera.engine.configure(camera.engine.options, classifier)
    events = [
        event
        for pose in frames
        for event in camera.show(*filter(None, (pose, *other_hands))).events
    ]
    events += camera.hold(400)
    return "".join(event.name for event in events if event.type == "letter")


@pytest.mark.parametrize(("hold_ms", "change_ms"), [(230, 100), (500, 200), (2500, 600)])
@pytest.mark.parametrize("word", ["BOWL", "VIA"])
def test_each_letter_comes_once_at_any_pace(word, hold_ms, change_ms):
    assert typed(signed([letter(name) for name in word], hold_ms, change_ms)) == word


def test_a_slow_signer_may_linger_on_the_way_to_a_letter():
    start = signed([letter("L"), letter("B")], 2000, 200)
    assert typed(start + held(letter("V"), 300) + held(letter("W"), 2000)) == "LBW"


@pytest.mark.parametrize(
    ("between", "x_px", "expected"),
    [
        (held(letter("A"), 130), 320, "LL"),
        (moving(letter("L"), letter("L", 200), 250), 200, "LL"),
        ([None] * 30, 320, "LL"),
        ([None] * 5, 320, "L"),
        (moving(letter("L"), letter("L", 290), 100), 290, "L"),
    ],
    ids=["released", "slid", "taken away", "lost for a moment", "jogged"],
)
def test_what_doubles_a_letter(between, x_px, expected):
    assert typed(held(letter("L"), 1200) + between + held(letter("L", x_px), 1500)) == expected


@pytest.mark.parametrize("side", [1, -1])
def test_j_and_z_are_drawn_with_either_hand(side):
    def drawn(shape, places):
        poses = [letter(shape, 320 + side * x, 150 + y, right=side > 0) for x, y in places]
        return held(poses[0], 500) + poses + held(poses[-1], 1600)

    hook = [(65 - 65 * math.cos(turn), 120 * math.sin(turn)) for turn in np.linspace(0, 2.6, 20)]
    corners = [(0, 0), (110, 0), (0, 100), (110, 100)]
    zigzag = [place for ends in pairwise(corners) for place in np.linspace(*ends, 10)]
    assert typed(drawn("I", hook)) == "J"
    assert typed(drawn("D", zigzag)) == "Z"
    assert typed(drawn("I", np.linspace((0, 0), (110, 110), 15))) == "I"
    assert typed(drawn("B", zigzag)) == "B"


def test_only_the_higher_hand_spells():
    word = signed([letter(name, 450, 130) for name in "LOW"], 1200, 200)
    assert typed(word, letter("C", 130, 380, right=False)) == "LOW"


def test_letters_need_a_pack_of_letters_and_can_be_switched_off():
    frames = held(letter("V"), 1200)
    assert typed(frames) == "V"
    assert typed(frames, classifier=None) == typed(frames, events=["gesture"]) == ""


def test_spelling_raises_no_swipe():
    camera = SimulatedCamera()
    camera.engine.configure(camera.engine.options, ASL)
    frames = signed([letter("L", 450), letter("L", 200)], 1000, 300)
    events = [event for pose in frames for event in camera.show(pose).events]
    assert [event.type for event in events if event.type in ("swipe", "letter")] == ["letter"] * 2


def test_a_slip_of_the_tracking_doubles_no_letter():
    slow = signed([letter("B"), letter("W"), letter("L")], 2500, 200)
    assert typed(slow + held(letter("A"), 100) + held(letter("L"), 2000)) == "BWL"


def test_a_resting_fist_before_the_first_letter_is_not_typed():
    assert typed(held(letter("S"), 500) + held(letter("L"), 1500)) == "L"
    assert typed(held(letter("B"), 500) + held(letter("L"), 1500)) == "BL"


class Scripted:
    """The `asl` pack, but with the scores that a script gives for each moment."""

    def __init__(self, scores_at):
        self._scores_at, self._time_ms = scores_at, 0

    def __getattr__(self, name):
        return getattr(ASL, name)

    def classify(self, poses):
        self._time_ms += FRAME_MS
        scores = dict.fromkeys(ASL.labels, 0.0) | self._scores_at(self._time_ms)
        return [Classification(scores, max(scores, key=scores.get)) for _ in poses]


def test_a_letter_in_doubt_waits_for_the_hand_to_settle():
    settling = Scripted(lambda ms: {"T": 0.5, "S": 0.4} if ms < 900 else {"T": 0.2, "S": 0.8})
    assert typed(held(letter("S"), 2000), classifier=settling) == "S"


@pytest.mark.parametrize("duration_ms", [1000, 3000])
def test_a_letter_that_stays_in_doubt_comes_late_or_when_the_hand_goes(duration_ms):
    doubtful = Scripted(lambda _: {"T": 0.5, "S": 0.4})
    assert typed(held(letter("T"), duration_ms), classifier=doubtful) == "T"


@pytest.mark.parametrize(("name", "expected"), [("M", "M"), ("B", "")])
def test_only_m_and_n_are_spelled_by_a_hand_that_hangs(name, expected):
    upright = letter("B")
    turn = np.array([1, -1, -1])
    hanging = HandPose(upright.landmarks_px * turn + (0, 400, 0), upright.world_m * turn, 1.0)
    assert typed(held(hanging, 1500), classifier=Scripted(lambda _: {name: 0.9})) == expected


def test_a_pack_that_only_changes_its_mind_types_no_second_letter():
    wavering = Scripted(lambda ms: {"U": 0.9} if ms < 1500 else {"U": 0.2, "R": 0.5})
    frames = held(letter("U"), 1500) + moving(letter("U"), letter("U", 290), 100)
    assert typed(frames + held(letter("U", 290), 2500), classifier=wavering) == "U"
