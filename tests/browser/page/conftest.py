import json

import av
import pytest
from PIL import Image

from tests.browser.page.node import run
from tests.browser.page.studio import FIXTURES, ICON, ROOT, Studio, snippet


@pytest.fixture
def studio(page):
    return Studio(page)


@pytest.fixture(scope="session")
def host_url(site_dir, site_url):
    """A page that has loaded handcue.js, and holds one element that has not been started."""
    markup = '<script type="module" src="handcue.js"></script><hand-cue id="first"></hand-cue>'
    (site_dir / "host.html").write_text(f"<!doctype html>{ICON}{markup}")
    return f"{site_url}host.html"


@pytest.fixture(scope="session")
def victory_clip(site_dir):
    """The name of a one-second video in the site."""
    with av.open(site_dir / "victory.webm", "w") as video:
        stream = video.add_stream("libvpx", rate=10)
        for _ in range(10):
            video.mux(stream.encode(av.VideoFrame.from_image(Image.open(FIXTURES / "Victory.jpg"))))
        video.mux(stream.encode())
    return "victory.webm"


@pytest.fixture(scope="module")
def app(tmp_path_factory, site_dir):
    """A project that has installed the packed package, and copied its assets as documented."""
    folder = tmp_path_factory.mktemp("app")
    (folder / "package.json").write_text(json.dumps({"private": True, "type": "module"}))
    run("npm", "pack", "--pack-destination", folder, cwd=ROOT / "web")
    for command in snippet("docs/embedding.md", "sh", "## With a bundler").splitlines():
        tool, *arguments = command.replace("path/to/", "./").split()
        run(tool, "--offline", *arguments, cwd=folder)
    return folder
