"""handcue and MediaPipe's Gesture Recognizer, taking turns in one Chromium on the same frames.

python -m benchmarks.speed.side_by_side PEER
"""

import argparse
import os
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.support import browser_rig as rig
from benchmarks.support.peer import PEER_HELP, stage_peer
from handcue.native.video import read_frames

CONTESTANTS = ("peer", "handcue")


class Case(NamedTuple):
    clip: str
    max_hands: int
    frame_ms: int = 33
    is_live: bool = False  # in a camera's pixel format, and at its pace


CASES = {
    "one": Case("one", 1),
    "watching": Case("one", 2),
    "two": Case("two", 2),
    "steady": Case("steady", 1),
    "commands": Case("commands", 2, frame_ms=67),
    "camera": Case("one", 2, is_live=True),
    "empty": Case("empty", 2),
}
WARM_UP_FRAMES = 60
TURN_FRAMES = 100
COMMAND_CLIP_FRAMES = 30


@dataclass
class Tally:
    times_ms: list[float] = field(default_factory=list)
    hands: int = 0
    browser_cpu_ms: float = 0.0
    main_thread_ms: float = 0.0

    def figures(self) -> dict[str, float]:
        frames = len(self.times_ms)
        return {
            "mean frame, ms": float(np.mean(self.times_ms)),
            "95th percentile, ms": float(np.percentile(self.times_ms, 95)),
            "whole-browser CPU, ms a frame": self.browser_cpu_ms / frames,
            "main thread, ms a frame": self.main_thread_ms / frames,
            "hands a frame": self.hands / frames,
        }


def take_turn(browser: Browser, page: Page, tally: Tally, frames: int, paced: bool) -> None:
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def main_thread_ms() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return 1000 * next(float(each["value"]) for each in metrics if each["name"] == "ThreadTime")

    processes = rig.browser_processes(browser)
    cpu_before, main_before = rig.cpu_ms(processes), main_thread_ms()
    played = page.evaluate("turn => harness.play(...turn)", [frames, paced])
    tally.main_thread_ms += main_thread_ms() - main_before
    tally.browser_cpu_ms += rig.cpu_ms(processes) - cpu_before
    tally.times_ms += played["timesMs"]
    tally.hands += sum(played["hands"])
    session.detach()


def race(browser: Browser, url: str, case: Case, frames: int, runs: int) -> dict[str, list[Tally]]:
    """Each run plays the clip once."""
    tallies = {name: [Tally() for _ in range(runs)] for name in CONTESTANTS}
    with ExitStack() as stack:
        pages = {name: stack.enter_context(rig.fresh_page(browser, url)) for name in CONTESTANTS}
        for name, page in pages.items():
            clip = [case.clip, frames, case.frame_ms, case.is_live]
            page.evaluate("clip => harness.loadClip(...clip)", clip)
            options = {"maxHands": case.max_hands}
            page.evaluate("start => harness.start(...start)", [name, options])
            page.evaluate("count => harness.play(count)", WARM_UP_FRAMES)
        rig.wait_until_quiet(browser)
        for run in range(runs):
            for start in range(0, frames, TURN_FRAMES):
                turn = min(TURN_FRAMES, frames - start)
                for name, page in pages.items():
                    take_turn(browser, page, tallies[name][run], turn, case.is_live)
    return tallies


def write_command_clip(folder: Path, frame_count: int) -> None:
    """Clips from all over video/commands, one after another."""
    paths = sorted(Path(os.environ["HANDCUE_DATA"], "video/commands").rglob("*.mp4"))
    step = max(len(paths) * COMMAND_CLIP_FRAMES // frame_count, 1)
    mixed = (path for first in range(step) for path in paths[first::step])
    frames = (pixels for path in mixed for _, pixels in read_frames(path))
    (folder / "commands").mkdir()
    for index, pixels in zip(range(frame_count), frames, strict=False):
        cv2.imwrite(str(folder / "commands" / f"{index}.jpg"), pixels[..., ::-1])


def write_camera_frames(clip: Path) -> None:
    for path in clip.glob("*.jpg"):
        planes = cv2.cvtColor(np.asarray(cv2.imread(str(path))), cv2.COLOR_BGR2YUV_I420)
        planes.tofile(path.with_suffix(".i420"))


def report(name: str, tallies: dict[str, list[Tally]]) -> None:
    theirs, ours = ([run.figures() for run in tallies[each]] for each in CONTESTANTS)
    for figure in ours[0]:
        pairs = np.array([[run[figure] for run in runs] for runs in (theirs, ours)])
        ratio = f"{np.median(pairs[0] / pairs[1]):.2f}" if pairs[1].all() else ""
        medians = " | ".join(f"{value:.2f}" for value in np.median(pairs, axis=1))
        print(f"| {name} | {figure} | {medians} | {ratio} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help=PEER_HELP)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--frames", type=int, default=300, help="of each clip")
    parser.add_argument("--runs", type=int, default=3, help="whose median is given")
    parser.add_argument("--isolated", action="store_true", help="allow threads")
    args = parser.parse_args()
    headers = rig.NO_OUTSIDE | (rig.ISOLATED if args.isolated else {})
    with rig.staged_site() as folder, rig.serving(folder, headers) as server:
        stage_peer(args.peer, folder / "peer")
        rig.write_clips(folder, args.frames)
        if "commands" in args.cases:
            write_command_clip(folder, args.frames)
        if "camera" in args.cases:
            write_camera_frames(folder / CASES["camera"].clip)
        with rig.chromium() as browser:
            print(f"Chromium {browser.version}\n")
            print("| Case | Figure | Peer | handcue | Peer / handcue |\n|---|---|---|---|---|")
            for name in args.cases:
                report(name, race(browser, server.url, CASES[name], args.frames, args.runs))


if __name__ == "__main__":
    main()
