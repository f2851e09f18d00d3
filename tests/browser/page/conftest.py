import pytest

from tests.browser.page.studio import ICON, Studio


@pytest.fixture
def studio(page):
    return Studio(page)


@pytest.fixture(scope="session")
def host_url(site_dir, site_url):
    """A page that has loaded handcue.js, and holds one element that has not been started."""
    markup = '<script type="module" src="handcue.js"></script><hand-cue id="first"></hand-cue>'
    (site_dir / "host.html").write_text(f"<!doctype html>{ICON}{markup}")
    return f"{site_url}host.html"
