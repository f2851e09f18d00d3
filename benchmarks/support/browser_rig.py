"""What the browser benchmarks share: a folder to serve, Chromium, and its resource use."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from handcue.native.images import read_image
from handcue.native.pixels import Pixels
from handcue.native.video import read_frames
from handcue.site.build import CHECKOUT, copy_site
from handcue.site.server import SiteServer

FRAME_SIZE = (640, 480)
LONGEST_SETTLING_S = 5
OPEN_HAND_HELD_FROM_MS = 3000
# The peer posts usage metrics, so nothing but loopback may be reachable.
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
NO_OUTSIDE = {"Content-Security-Policy": "connect-src 'self' blob: data:"}
ISOLATED = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
}
SOFTWARE_GPU = (
    "--enable-unsafe-swiftshader",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--enable-features=Vulkan",
    # Without these, WebGPU refuses to import video frames.
    "--use-angle=swiftshader",
    "--use-vulkan=swiftshader",
    "--ignore-gpu-blocklist",
)
# Run in a network worker, it keeps the counts in `calls`.
COUNT_GPU_CALLS = """() => {
    self.calls = { dispatches: 0, submits: 0, readbacks: 0, frameCopies: 0 };
    const count = (prototype, method, kind) => {
        const original = prototype[method];
        prototype[method] = function (...args) {
            calls[kind]++;
            return original.apply(this, args);
        };
    };
    count(GPUComputePassEncoder.prototype, "dispatchWorkgroups", "dispatches");
    count(GPUQueue.prototype, "submit", "submits");
    count(GPUBuffer.prototype, "mapAsync", "readbacks");
    count(GPUQueue.prototype, "copyExternalImageToTexture", "frameCopies");
}"""


@contextmanager
def staged_site() -> Iterator[Path]:
    """A temporary folder with the site in handcue/, and a blank page that loads harness.js."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        copy_site(folder / "handcue")
        shutil.copy(Path(__file__).with_name("harness.js"), folder)
        script = '<script type="module" src="harness.js"></script>'
        (folder / "index.html").write_text(
            f'<!doctype html><link rel="icon" href="data:,">{script}'
        )
        yield folder


@contextmanager
def serving(folder: Path, headers: dict[str, str]) -> Iterator[SiteServer]:
    with SiteServer(folder, 0, headers) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        arguments = [LOOPBACK_ONLY, *flags]
        with playwright.chromium.launch(
            executable_path=path, channel="chromium", args=arguments
        ) as browser:
            yield browser


@contextmanager
def fresh_page(browser: Browser, url: str) -> Iterator[Page]:
    """A page with an empty cache."""
    with browser.new_context() as context:
        context.set_default_timeout(0)
        page = context.new_page()
        page.goto(url)
        wait_until_quiet(browser)
        yield page


def browser_processes(browser: Browser, *kinds: str) -> list[psutil.Process]:
    """All of them, or those of some kinds, such as "renderer" and "GPU"."""
    session = browser.new_browser_cdp_session()
    listed = session.send("SystemInfo.getProcessInfo")["processInfo"]
    session.detach()
    return [psutil.Process(each["id"]) for each in listed if not kinds or each["type"] in kinds]


def cpu_ms(processes: list[psutil.Process]) -> float:
    return 1000 * sum(sum(each.cpu_times()[:2]) for each in processes if each.is_running())


def wait_until_quiet(browser: Browser) -> None:
    """A new window, or the compiling that a contestant left behind, would slow the next one."""
    for _ in range(LONGEST_SETTLING_S * 4):
        processes = browser_processes(browser)
        before_ms = cpu_ms(processes)
        time.sleep(0.25)
        if cpu_ms(processes) - before_ms <= 10:
            return


def write_clips(folder: Path, frame_count: int) -> None:
    """one/, two/, steady/ and empty/, from HANDCUE_DATA if it is set, else from the sample."""
    data = os.environ.get("HANDCUE_DATA")
    video, scene = CHECKOUT / "docs/images/sample.webm", CHECKOUT / "tests/fixtures/empty.jpg"
    held = [frame for _, frame in islice(read_frames(video), 2)]
    if data:
        open_hand = read_frames(Path(data, "video/hand_landmarker_test_video.mp4"))
        held = [frame for time_ms, frame in open_hand if time_ms >= OPEN_HAND_HELD_FROM_MS]
        video, scene = (
            Path(data, "video/asl_hand.25fps.mp4"),
            min(Path(data).glob("no-hands/*.jpg")),
        )
    there_and_back = held + held[::-1]
    width, height = FRAME_SIZE
    room = _fitted(read_image(scene), width + 40, height)
    for index, (_, frame) in zip(range(frame_count), read_frames(video), strict=False):
        half = _fitted(frame, width // 2, height)
        shift = abs(index % 80 - 40)
        clips = {
            "one": _fitted(frame, width, height),
            "two": np.hstack([half, half[:, ::-1]]),
            "steady": _fitted(there_and_back[index % len(there_and_back)], width, height),
            "empty": room[:, shift : shift + width],
        }
        for name, pixels in clips.items():
            (folder / name).mkdir(exist_ok=True)
            cv2.imwrite(str(folder / name / f"{index}.jpg"), pixels[..., ::-1])


def _fitted(pixels: Pixels, width: int, height: int) -> Pixels:
    scale = min(width / pixels.shape[1], height / pixels.shape[0])
    small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    spare = np.array([height, width]) - small.shape[:2]
    margins = [(side // 2, side - side // 2) for side in spare.tolist()]
    return np.pad(small.astype(np.uint8), [*margins, (0, 0)], constant_values=128)
