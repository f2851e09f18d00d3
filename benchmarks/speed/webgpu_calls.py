"""What a tracked frame asks of WebGPU, and the CPU time that it costs the page.

python -m benchmarks.speed.webgpu_calls

It runs on a software GPU. Once the hands are tracked, every dispatch is given no workgroups, so
the network's last answer stands and what is left to time is the overhead.
"""

import statistics

from benchmarks.support import browser_rig as rig

FRAMES, WARM_UP_FRAMES = 120, 120
EMPTY_DISPATCHES = """() => {
    const { prototype } = GPUComputePassEncoder;
    const dispatch = prototype.dispatchWorkgroups;
    prototype.dispatchWorkgroups = function () { dispatch.call(this, 0) };
}"""


def main() -> None:
    print("| Hands | Calls a frame | The page's CPU time, ms |\n|---|---|---|")
    with (
        rig.staged_site() as folder,
        rig.serving(folder, rig.NO_OUTSIDE) as server,
        rig.chromium(*rig.SOFTWARE_GPU) as browser,
    ):
        rig.write_clips(folder, 2)
        for clip, hands in (("one", 1), ("two", 2)):
            with rig.fresh_page(browser, server.url) as page:
                page.evaluate("clip => harness.loadClip(clip, 2)", clip)
                options = {"backend": "webgpu", "maxHands": hands}
                page.evaluate("options => harness.start('handcue', options)", options)
                page.evaluate("harness.play(2)")
                worker = next(each for each in page.workers if "keypoints" in each.evaluate("name"))
                worker.evaluate(EMPTY_DISPATCHES)
                page.evaluate("count => harness.play(count)", WARM_UP_FRAMES)
                rig.wait_until_quiet(browser)
                worker.evaluate(rig.COUNT_GPU_CALLS)
                renderers = rig.browser_processes(browser, "renderer")
                before_ms = rig.cpu_ms(renderers)
                played = page.evaluate("count => harness.play(count)", FRAMES)
                cpu_ms = (rig.cpu_ms(renderers) - before_ms) / FRAMES
                calls = {name: count / FRAMES for name, count in worker.evaluate("calls").items()}
                found = statistics.mean(played["hands"])
                print(f"| {found:g} | {calls} | {cpu_ms:.1f} |", flush=True)


if __name__ == "__main__":
    main()
