import os
import uuid
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data_dir():
    """The real photos and videos. CI must have them; elsewhere their tests skip."""
    folder = Path(os.environ.get("HANDCUE_DATA", ""))
    if not (folder / "hagrid-scenes").is_dir():
        reason = "HANDCUE_DATA does not point at the real data (see docs/datasets.md)"
        if os.environ.get("HANDCUE_REQUIRE_DATA"):
            pytest.fail(reason)
        pytest.skip(reason)
    return folder.resolve()


@pytest.fixture(autouse=True)
def edits_file(tmp_path_factory, monkeypatch):
    """No test sees or changes the edits that a developer made in the inspector."""
    path = tmp_path_factory.getbasetemp() / "edits" / uuid.uuid4().hex / "edits.json"
    monkeypatch.setenv("HANDCUE_EDITS", str(path))
    return path


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test is served by an extraction that an earlier version of the code cached."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HANDCUE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
