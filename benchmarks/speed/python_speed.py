"""Python's `track` and `recognize` beside MediaPipe's, and the command's start and file reading.

MediaPipe 0.10.21 needs an older numpy, so it runs from an environment of its own:
    python3.11 -m venv peer && peer/bin/pip install mediapipe==0.10.21
    python -m benchmarks.speed.python_speed --peer PEER --peer-python peer/bin/python
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from benchmarks.support.peer import PEER_HELP, read_task
from benchmarks.support.timed_photos import LARGE_SIZES, fitted, photo_groups
from handcue import Recognizer
from handcue.core.options import MAX_HANDS
from handcue.native.images import read_image
from handcue.native.pixels import Pixels
from handcue.native.video import read_frames

RUNNER = Path(__file__).parents[1] / "support" / "python_runner.py"
VGA, FULL_HD = (640, 480), (1920, 1080)


class Case(NamedTuple):
    name: str
    frames: list[Pixels]
    max_hands: int
    video: bool


def stream_cases(data: Path, frame_count: int) -> Iterator[Case]:
    def clip(name: str, size: tuple[int, int]) -> list[Pixels]:
        frames = islice(read_frames(data / "video" / name), frame_count)
        return [fitted(frame, size) for _, frame in frames]

    one_hand = clip("asl_hand.25fps.mp4", VGA)
    yield Case("track, one hand, max_hands 1", one_hand, 1, True)
    yield Case("track, one hand, max_hands 2", one_hand, 2, True)
    pairs = [np.hstack([frame[:, 160:480], frame[:, 480:160:-1]]) for frame in one_hand]
    yield Case("track, two hands", pairs, 2, True)
    yield Case(
        "track, 1080p, one hand", clip("gesture_recognizer_test_video.mp4", FULL_HD), 2, True
    )
    for sign in ("book", "school", "student"):
        yield Case(f"track, two small fast hands ({sign})", clip(f"signs/{sign}.mp4", VGA), 2, True)
    room = fitted(read_image(min((data / "no-hands").glob("*.jpg"))), VGA)
    yield Case("track, empty scene", [room] * frame_count, 2, True)


def photo_cases(data: Path, count: int) -> Iterator[Case]:
    for name, pictures in photo_groups(data, count):
        yield Case(f"recognize, {name}", pictures, MAX_HANDS, False)


def timed(python: str, case: Case, frames: Path, task: Path | None) -> list[float]:
    job = {"frames": frames, "task": task, "maxHands": case.max_hands, "video": case.video}
    command = [python, str(RUNNER), json.dumps(job, default=str)]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode:
        sys.exit(finished.stderr)
    figures: list[float] = json.loads(finished.stdout.splitlines()[-1])
    return figures


def median_ms(action: Callable[..., object], *arguments: object) -> float:
    times_ms = []
    for _ in range(5):
        start_s = time.perf_counter()
        action(*arguments)
        times_ms.append(1000 * (time.perf_counter() - start_s))
    return float(np.median(times_ms))


def compare(data: Path, folder: Path, args: argparse.Namespace) -> None:
    task = folder / "peer.task"
    task.write_bytes(read_task(args.peer))
    print("| Case | handcue ms (CPU) | MediaPipe ms (CPU) | Speed | Hands |\n|---|---|---|---|---|")
    cases = {"track": stream_cases(data, args.frames), "recognize": photo_cases(data, args.photos)}
    for case in chain.from_iterable(cases[part] for part in cases if part in args.parts):
        frames = folder / "frames.npz"
        np.savez(frames, *case.frames)
        rounds = [
            (timed(sys.executable, case, frames, None), timed(args.peer_python, case, frames, task))
            for _ in range(args.rounds)
        ]
        ours, theirs = np.median(rounds, axis=0)
        print(
            f"| {case.name} | {ours[0]:.1f} ({ours[1]:.1f}) | {theirs[0]:.1f} ({theirs[1]:.1f}) "
            f"| {theirs[0] / ours[0]:.2f}x | {ours[2]:.0f} to {theirs[2]:.0f} |",
            flush=True,
        )


def time_files(data: Path, folder: Path) -> None:
    recognizer = Recognizer()
    photo = read_image(data / "peer-tests" / "hand_thumb_up.jpg")
    for name, size in LARGE_SIZES.items():
        Image.fromarray(fitted(photo, size)).save(folder / "still.jpg", quality=92)
        print(f"JPEG file, {name}: {median_ms(recognizer.recognize, folder / 'still.jpg'):.0f} ms")
    handcue = [sys.executable, "-c", "from handcue.cli import main; raise SystemExit(main())"]
    for arguments in (["--help"], ["recognize", str(data / "peer-tests" / "left_hands.jpg")]):
        spent_ms = median_ms(subprocess.check_output, handcue + arguments)
        print(f"handcue {arguments[0]}: {spent_ms:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peer", type=Path, required=True, help=PEER_HELP)
    parser.add_argument("--peer-python", required=True, help="an interpreter that has mediapipe")
    parser.add_argument("--frames", type=int, default=150, help="at most, of each clip")
    parser.add_argument("--photos", type=int, default=40, help="of each kind")
    parts = ["track", "recognize", "files"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    data = Path(os.environ["HANDCUE_DATA"])
    with tempfile.TemporaryDirectory() as folder:
        compare(data, Path(folder), args)
        if "files" in args.parts:
            time_files(data, Path(folder))


if __name__ == "__main__":
    main()
