"""A running element. The tests share one, and each begins with a thumb up on its camera."""

import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.page.studio import FIXTURES, shared_studio, snippet

PINKY_RULE = "pinky.straight & index.bent & middle.bent"


@pytest.fixture(scope="module")
def running(browser, host_url):
    with shared_studio(browser) as studio:
        studio.requests = []
        studio.page.on("request", lambda request: studio.requests.append(request.url))
        studio.page.goto(host_url)
        studio.requests_before_start = list(studio.requests)
        studio.page.get_by_role("button", name="Start").click()
        studio.next("ready")
        studio.progress = studio.logged("progress")
        yield studio


@pytest.fixture
def studio(running):
    running.run("""
        for (const name of cue.getAttributeNames()) if (name !== "id") cue.removeAttribute(name);
        await studio.film("ThumbUp");
        cue.srcObject = studio.stream();
        cue.srcObject = null;
        await cue.start();
        studio.log.length = 0;
    """)
    running.next("gesturestart", name="ThumbUp")
    return running


def test_nothing_heavy_loads_until_started_and_progress_is_real(running, host_url, site_url):
    assert running.requests_before_start == [host_url, f"{site_url}handcue.js"]
    fractions = [each["fraction"] for each in running.progress]
    assert fractions == sorted(fractions) and len(set(fractions)) > 3 and fractions[-1] == 1
    assert running.progress[-1]["loadedBytes"] > 5e6


def test_draws_the_hand_and_takes_the_documented_styles(studio):
    page = studio.page
    expect(page.locator("[part=label]")).to_have_text("ThumbUp")
    assert page.locator("[part=joints]").get_attribute("d").count("M") == 21
    style = page.add_style_tag(content=snippet("docs/embedding.md", "css"))
    expect(page.locator("[part=joints]")).to_have_css("stroke", "rgb(255, 105, 180)")
    expect(page.locator("[part=label]")).to_be_hidden()
    style.evaluate("style => style.remove()")


def test_pinch_and_pointer_are_in_the_users_view(studio):
    studio.film("OpenPalm", 120)
    studio.next("gesturestart", name="OpenPalm")
    studio.film("pinch", 120)
    start = studio.next("pinchstart")
    assert start["x"] < 0.45  # the picture's right is the user's left
    assert studio.next("pointer", pinching=True)["handId"] == start["handId"]
    studio.film("OpenPalm", 120)
    assert studio.next("pinchend", handId=start["handId"])["reason"] == "released"


def test_options_change_while_running(studio):
    studio.run("cue.setAttribute('only', 'Victory, OpenPalm'); cue.maxHands = 1")
    studio.film("ThumbDown")
    studio.next("hands", gesture="ThumbDown")
    studio.film("Victory")
    studio.next("gesturestart", name="Victory")
    assert not studio.logged("gesturestart")
    studio.run("cue.removeAttribute('max-hands')")
    studio.film("two-hands")
    studio.next("hands", count=2)
    assert not studio.logged("ready")


def test_a_refused_option_is_reported_and_changes_nothing(studio):
    studio.run("cue.maxHands = 99")
    error = studio.next("error", code="option", fatal=False)
    assert "1 to 8" in error["message"]
    studio.film("Victory")
    studio.next("gesturestart", name="Victory")


def test_a_hidden_tab_pauses_and_ends_gestures(studio):
    assert studio.run("studio.setHidden(true); return cue.state") == "paused"
    studio.next("gestureend", name="ThumbUp", reason="stopped")
    assert not studio.run("return cue.stream.getVideoTracks()[0].enabled")
    studio.forget()
    studio.run("await cue.recognizer.reset()")  # returns after any frame that was under way
    assert not studio.logged("hands")
    studio.run("studio.setHidden(false)")
    studio.next("gesturestart", name="ThumbUp")


def test_an_unplugged_camera_is_reported_and_reconnects_by_itself(studio):
    studio.run("studio.unplug()")
    studio.next("error", code="camera-unplugged", fatal=True)
    studio.next("gestureend", name="ThumbUp")
    expect(studio.page.get_by_role("status")).to_contain_text("disconnected")
    expect(studio.page.get_by_role("button", name="Try again")).to_be_visible()
    studio.run("studio.plugIn()")
    studio.next("gesturestart", name="ThumbUp")
    assert studio.run("return studio.liveCameras()") == 1
    assert not studio.logged("error")


def test_a_borrowed_stream_replaces_the_camera_and_is_never_stopped(studio):
    studio.run("window.borrowed = cue.srcObject = studio.stream()")
    studio.next("gestureend", name="ThumbUp", reason="stopped")
    studio.next("gesturestart", name="ThumbUp")
    assert studio.run("return studio.liveCameras()") == 0
    studio.run("studio.setHidden(true)")
    assert studio.run("return borrowed.getTracks()[0].enabled")
    studio.run("studio.setHidden(false); cue.srcObject = null; await cue.start()")
    assert studio.run("return borrowed.active")


