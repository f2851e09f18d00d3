"""The real networks on each backend. A software GPU shows that they are right, not fast."""

import shutil
import time
from contextlib import contextmanager

import pytest

from benchmarks.support.browser_rig import COUNT_GPU_CALLS, SOFTWARE_GPU
from handcue import Recognizer
from handcue.core.detection.networks import KEYPOINTS_FULL, NETWORKS
from tests.browser.conftest import TIMEOUT_MS
from tests.browser.page.studio import documented_csp
from tests.browser.runtime.lab import Lab, assert_same_hands, events, gestures

LOSE_THE_GPU = {
    "webgpu": """() => {
        GPUDevice.prototype.createCommandEncoder = function () {
            this.destroy();
            throw new Error("lost");
        };
    }""",
    "webgl": """() => {
        WebGL2RenderingContext.prototype.drawArrays = function () {
            this.getExtension("WEBGL_lose_context")?.loseContext();
        };
    }""",
}
POSE_AS_HARDWARE = "() => { navigator.gpu.requestAdapter = async () => ({ info: {} }) }"
# The answer to a timing is the only finite number that a network worker sends.
QUICK_PASSES = """{
    const send = self.postMessage;
    self.postMessage = (reply, ...rest) =>
        send(Number.isFinite(reply.value) ? { ...reply, value: 0.01 } : reply, ...rest);
}"""
REMEMBERED = "localStorage['handcue-backend-fast']?.split('\\n')[0]"


@pytest.fixture(scope="module")
def gpu_browser(launch):
    with launch(*SOFTWARE_GPU) as browser:
        yield browser


@pytest.fixture(scope="module")
def open_lab(gpu_browser, serve, site_dir, site_url, photos_dir):
    """A page under the documented CSP that takes handcue from another origin."""
    page_url = serve(site_dir, {"Content-Security-Policy": documented_csp(site_url.rstrip("/"))})

    @contextmanager
    def opened():
        with gpu_browser.new_context() as context:
            context.set_default_timeout(TIMEOUT_MS)
            yield Lab(context.new_page(), page_url, f"{site_url}handcue.js")

    return opened


@pytest.fixture(scope="module")
def on_wasm(open_lab):
    with open_lab() as lab:
        assert lab.run("async () => Boolean(await navigator.gpu.requestAdapter())")
        backend = lab.start(maxHands=1)
        requests = list(lab.requests)
        return backend, lab.film("Victory.jpg", 2), requests


def test_auto_never_takes_a_software_gpu_and_fetches_only_what_it_uses(on_wasm):
    backend, results, requests = on_wasm
    assert backend == "wasm"
    assert gestures(results[-1]) == ["Victory"]
    assert not [url for url in requests if url.endswith(".onnx")]
    stems = {url.rsplit("/", 1)[1].split("-wasm.")[0] for url in requests if url.endswith(".bin")}
    stems = {stem for stem in stems if not stem.startswith("snapshot")}
    assert stems == {NETWORKS["fast"].keypoints.name, NETWORKS["fast"].detector.name}
    assert not [url for url in requests if "webg" in url.rsplit("/", 1)[1]]


def assert_recovery_from_a_lost_gpu(lab, backend, worker):
    worker.evaluate(LOSE_THE_GPU[backend])
    assert lab.film("ThumbUp.jpg", 1)[0]["dropped"]
    assert lab.recovery()["backend"] == "wasm"
    assert gestures(lab.film("Victory.jpg", 1)[0]) == ["Victory"]


def test_webgl_agrees_with_wasm_and_recovers_from_its_loss(open_lab, on_wasm):
    with open_lab() as lab:
        lab.page.context.route("**/keypoints-full*", lambda route: route.abort())
        assert lab.start(backend="webgl", maxHands=1) == "webgl"
        assert_same_hands(lab.film("Victory.jpg", 2)[1], on_wasm[1][1], 0.005)
        assert_recovery_from_a_lost_gpu(lab, "webgl", lab.worker("keypoints"))


