"""A real person's thumb up, through Chromium's own camera stack."""

import av
from playwright.sync_api import expect

from tests.browser.conftest import TIMEOUT_MS


def write_y4m(source, target):
    with av.open(source) as video, av.open(target, "w") as output:
        stream = output.add_stream("rawvideo", rate=30)
        first = video.streams.video[0]
        width = 640
        height = width * first.codec_context.height // first.codec_context.width // 2 * 2
        stream.codec_context.width, stream.codec_context.height = width, height
        for frame in video.decode(first):
            frame = frame.reformat(width, height, "yuv420p")
            frame.pts = None
            output.mux(stream.encode(frame))


def test_the_live_page_sees_a_thumb_up_and_no_request_leaves(launch, site_url, data_dir, tmp_path):
    clip = tmp_path / "camera.y4m"
    write_y4m(data_dir / "video" / "gesture_recognizer_test_video.mp4", clip)
    flags = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={clip}"]
    with launch(*flags) as browser:
        context, requests = browser.new_context(permissions=["camera"]), []
        context.on("request", lambda request: requests.append(request.url))
        page = context.new_page()
        page.goto(site_url)
        # Only a gesturestart from the visitor's own camera marks a picture as found.
        expect(page.get_by_title("ThumbUp")).to_contain_class("found", timeout=TIMEOUT_MS)
        expect(page.get_by_role("button", name="Stop camera")).to_be_visible()
    assert all(url.startswith((site_url, f"blob:{site_url}")) for url in requests)
