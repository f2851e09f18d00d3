"""Times one recognizer on saved frames, in whichever interpreter has it."""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

FRAME_MS = 33
# (frame, timestamp in milliseconds) -> the number of hands found
Recognize = Callable[[Any, int], int]


def handcue(max_hands: int, *, video: bool) -> Recognize:
    from handcue import Recognizer

    recognizer = Recognizer(max_hands=max_hands)
    if video:
        return lambda frame, timestamp_ms: len(recognizer.track(frame, timestamp_ms).hands)
    return lambda frame, _: len(recognizer.recognize(frame).hands)


def peer_recognizer(task: str, max_hands: int, *, video: bool) -> Any:
    import mediapipe

    vision = mediapipe.tasks.vision
    return vision.GestureRecognizer.create_from_options(
        vision.GestureRecognizerOptions(
            mediapipe.tasks.BaseOptions(task),
            vision.RunningMode.VIDEO if video else vision.RunningMode.IMAGE,
            num_hands=max_hands,
        )
    )


def peer(task: str, max_hands: int, *, video: bool) -> Recognize:
    import mediapipe

    recognizer = peer_recognizer(task, max_hands, video=video)

    def recognize(frame: Any, timestamp_ms: int) -> int:
        image = mediapipe.Image(mediapipe.ImageFormat.SRGB, frame)
        if video:
            return len(recognizer.recognize_for_video(image, timestamp_ms).hand_landmarks)
        return len(recognizer.recognize(image).hand_landmarks)

    return recognize


def main() -> None:
    job = json.loads(sys.argv[1])
    frames = list(np.load(job["frames"]).values())
    if job["task"]:
        recognize = peer(job["task"], job["maxHands"], video=job["video"])
    else:
        recognize = handcue(job["maxHands"], video=job["video"])
    for frame in frames[:1] if job["video"] else frames:
        recognize(frame, 0)  # loads the networks
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    hands = sum(recognize(frame, FRAME_MS * index) for index, frame in enumerate(frames, 1))
    wall_s, cpu_s = time.perf_counter() - wall_s, time.process_time() - cpu_s
    print(json.dumps([1000 * wall_s / len(frames), 1000 * cpu_s / len(frames), hands]))


if __name__ == "__main__":
    main()
