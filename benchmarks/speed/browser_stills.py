"""Time from a JPEG's bytes to its result in the browser, beside MediaPipe, on one WASM thread.

HANDCUE_DATA=... python -m benchmarks.speed.browser_stills --peer PEER
"""

import argparse
import os
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Page

from benchmarks.support import browser_rig as rig
from benchmarks.support.peer import PEER_HELP, stage_peer
from benchmarks.support.timed_photos import photo_groups
from handcue.core.options import MAX_HANDS

CONTESTANTS = {
    "handcue": {"backend": "wasm"},
    "peer": {"maxHands": MAX_HANDS, "runningMode": "IMAGE"},
}


def write_photos(folder: Path, count: int, wanted: str) -> dict[str, list[str]]:
    """The files' names, by group."""
    groups: dict[str, list[str]] = {}
    for title, pictures in photo_groups(Path(os.environ["HANDCUE_DATA"]), count):
        if wanted in title:
            groups[title] = [f"{len(groups)}-{number}.jpg" for number in range(len(pictures))]
            for name, pixels in zip(groups[title], pictures, strict=True):
                Image.fromarray(pixels).save(folder / name, quality=92)
    return groups


def timed(page: Page, names: list[str]) -> tuple[float, float, int]:
    """The mean and the median time, and the hands found."""
    runs = [page.evaluate("url => harness.recognize(url)", name) for name in names]
    times_ms = [run["timeMs"] for run in runs]
    return float(np.mean(times_ms)), float(np.median(times_ms)), sum(run["hands"] for run in runs)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peer", type=Path, required=True, help=PEER_HELP)
    parser.add_argument("--photos", type=int, default=20, help="of each kind")
    parser.add_argument("--only", default="", help="the kinds whose titles hold this text")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with (
        rig.staged_site() as folder,
        rig.serving(folder, rig.NO_OUTSIDE) as server,
        rig.chromium() as browser,
        rig.fresh_page(browser, server.url) as our_page,
        rig.fresh_page(browser, server.url) as their_page,
    ):
        stage_peer(args.peer, folder / "peer")
        groups = write_photos(folder, args.photos, args.only)
        pages = (our_page, their_page)
        for page, contestant in zip(pages, CONTESTANTS.items(), strict=True):
            page.evaluate("contestant => harness.create(...contestant)", list(contestant))
            timed(page, next(iter(groups.values())))  # loads and compiles the networks
        rig.wait_until_quiet(browser)
        print("| Photos | handcue ms (median) | MediaPipe ms (median) | Speed | Hands |")
        print("|---|---|---|---|---|")
        for title, names in groups.items():
            rounds = [[timed(page, names) for page in pages] for _ in range(args.rounds)]
            ours, theirs = np.median(rounds, axis=0)
            print(
                f"| {title} | {ours[0]:.0f} ({ours[1]:.0f}) | {theirs[0]:.0f} ({theirs[1]:.0f}) "
                f"| {theirs[0] / ours[0]:.2f}x | {ours[2]:.0f} to {theirs[2]:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
