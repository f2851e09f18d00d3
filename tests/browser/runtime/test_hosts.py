"""Hosts that compress nothing, cache their failures, fall silent or cannot be reached."""

import pytest

from tests.browser.runtime.lab import Lab, gestures
from tests.browser.runtime.static_host import static_host

IMMUTABLE = {"Cache-Control": "max-age=31536000, immutable"}
# The stall limit is counted in ticks of a timer, which this lets a test give.
MANUAL_TICKS = """() => {
    const timers = new Set();
    window.setInterval = tick => (timers.add(tick), tick);
    window.clearInterval = tick => timers.delete(tick);
    window.waitOut = async promise => {
        const outcome = failure(promise);
        for (;;) {
            const settled = await Promise.race([outcome, new Promise(go => setTimeout(go, 20))]);
            if (settled !== undefined) return settled;
            if (window.isHung && timers.size === 1) for (const tick of timers) tick();
        }
    };
}"""


def test_a_host_that_compresses_nothing_sends_at_most_14_mb(page, site_dir, photos_dir):
    with static_host(site_dir) as host:
        lab = Lab(page, host.url)
        fractions = lab.run("""async () => {
            const seen = [];
            await start({ onProgress: ({ fraction }) => seen.push(fraction) });
            return seen;
        }""")
        # A photo takes all that a first frame does, and one more network.
        assert gestures(lab.recognize("Victory.jpg")) == ["Victory"]
        assert sum(size for _, size in host.log) <= 14e6
        assert fractions == sorted(fractions)
        assert fractions[-2] > 0.85


def test_a_brotli_host_leaves_the_decoding_to_the_browser(running):
    assert running.downloaded("snapshot")
    assert not [url for url in running.requests if url.endswith(".br") or "brotli" in url]


def test_a_second_recognizer_takes_the_compiled_code_of_the_first(lab):
    lab.start()
    assert lab.downloaded("pyodide")
    lab.run("recognizer.close()")
    lab.requests.clear()
    lab.start()
    assert gestures(lab.film("Victory.jpg", 1)[0]) == ["Victory"]
    assert not [url for url in lab.requests if url.endswith(".wasm")]


def test_a_host_that_labels_twins_as_encoded_or_lacks_some(page, site_dir, photos_dir):
    def labelled(path):
        return {"Content-Encoding": "br"} if path.endswith(".wasm.br") else {}

    with static_host(site_dir, labelled) as host:
        host.missing = [".bin.br"]
        lab = Lab(page, host.url)
        lab.start()
        assert gestures(lab.film("Victory.jpg", 1)[0]) == ["Victory"]
        assert [path.rsplit(".")[-1] for path in host.sent("pyodide")] == ["br"]
        assert [path.rsplit(".")[-1] for path in host.sent("snapshot")] == ["bin"]


def test_a_404_that_was_cached_as_immutable_does_not_outlast_its_cause(page, site_dir, photos_dir):
    with static_host(site_dir, lambda path: IMMUTABLE if "/assets/" in path else {}) as host:
        lab = Lab(page, host.url)
        stems = ("python-worker", "wasm-worker", "ort-wasm", "ort-slim", "foreground", "snapshot")
        host.missing = [f"/{stem}." for stem in stems]
        # The file that an attempt names is restored, so the next one meets its cached 404.
        while host.missing:
            error = lab.failure("start()")
            assert error["code"] == "asset"
            (named,) = [name for name in host.missing if name in error["message"]]
            host.missing.remove(named)
        host.missing = ["/stdlib-whole."]
        lab.start()
        importing = "recognizer.configure({ rules: [{ source: given }] })"
        source = "import statistics\nPinky = pinky.straight & index.bent"
        assert "HTTP 404" in lab.failure(importing, source)["message"]
        host.missing = []
        assert lab.failure(importing, source) is None
        assert gestures(lab.film("pinky-up.jpg", 1)[0]) == ["Pinky"]


@pytest.mark.parametrize(
    ("stem", "code"), [("snapshot", "asset"), ("python-worker", "asset"), ("mine", "pack")]
)
def test_a_download_that_hangs_is_given_up_and_can_be_tried_again(lab, stem, code):
    lab.run(MANUAL_TICKS)
    lab.page.context.route(f"**/{stem}.*", lambda route: lab.run("window.isHung = true"))
    options = {"gestures": "mine.handcue"} if code == "pack" else {}
    error = lab.run("options => waitOut(start(options))", options)
    assert error["code"] == code
    assert f"{stem}." in error["message"]
    assert "nothing arrived for 30 seconds" in error["message"]
    lab.wait_for_no_workers()
    if stem == "snapshot":
        lab.page.context.unroute_all(behavior="ignoreErrors")
        assert lab.start() == "wasm"


def test_an_offline_visitor_is_told_so(lab):
    lab.page.context.set_offline(True)
    error = lab.failure("start()")
    assert error["code"] == "asset"
    assert error["message"].startswith("You are offline")
