import shutil

import pytest

from tests.browser.conftest import TIMEOUT_MS
from tests.browser.runtime.lab import FIXTURES, Lab


@pytest.fixture(scope="session")
def photos_dir(site_dir):
    return shutil.copytree(FIXTURES, site_dir / "photos", dirs_exist_ok=True)


@pytest.fixture
def lab(page, site_url, photos_dir):
    """A blank page with no recognizer yet."""
    return Lab(page, site_url)


@pytest.fixture(scope="module")
def running(browser, site_url, photos_dir):
    """One recognizer for the tests of a module that leave it as they found it."""
    with browser.new_context() as context:
        context.set_default_timeout(TIMEOUT_MS)
        shared = Lab(context.new_page(), site_url)
        shared.start()
        yield shared
