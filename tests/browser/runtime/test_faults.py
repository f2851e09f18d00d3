"""Closing, aborting, missing files, dead workers, and rules that misbehave."""

import pytest

from tests.browser.runtime.lab import events, gestures

PINKY = "Pinky = pinky.straight & index.bent"
MEASURED = """
@measure
def trouble(hand):
    {}

Trouble = trouble > 0
"""


def test_progress_rises_to_one(lab):
    seen = lab.run("""async () => {
        const seen = [];
        await start({ onProgress: progress => seen.push(progress) });
        return seen;
    }""")
    fractions = [progress["fraction"] for progress in seen]
    assert len(fractions) > 5
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_abort_during_start_up_leaves_no_worker(lab):
    error = lab.run("""() => {
        const controller = new AbortController();
        const onProgress = ({ fraction }) => fraction > 0.7 && controller.abort();
        return failure(start({ signal: controller.signal, onProgress }));
    }""")
    assert error["name"] == "AbortError"
    lab.wait_for_no_workers()


def test_close_in_mid_call(lab):
    lab.start()
    lab.film("ThumbUp.jpg")
    ends, errors = lab.run("""async () => {
        const frame = await bitmap("ThumbUp.jpg");
        const calls = [recognizer.recognize(frame), step(frame), recognizer.reset()].map(failure);
        await new Promise(resolve => setTimeout(resolve));
        return [recognizer.close(), await Promise.all([...calls, failure(step(frame))])];
    }""")
    assert events([{"events": ends}]) == [("gestureend", "ThumbUp", "stopped")]
    assert [error["code"] for error in errors] == ["closed"] * 4
    assert lab.run("recognizer.close()") == []
    lab.wait_for_no_workers()


@pytest.mark.parametrize(
    "stem", ["snapshot", "numpy_multiarray_umath", "python-worker", "ort-wasm", "ort-slim"]
)
def test_a_missing_asset_is_named(lab, stem):
    lab.page.context.route(f"**/assets/{stem}.*", lambda route: route.fulfill(status=404))
    error = lab.failure("start()")
    assert error["code"] == "asset"
    assert stem in error["message"]
    lab.wait_for_no_workers()


def test_dead_workers_are_replaced_with_their_settings(lab):
    lab.start(rules=[{"source": PINKY}])
    assert events(lab.film("pinky-up.jpg")) == [("gesturestart", "Pinky", None)]
    deaths = {
        "python": "close()",
        "keypoints": "throw new Error('out of memory')",
        "detector": "dispatchEvent(new MessageEvent('messageerror'))",
    }
    for role, death in deaths.items():
        lab.worker(role).evaluate(f"() => {{ setTimeout(() => {{ {death} }}, 50) }}")
        recovery = lab.recovery()
        assert recovery["code"] == "runtime"
        assert role in recovery["message"]
        restarted = [("gestureend", "Pinky", "lost"), ("gesturestart", "Pinky", None)]
        assert events(lab.film("pinky-up.jpg")) == restarted


def test_rules_get_the_rest_of_python_and_numpy_on_demand(lab):
    lab.start(rules=[{"source": PINKY}])
    assert not any(map(lab.downloaded, ["stdlib-whole", "numpy-rest", "micropip"]))
    source = f"""
import statistics, email.utils, numpy, random
assert random.random() != random.Random(0).random(), "the snapshot's own seed"
assert statistics.mean([1, 3]) == 2 and "é".encode("cp1252") == b"\\xe9"
assert numpy.fft.fft([1, 1])[0] == 2 and numpy.random.default_rng(0).random() < 1
assert numpy.median([1.0, 2.0, 9.0]) == 2 and numpy.linalg.det(numpy.eye(2)) == 1
{PINKY}
"""
    lab.run("source => recognizer.configure({ rules: [{ source }] })", source)
    assert gestures(lab.recognize("pinky-up.jpg")) == ["Pinky"]
    assert not lab.downloaded("micropip")


def test_a_rule_that_fails_on_a_frame_is_switched_off(lab):
    lab.start(rules=[{"source": MEASURED.format("return 1 / 0")}])
    assert gestures(lab.recognize("ThumbUp.jpg")) == ["ThumbUp"]
    recovery = lab.recovery()
    assert (recovery["code"], recovery["line"]) == ("rule", 4)
    error = lab.failure("recognizer.configure({ rules: [{ source: given }] })", "\nMine = (")
    assert (error["code"], error["line"]) == ("rule", 2)


def test_a_rule_that_hangs_inside_c_is_stopped(lab):
    lab.start(rules=[{"source": MEASURED.format("return sum(range(10**15))")}])
    results = lab.film("ThumbUp.jpg", 2)
    assert results[0]["dropped"]
    assert gestures(results[1]) == ["ThumbUp"]
    assert "endless" in lab.recovery()["message"]
    assert "Trouble" not in lab.run("recognizer.gestures")


# A frame leaves a thread's count when it is closed or sent on.
COUNT_FRAMES = """{
    const frames = new Set();
    const note = frame => (frame instanceof VideoFrame && frames.add(frame), frame);
    const open = () => [...frames].filter(frame => frame.codedWidth).length;
    self.frameCounts = () => ({ seen: frames.size, open: open() });
    self.VideoFrame = new Proxy(VideoFrame, { construct: (type, args) => note(new type(...args)) });
    const { get } = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "data");
    Object.defineProperty(MessageEvent.prototype, "data", { get() {
        const data = get.call(this);
        for (const holder of [data?.args?.[0], data?.value]) note(holder?.frame);
        return data;
    } });
}"""


def test_no_video_frame_is_left_open(lab):
    lab.run(f"() => {COUNT_FRAMES}")
    lab.patch_worker("python", COUNT_FRAMES)
    lab.start()
    lab.film("ThumbUp.jpg", 30)
    lab.run("bitmap('Victory.jpg').then(frame => Promise.all([1, 2, 3].map(() => step(frame))))")
    # With the stream forgotten, this frame waits for the detector, and so for any earlier search.
    lab.run("recognizer.reset()")
    lab.film("ThumbUp.jpg", 1)
    for thread in (lab.page, lab.worker("python")):
        counts = thread.evaluate("frameCounts()")
        assert counts["seen"] > 0
        assert counts["open"] == 0

    lab.worker("python").evaluate("""() => {
        OffscreenCanvasRenderingContext2D.prototype.getImageData = () => { throw new Error("no"); };
        const send = self.postMessage;
        self.postMessage = function (reply, ...rest) {
            if (reply.error) reply.error[1] = `${frameCounts().open} open`;
            send.call(this, reply, ...rest);
        };
    }""")
    assert lab.film("ThumbUp.jpg", 1)[0]["dropped"]
    assert lab.recovery()["message"] == "0 open"
    assert lab.run("frameCounts().open") == 0