def test_a_video_file_loops_or_ends_with_its_gestures(studio, victory_clip):
    studio.run("cue.src = arg; cue.loop = true", victory_clip)
    studio.next("gesturestart", name="Victory")
    studio.run("cue.loop = false")
    studio.next("gestureend", name="Victory", reason="stopped")
    assert studio.run("return cue.state") == "ended"
    expect(studio.page.get_by_role("button", name="Play again")).to_be_visible()


def test_a_photo_is_searched_as_a_still(studio):
    photo = list((FIXTURES / "two-hands.jpg").read_bytes())
    studio.run("cue.srcObject = new Blob([new Uint8Array(arg)], { type: 'image/jpeg' })", photo)
    studio.next("hands", count=2)
    assert set(studio.page.locator("[part=label]").all_inner_texts()) == {"Victory", "OpenPalm"}


def test_without_a_preview_it_takes_no_space_and_still_works(studio):
    studio.run("cue.preview = 'none'")
    studio.film("Victory")
    studio.next("gesturestart", name="Victory")
    assert studio.page.locator("hand-cue").bounding_box()["height"] == 0


def test_moving_it_in_the_document_is_harmless(studio):
    studio.run("document.body.append(document.createElement('hr'), cue)")
    studio.film("Victory")
    studio.next("gesturestart", name="Victory")
    assert not studio.logged("statechange")


def test_slow_frames_are_dropped_and_never_queued(studio):
    most_at_once = studio.run("""
        const { recognizer } = cue;
        const track = recognizer.track.bind(recognizer);
        const video = cue.shadowRoot.querySelector("video");
        let [calls, open, most] = [0, 0, 0];
        recognizer.track = async (...frame) => {
          most = Math.max(most, ++open);
          const result = await track(...frame);
          for (const _ of "abc") await new Promise((done) => video.requestVideoFrameCallback(done));
          open--, calls++;
          return result;
        };
        await studio.until(() => calls >= 3);
        delete recognizer.track;
        return most;
    """)
    assert most_at_once == 1


def test_rules_load_by_url_and_micropip_only_for_a_wheel(studio, site_dir):
    (site_dir / "pinky.py").write_text(f"ByUrl = {PINKY_RULE}\n")
    with zipfile.ZipFile(site_dir / "pinky_rules-1.0-py3-none-any.whl", "w") as wheel:
        source = f"from handcue.core.rule_terms import *\nByWheel = {PINKY_RULE}\n"
        wheel.writestr("pinky_rules.py", source)
        info = "pinky_rules-1.0.dist-info"
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: pinky-rules\nVersion: 1.0")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any")
        wheel.writestr(f"{info}/RECORD", "")

    studio.film("pinky-up")
    studio.run("cue.setAttribute('rules', 'pinky.py')")
    studio.next("gesturestart", name="ByUrl")
    assert not any("micropip" in url for url in studio.requests)
    studio.run("cue.setAttribute('rules', 'pinky_rules-1.0-py3-none-any.whl')")
    studio.next("gesturestart", name="ByWheel")
    assert any("micropip" in url for url in studio.requests)


def test_a_second_element_is_independent_and_removal_releases_it(studio):
    workers = set(studio.page.workers)
    studio.run("""
        const second = Object.assign(document.createElement("hand-cue"), { id: "second" });
        second.addEventListener("handcue-gestureend", ({ detail }) => (window.lastEnd = detail));
        second.autostart = true;
        document.body.append(second);
    """)
    studio.next("gesturestart", name="ThumbUp", element="second")
    own_workers = set(studio.page.workers) - workers
    assert own_workers and studio.run("return studio.liveCameras()") == 2

    studio.run("document.getElementById('second').remove()")
    assert studio.run("return [lastEnd.reason, studio.liveCameras()]") == ["stopped", 1]
    studio.wait_for_no_workers(own_workers)
    studio.film("Victory")
    studio.next("gesturestart", name="Victory", element="first")


def test_a_listener_may_stop_it(studio):
    studio.run("""
        window.borrowed = cue.srcObject = studio.stream();
        await cue.start();
        cue.addEventListener("handcue-gesturestart", () => cue.stop(), { once: true });
        studio.log.length = 0;
    """)
    studio.next("gestureend", name="ThumbUp", reason="stopped")
    studio.wait_for_no_workers()
    assert studio.run("return [cue.state, cue.recognizer, borrowed.active]") == ["idle", None, True]
