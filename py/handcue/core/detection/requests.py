"""How the core asks a host for work without `async`: it yields requests and receives tensors."""

from collections.abc import Callable, Generator
from typing import NamedTuple, TypeAlias, TypeVar

from handcue.core.detection.crops import Crop
from handcue.core.detection.networks import DetectorNetwork, KeypointNetwork
from handcue.core.pose import Floats

# No network: the answer to a request for it is the input that a network would get.
GLANCE = "glance"


class Request(NamedTuple):
    """Run `network` on `crop`, resampled to `input_px`."""

    network: str
    crop: Crop
    input_px: int
    replicate_border: bool  # outside the frame, repeat its edge; otherwise black


Outcome = TypeVar("Outcome")
# A host answers each batch with one flat output a request. The core copies what it keeps.
Steps: TypeAlias = Generator[list[Request], list[Floats], Outcome]


def drive(steps: Steps[Outcome], answer: Callable[[Request], Floats]) -> Outcome:
    """The whole exchange, for a host that can wait for each answer."""
    try:
        requests = next(steps)
        while True:
            requests = steps.send([answer(request) for request in requests])
    except StopIteration as finished:
        outcome: Outcome = finished.value
        return outcome


def detector_request(network: DetectorNetwork, crop: Crop) -> Request:
    return Request(network.name, crop, network.input_px, False)


def keypoint_request(network: KeypointNetwork, crop: Crop) -> Request:
    return Request(network.name, crop, network.input_px, True)


def whole_frame(width: int, height: int) -> Crop:
    return Crop(width / 2, height / 2, max(width, height))