def test_webgpu_by_name_agrees_with_python(open_lab, photos_dir):
    with open_lab() as lab:
        assert lab.start(backend="webgpu", maxHands=1) == "webgpu"
        photo = Recognizer(max_hands=1).recognize(photos_dir / "Victory.jpg")
        assert_same_hands(lab.recognize("Victory.jpg"), photo.to_dict(), 0.01)


def film_until(lab, condition, name="Victory.jpg"):
    results, deadline_s = [], time.monotonic() + 300
    while not lab.run(condition):
        assert time.monotonic() < deadline_s
        results += lab.film(name, 1)
        lab.page.wait_for_timeout(500)
    return results


def test_auto_moves_to_a_faster_gpu_with_no_event_and_runs_all_hands_in_one_go(
    open_lab, photos_dir
):
    with open_lab() as lab:
        lab.run(POSE_AS_HARDWARE)
        lab.patch_worker("webgpu", QUICK_PASSES)
        assert lab.start(smoothing=False) == "wasm"
        assert not lab.downloaded("ort-webgpu")
        assert len(events(lab.film("two-hands.jpg", 10))) == 2
        results = film_until(lab, "recognizer.backend == 'webgpu'", "two-hands.jpg")
        lab.worker("gpu").evaluate(COUNT_GPU_CALLS)
        results += lab.film("two-hands.jpg", 1, sample=True)
        calls = lab.worker("gpu").evaluate("calls")
        assert 40 < calls.pop("dispatches") <= 70
        assert calls == {"submits": 1, "readbacks": 1, "frameCopies": 0}
        assert events(results) == []
        assert all({hand["id"] for hand in result["hands"]} == {1, 2} for result in results)
        assert {hand["sample"]["network"] for hand in results[-1]["hands"]} == {KEYPOINTS_FULL.name}
        in_python = Recognizer(quality="accurate").recognize(photos_dir / "two-hands.jpg")
        assert_same_hands(results[-1], in_python.to_dict(), 0.015)
        assert lab.run(REMEMBERED) == "webgpu"
        assert_recovery_from_a_lost_gpu(lab, "webgpu", lab.worker("gpu"))


def test_auto_stays_off_a_slower_gpu_and_remembers_it(open_lab):
    with open_lab() as lab:
        lab.run(POSE_AS_HARDWARE)
        lab.start(maxHands=1)
        film_until(lab, REMEMBERED)
        assert (lab.run(REMEMBERED), lab.run("recognizer.backend")) == ("wasm", "wasm")
        assert lab.downloaded("ort-webgpu")

        lab.run("recognizer.close()")
        lab.requests.clear()
        lab.start(maxHands=1)
        while not lab.downloaded(f"{KEYPOINTS_FULL.name}-wasm"):
            lab.film("Victory.jpg", 1)
        lab.page.wait_for_timeout(3000)
        assert not [url for url in lab.requests if "webgpu" in url]


def test_a_gpu_that_computes_nonsense_is_refused(open_lab):
    with open_lab() as lab:
        lab.patch_worker("webgpu", "GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {};")
        error = lab.failure("start({ backend: 'webgpu' })")
        assert error["code"] == "unsupported"
        assert "wrong answers" in error["message"]


def test_an_isolated_page_under_a_sub_path_uses_threads(
    page, serve, site_dir, photos_dir, tmp_path
):
    shutil.copytree(site_dir, tmp_path / "a b" / "c", ignore=shutil.ignore_patterns("*webgpu*"))
    isolation = {
        "Cross-Origin-Opener-Policy": "same-origin",
        "Cross-Origin-Embedder-Policy": "require-corp",
    }
    lab = Lab(page, f"{serve(tmp_path, isolation)}a%20b/c/")
    lab.start()
    assert gestures(lab.film("Victory.jpg", 1)[0]) == ["Victory"]
    assert any("/ort-wasm." in worker.url for worker in page.workers)


def test_quality_changes_while_running(lab):
    lab.start()
    lab.run("recognizer.configure({ quality: 'accurate' })")
    hand = lab.film("Victory.jpg", 1, sample=True)[0]["hands"][0]
    assert hand["sample"]["network"] == NETWORKS["accurate"].keypoints.name
