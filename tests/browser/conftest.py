"""Real Chromium, and the built site on a loopback server."""

import shutil
import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from handcue.site.build import copy_site
from handcue.site.server import SiteServer

TIMEOUT_MS = 120_000
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


@pytest.fixture(scope="session")
def site_dir(tmp_path_factory):
    """A private copy of the site, so tests may add files to it."""
    folder = tmp_path_factory.mktemp("site") / "site"
    copy_site(folder)
    (folder / "blank.html").write_text('<!doctype html><link rel="icon" href="data:,">')
    return folder


@pytest.fixture(scope="session")
def serve():
    """`serve(folder, headers={})` starts another origin, and gives its URL with a final slash."""
    with ExitStack() as servers:

        def start(folder, headers=None):
            server = servers.enter_context(SiteServer(folder, port=0, headers=headers or {}))
            threading.Thread(target=server.serve_forever, daemon=True).start()
            servers.callback(server.shutdown)
            return server.url

        yield start


@pytest.fixture(scope="session")
def site_url(serve, site_dir):
    return serve(site_dir)


@pytest.fixture(scope="package")
def launch():
    """`with launch(*flags) as browser` starts a Chromium that can reach only loopback."""
    with sync_playwright() as playwright:
        # Without one on the PATH, Playwright takes the one that it installed itself.
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        yield lambda *flags: playwright.chromium.launch(
            executable_path=path, channel="chromium", args=[LOOPBACK_ONLY, *flags]
        )


@pytest.fixture(scope="package")
def browser(launch):
    with launch() as shared:
        yield shared


@pytest.fixture
def page(browser):
    """A page in a fresh context. An uncaught error in it fails the test."""
    with browser.new_context() as context:
        context.set_default_timeout(TIMEOUT_MS)
        errors = []
        context.on("weberror", lambda event: errors.append(event.error))
        yield context.new_page()
    assert not errors
