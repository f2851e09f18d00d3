"""Parity with MediaPipe, and quick samples of what benchmarks/detection.py measures in full."""

import json
import re

import numpy as np
import pytest

from benchmarks.accuracy.detection import STILLS, is_right, photos, swipes
from handcue import Recognizer
from handcue.core.pose import MIDDLE_KNUCKLE
from handcue.native.finder import HandFinder
from handcue.native.images import read_image
from handcue.native.video import read_frames


def centered(points):
    return points - points[:, MIDDLE_KNUCKLE, None]


def test_the_fingerspelling_video_matches_mediapipe_and_holds_no_swipe(data_dir):
    recognizer = Recognizer(quality="accurate", smoothing=False, max_hands=1)
    frames = read_frames(data_dir / "video" / "asl_hand.25fps.mp4")
    results = [recognizer.track(frame, timestamp_ms) for timestamp_ms, frame in frames]
    expected_px, expected_m = (
        np.array(json.loads((data_dir / "peer-tests" / name).read_bytes()))
        for name in ("asl_hand.full.json", "asl_hand_3d.full.json")
    )
    landmarks_px = np.array([result.hands[0].pose.landmarks_px for result in results])
    world_m = np.array([result.hands[0].world_array for result in results])
    error_px = np.linalg.norm((landmarks_px - expected_px)[..., :2], axis=2).mean()
    # The median, since a review may choose another pose for a fist that faces the lens.
    error_mm = 1000 * np.median(np.linalg.norm(world_m - centered(expected_m), axis=2).mean(axis=1))
    print(f"{error_px:.2f} px, {error_mm:.2f} mm")
    assert error_px < 1
    assert error_mm < 0.7
    assert np.abs(landmarks_px - expected_px)[..., 2].mean() < 1
    assert not any(event.direction for result in results for event in result.events)


@pytest.mark.parametrize("quality", ["fast", "accurate"])
def test_two_left_hands_match_mediapipe_and_flip_to_right_hands(data_dir, quality):
    folder, recognizer = data_dir / "peer-tests", Recognizer(quality=quality)
    pixels = read_image(folder / "left_hands.jpg")
    hands = sorted(recognizer.recognize(pixels).hands, key=lambda hand: hand.box.x)
    assert [hand.handedness for hand in hands] == ["Left", "Left"]
    for hand, name in zip(hands, ("up", "down"), strict=True):
        text = (folder / f"expected_left_{name}_hand_landmarks.prototxt").read_text()
        expected = np.array(re.findall(r"[xy]: (\S+)", text), float).reshape(21, 2)
        errors = np.abs(hand.landmark_array[:, :2] - expected)
        assert (errors.max() if quality == "accurate" else errors.mean()) < 0.03
    flipped = recognizer.recognize(pixels[:, ::-1])
    assert [hand.handedness for hand in flipped.hands] == ["Right", "Right"]


@pytest.mark.parametrize(
    ("name", "count", "least_right"),
    [
        ("hagrid-boxes", 20, 19),
        ("hagrid-scenes", 34, 33),
        ("hagrid-crops/val", 50, 45),
        ("no-hands", 15, 15),
    ],
)
def test_hands_are_found_and_nothing_else(data_dir, name, count, least_right):
    finder = HandFinder()
    paths = photos(data_dir / name, count)
    assert sum(is_right(finder, path, STILLS[name]) for path in paths) >= least_right


def test_the_swipe_clips_give_their_swipes_and_no_other(data_dir, recognizer):
    clips = sorted((data_dir / "video" / "swipes").glob("*.mp4"))
    outcomes = [(list(swipes(recognizer, clip)), [clip.stem.split("-")[0]]) for clip in clips]
    assert all(raised in ([], meant) for raised, meant in outcomes)
    assert sum(raised == meant for raised, meant in outcomes) >= 10
