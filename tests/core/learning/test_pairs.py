"""Two-hand gestures with the hands apart: taught, trained, stored and written as rules."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from handcue.core.gesture_set import GestureSet
from handcue.core.learning.pairs import learn_pairs
from handcue.core.packs.pack import Pack
from handcue.core.recording import Recording
from handcue.core.rules.loading import RuleError, rules_from_source
from tests.core.gesture_packs import QUICK, small_pack
from tests.core.motion.paths import ZED, carried, mixed_recording, pairs_of, raised
from tests.core.posed_hands import answers, heart, poses, textbook

STORED = Path(__file__).parents[2] / "stored"


@cache
def taught():
    gestures = GestureSet(small_pack())
    gestures.teach(mixed_recording())
    return Pack.from_bytes(gestures.export())


def share(classifier, first, second, *names):
    named = [classifier.classify(pair) for pair in pairs_of(first, second)]
    return np.mean(
        [all(each.gesture in names and each.partner is not None for each in both) for both in named]
    )


def test_taught_pairs_may_share_a_shape():
    assert share(taught(), "OpenPalm", "PointingUp", "Six") >= 0.85
    assert share(taught(), "OpenPalm", "Victory", "Seven") >= 0.85


@pytest.mark.parametrize(
    "shapes", [("OpenPalm", "OpenPalm"), ("Victory", "Victory"), ("OpenPalm", "ClosedFist")]
)
def test_other_pairs_are_not_named(shapes):
    assert share(taught(), *shapes, "Six", "Seven") <= 0.1


def test_one_hand_keeps_its_own_gesture():
    assert answers(taught(), [textbook("OpenPalm"), textbook("Victory")]) == ["OpenPalm", "Victory"]


def test_the_rest_around_a_gesture_is_not_learned_as_part_of_it():
    rest, shown = (
        pairs_of("ClosedFist", "ClosedFist", 60, 3),
        pairs_of("OpenPalm", "Victory", 40, 3),
    )
    clips = [rest[at::8] + shown[at // 2 :: 4] + rest[at + 1 :: 8] for at in range(0, 8, 2)]
    pack = Pack(pairs=learn_pairs({"Seven": clips}, replace(QUICK, epochs=4)))
    assert share(pack, "OpenPalm", "Victory", "Seven") >= 0.85
    assert share(pack, "ClosedFist", "ClosedFist", "Seven") == 0


def test_a_gesture_whose_clips_start_in_it_learns_the_rest_from_the_others():
    rest = pairs_of("ClosedFist", "ClosedFist", 40, 3)
    six, seven = (pairs_of("OpenPalm", other, 40, 3) for other in ("PointingUp", "Victory"))
    examples = {
        "Six": [rest[at::8] + six[at::4] + rest[at + 4 :: 8] for at in range(4)],
        "Seven": [seven[at::4] + rest[at::4] for at in range(4)],
    }
    pack = Pack(pairs=learn_pairs(examples, replace(QUICK, epochs=4)))
    assert share(pack, "OpenPalm", "Victory", "Seven") >= 0.85
    assert share(pack, "ClosedFist", "ClosedFist", "Seven") == 0


def test_examples_that_look_like_a_surer_gesture_do_not_take_it_over():
    seven = pairs_of("OpenPalm", "Victory", 40, 3)
    six = pairs_of("OpenPalm", "PointingUp", 18, 3) + pairs_of("OpenPalm", "Victory", 22, 4)
    examples = {name: [[pair] for pair in each] for name, each in (("Six", six), ("Seven", seven))}
    pack = Pack(pairs=learn_pairs(examples, replace(QUICK, epochs=4)))
    assert share(pack, "OpenPalm", "PointingUp", "Six") >= 0.85
    assert share(pack, "OpenPalm", "Victory", "Seven") >= 0.85


def test_hands_that_always_met_must_meet():
    clips = [[tuple(heart(half))] for half in poses("HandHeart", 30)]
    pack = Pack(pairs=learn_pairs({"Heart": clips}, replace(QUICK, epochs=3)))
    half = textbook("HandHeart")
    assert [pack.classify(heart(half, gap))[0].gesture for gap in (0, 400)] == ["Heart", None]


def test_the_stored_version_2_files_open_whole():
    pack = Pack.from_bytes((STORED / "version-2.handcue").read_bytes())
    recording = Recording.from_json((STORED / "recording-version-2.json").read_bytes())
    by_kind = {"still": [], "moving": [], "two-handed": []}
    for sample in recording.samples:
        by_kind[sample.kind].append(sample)
    assert answers(pack, [each.pose for each in by_kind["still"]]) == ["Pinky"] * 3
    named = [pack.classify([each.pose, each.partner])[0].gesture for each in by_kind["two-handed"]]
    assert named == ["Seven"] * 3
    assert raised([each.pose for each in by_kind["moving"]], pack, fps=10) == ["Zed"]
    assert raised(carried(ZED, "PointingUp"), pack) == ["Zed"]


def test_a_rule_has_a_condition_for_each_hand():
    rules = rules_from_source("Seven = hand.up & two_hands(OpenPalm, Victory)\nFist = ClosedFist")
    palm, victory = textbook("OpenPalm"), textbook("Victory")
    victory.landmarks_px += 400
    for pair in ([palm, victory], [victory, palm]):
        assert [(each.gesture, each.partner) for each in rules.classify(pair)] == [
            ("Seven", 1),
            ("Seven", 0),
        ]
    for others in ([palm], [palm, palm], [victory, victory]):
        assert {each.gesture for each in rules.classify(others)} == {None}
    assert answers(rules, [textbook("ClosedFist")]) == ["Fist"]
    gestures = GestureSet()
    gestures.set_rules(rules)
    needs = {each["name"]: each["needs"] for each in gestures.explain(victory)["candidates"]}
    assert needs["Seven"] == ["a second hand that makes the other half"]


@pytest.mark.parametrize(
    "rule",
    ["~{0}", "{0} | {0}", "{0} & {0}", "{0} & HandHeart", "two_hands({0}, OK)", "both_hands({0})"],
)
def test_a_rule_that_has_no_meaning_is_refused(rule):
    with pytest.raises(RuleError, match=r"line 1.*(hand|half)"):
        rules_from_source("Odd = " + rule.format("two_hands(OpenPalm, Victory)"))
