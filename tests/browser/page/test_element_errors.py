"""Each way in which starting can fail or be cut short."""

import pytest
from playwright.sync_api import expect

from tests.browser.page.studio import Studio, shared_studio


def assert_reported(studio, code, words):
    error = studio.next("error", fatal=True)
    assert error["code"] == code and words in error["message"]
    expect(studio.page.get_by_role("status")).to_contain_text(words)
    expect(studio.page.get_by_role("button", name="Try again")).to_be_visible()


def hold_back_the_assets(page):
    """The camera's troubles show while the download is still under way."""
    page.context.route("**/assets/**", lambda route: None)


@pytest.fixture(scope="module")
def loaded(browser, host_url):
    with shared_studio(browser) as studio:
        studio.page.goto(host_url)
        yield studio


@pytest.mark.parametrize(
    ("failure", "code", "words"),
    [
        ("NotAllowedError", "camera-denied", "blocked"),
        ("NotFoundError", "camera-absent", "No camera"),
        ("NotReadableError", "camera-busy", "in use"),
    ],
)
def test_a_camera_failure_has_a_message_an_event_and_a_retry(loaded, failure, code, words):
    loaded.run("studio.failure = arg; studio.log.length = 0", failure)
    assert loaded.run("cue.camera = arg; return cue.start()", failure) is False
    assert_reported(loaded, code, words)
    loaded.run("studio.failure = null")
    loaded.page.get_by_role("button", name="Try again").click()
    loaded.next("gesturestart", name="ThumbUp")


def test_a_missing_video(loaded):
    loaded.run("cue.src = 'nothing.webm'; cue.start()")
    assert_reported(loaded, "media", "nothing.webm")


def test_the_browsers_own_refusal(launch, host_url):
    with launch("--use-fake-device-for-media-stream", "--deny-permission-prompts") as browser:
        page = browser.new_page()
        hold_back_the_assets(page)
        page.goto(host_url)
        page.get_by_role("button", name="Start").click()
        expect(page.get_by_role("status")).to_contain_text("blocked")


def test_an_insecure_origin(page, site_dir, host_url):
    # The test answers for this name itself, so no request is made.
    page.route(
        "http://insecure.test/*",
        lambda route: route.fulfill(path=site_dir / route.request.url.split("/")[-1]),
    )
    hold_back_the_assets(page)
    studio = Studio(page)
    page.goto("http://insecure.test/host.html")
    studio.run("cue.start()")
    assert_reported(studio, "insecure-origin", "https://")


def test_a_missing_asset_releases_the_camera_and_a_retry_works(studio, host_url):
    studio.page.route("**/assets/joint-*", lambda route: route.fulfill(status=404))
    studio.page.goto(host_url)
    studio.run("cue.start()")
    assert_reported(studio, "asset", "joint-")
    studio.until("studio.streams.length === 1 && studio.liveCameras() === 0")
    studio.wait_for_no_workers()
    studio.page.unroute_all()
    studio.page.get_by_role("button", name="Try again").click()
    studio.next("gesturestart", name="ThumbUp")


@pytest.mark.parametrize("ending", ["cue.stop()", "cue.remove()"])
def test_ending_during_the_prompt_stops_the_camera_that_is_granted_later(studio, host_url, ending):
    studio.page.goto(host_url)
    started = studio.run(f"""
        studio.prompt = new Promise((allow) => (window.allow = allow));
        const started = cue.start();
        await studio.until(() => studio.requests.length);
        {ending};
        return started;
    """)
    assert started is False
    studio.run("allow()")
    studio.until("studio.streams.length === 1 && studio.liveCameras() === 0")
    studio.wait_for_no_workers()
    assert not studio.logged("error") and not studio.logged("ready")


def test_the_preview_shows_while_loading_and_stopping_then_releases_all(studio, host_url):
    studio.page.route("**/assets/joint-*", lambda route: None)
    studio.page.goto(host_url)
    with studio.page.expect_worker():
        studio.run("cue.start()")
    studio.until("cue.shadowRoot.querySelector('video').videoWidth")
    expect(studio.page.get_by_role("progressbar")).to_be_visible()
    assert studio.run("cue.stop(); return studio.liveCameras()") == 0
    studio.wait_for_no_workers()
    expect(studio.page.get_by_role("button", name="Start")).to_be_visible()
    assert not studio.logged("error")
