"""What hands as an input device cost, for a hand that is carried along synthetic paths.

    python -m benchmarks.speed.motion_speed [--parts frame teaching]

A frame is timed in Pyodide under Node. It counts all that follows the classifier: describing the
hands, and their gestures, pinches, pointers, swipes, motions and letters. Teaching is timed in
Chromium, from the page's call to its answer, as the first lesson of a new recognizer.
"""

import cmath
import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path

from handcue.core.describe import describe_hand
from handcue.core.gesture_set import GestureSet
from handcue.core.interaction.hand_input import Interaction, SharedInput
from handcue.core.interaction.observation import Frame
from handcue.core.options import Options
from handcue.core.packs.pack import Pack
from handcue.core.pose import HandPose
from handcue.core.recording import Recording

TAKES, TAKE_FRAMES, TIMED_FRAMES, RUNS = 5, 60, 450, 5
WIDTH, HEIGHT, HAND_PX, MOVING_PX = 640, 480, 200, 60
TAUGHT_COUNTS = (1, 5)


def stored_pose(checkout: Path) -> HandPose:
    stored = Recording.from_json((checkout / "tests/stored/recording-version-2.json").read_bytes())
    return stored.samples[-1].pose


def carried(pose: HandPose, lobes: int, frames: int, size_px: float) -> list[HandPose]:
    """Round a loop once in two seconds, at 30 frames a second."""
    turns = (cmath.exp(1j * cmath.tau * frame / TAKE_FRAMES) for frame in range(frames))
    places = (size_px * (turn + turn**-lobes) for turn in turns)
    return [replace(pose, landmarks_px=pose.landmarks_px + (at.real, at.imag, 0)) for at in places]  # noqa: RUF005


def recording_of(pose: HandPose, motions: int) -> Recording:
    recording = Recording()
    for take in range(motions * TAKES):
        lobes = 1 + take // TAKES
        for each in carried(pose, lobes, TAKE_FRAMES, 50 + take):
            recording.add(f"motion {lobes}", each, take, moving=True)
    return recording


def frame_ms(gestures: GestureSet, poses: list[HandPose], hand_count: int) -> float:
    """The mean of a frame, in the median run."""
    (answer,), options = gestures.classify(poses[:1]), Options()

    def run() -> float:
        shared = SharedInput()
        interactions = [Interaction(number, shared, 0.0) for number in range(hand_count)]
        start_s = time.perf_counter()
        for number, pose in enumerate(poses):
            frame = Frame(WIDTH, HEIGHT, number * 1000 / 30, options, gestures)
            for each in interactions:
                hand = describe_hand(each.hand_id, 1, pose, pose, answer, True, WIDTH, HEIGHT)
                each.update(hand, answer.gesture, 1.0, HAND_PX, frame)
            shared.finish_frame(frame)
        return 1000 * (time.perf_counter() - start_s) / len(poses)

    return statistics.median(run() for _ in range(RUNS))


def report_frames(checkout: Path) -> None:
    pose = stored_pose(checkout)
    still, moving = (carried(pose, 2, TIMED_FRAMES, size_px) for size_px in (0, MOVING_PX))
    print("| Pack | Taught motions | A still hand | A moving hand | Two moving hands |")
    for name, count in (("everyday", 0), ("asl", 0), *(("everyday", n) for n in TAUGHT_COUNTS)):
        gestures = GestureSet(Pack.from_bytes((checkout / f"models/{name}.handcue").read_bytes()))
        gestures.teach(recording_of(pose, count))
        times_ms = (frame_ms(gestures, *case) for case in ((still, 1), (moving, 1), (moving, 2)))
        print(f"| {name} | {count} | {' | '.join(f'{each:.2f} ms' for each in times_ms)} |")


def report_teaching() -> None:
    from benchmarks.support import browser_rig as rig
    from handcue.site.build import CHECKOUT

    lesson = """async recording => {
        const { createRecognizer } = await import("./handcue/handcue.js");
        const recognizer = await createRecognizer();
        const startMs = performance.now();
        await recognizer.teach(recording);
        return (performance.now() - startMs) / 1000;
    }"""
    print(f"| Motions, of {TAKES} takes each | Teaching in Chromium |")
    with (
        rig.staged_site() as folder,
        rig.serving(folder, rig.NO_OUTSIDE) as server,
        rig.chromium() as browser,
    ):
        for count in TAUGHT_COUNTS:
            with rig.fresh_page(browser, server.url) as page:
                recording = recording_of(stored_pose(CHECKOUT), count).to_json()
                print(f"| {count} | {page.evaluate(lesson, recording):.2f} s |", flush=True)


def main() -> None:
    import argparse

    from benchmarks.speed.classifier_speed import run_in_pyodide

    reports = {"frame": lambda: run_in_pyodide(Path(__file__)), "teaching": report_teaching}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=reports, default=list(reports))
    for part in parser.parse_args().parts:
        reports[part]()


if sys.platform == "emscripten":
    report_frames(Path("/checkout"))
elif __name__ == "__main__":
    main()
