"""onnxruntime with only the code that our networks run, and the way back to the rest."""

import os
import re
import shutil

import pytest

from handcue import Recognizer
from handcue.core.detection.networks import KEYPOINTS_FULL
from handcue.site.build import CHECKOUT
from handcue.site.steps import run_node
from tests.browser.runtime.lab import FIXTURES, Lab, assert_same_hands, events
from tests.browser.webkit import open_webkit

WHOLE = re.compile(r"/ort-wasm\.\w+\.wasm")
KEEP_EVERY_OTHER_FUNCTION = """
import { readFileSync, writeFileSync } from "node:fs";
import { importSource } from "./scripts/import-source.mjs";
const { slimmed } = await importSource("workers/slim-runtime/slimming.ts");
const whole = new Uint8Array(readFileSync(process.argv[1]));
writeFileSync(process.argv[2], slimmed(whole, (index) => index % 2));
"""


@pytest.fixture(scope="module")
def too_slim_url(serve, site_dir, photos_dir, tmp_path_factory):
    """A site whose slim binary lacks half of the code that it needs."""
    site = tmp_path_factory.mktemp("too-slim") / "site"
    shutil.copytree(site_dir, site, copy_function=os.link)
    (whole,), (slim, twin) = site.glob("*/ort-wasm.*.wasm"), sorted(site.glob("*/ort-slim.*"))
    library = site / "handcue.js"
    source, listed_bytes = library.read_text(encoding="utf-8"), slim.stat().st_size
    for linked in (slim, twin, library, site / "handcue.js.br"):
        linked.unlink()
    script = ("--input-type=module", "--eval", KEEP_EVERY_OTHER_FUNCTION)
    run_node("node", *script, whole, slim, cwd=CHECKOUT / "web")
    resized = source.replace(f"bytes:{listed_bytes}", f"bytes:{slim.stat().st_size}")
    library.write_text(resized, encoding="utf-8")
    return serve(site)


def assert_recognizes(lab):
    lab.start()
    expected = Recognizer().recognize(FIXTURES / "two-hands.jpg").to_dict()
    assert_same_hands(lab.recognize("two-hands.jpg"), expected, 0.01)
    assert events(lab.film("ThumbUp.jpg", 20)) == [("gesturestart", "ThumbUp", None)]
    assert lab.run("recoveries") == []


@pytest.mark.parametrize(("quality", "first"), [("fast", "streams"), ("accurate", "photos")])
def test_no_network_needs_the_whole_binary(lab, quality, first):
    lab.start(quality=quality, maxHands=2)
    uses = [lab.recognize, lab.film] if first == "photos" else [lab.film, lab.recognize]
    for use in uses:
        for name in ("two-hands.jpg", "empty.jpg"):
            use(name)
    assert lab.downloaded("ort-slim")
    assert lab.downloaded(f"{KEYPOINTS_FULL.name}-wasm")
    assert not any(map(WHOLE.search, lab.requests))
    assert lab.run("recoveries") == []


def test_missing_code_runs_from_the_whole_binary(page, too_slim_url):
    lab = Lab(page, too_slim_url)
    assert_recognizes(lab)
    assert any(map(WHOLE.search, lab.requests))


def test_missing_code_runs_from_the_whole_binary_in_webkit(too_slim_url):
    with open_webkit() as browser:
        assert_recognizes(Lab(browser, too_slim_url))


def test_missing_code_that_cannot_be_downloaded_is_an_error(browser, too_slim_url):
    # Not the `page` fixture, because the error also goes uncaught in onnxruntime's glue.
    with browser.new_context() as context:
        context.route(WHOLE, lambda route: route.fulfill(status=404))
        lab = Lab(context.new_page(), too_slim_url)
        assert "HTTP 404" in lab.failure("start()")["message"]
        lab.wait_for_no_workers()
