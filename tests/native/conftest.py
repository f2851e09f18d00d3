from pathlib import Path

import pytest

from handcue import Recognizer
from handcue.native.images import read_image

FIXTURES = Path(__file__).parent.parent / "fixtures"


@pytest.fixture(scope="package")
def shared_recognizer():
    return Recognizer()


@pytest.fixture
def recognizer(shared_recognizer):
    shared_recognizer.reset()
    return shared_recognizer


@pytest.fixture
def rendered():
    """The pixels of a rendered fixture, by name."""
    return lambda name: read_image(FIXTURES / f"{name}.jpg")
