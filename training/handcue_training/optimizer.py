"""Momentum with orthogonalised updates (the Muon method), in float32.

torch.optim.Muon computes in bfloat16, which most CPUs emulate slowly, and takes no convolutions.
"""

from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
# Muon's published quintic, which drives every singular value towards one.
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def orthogonalized(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalized(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (torch.linalg.norm(matrix) + 1e-12)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = linear * matrix + (cubic * gram + quintic * gram @ gram) @ matrix
    return matrix


class OrthogonalMomentum(torch.optim.Optimizer):
    """The rate is roughly the fraction by which a step changes each filter."""

    def __init__(self, weights: list[Tensor], rate: float) -> None:
        super().__init__(weights, {"lr": rate})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for weight in group["params"]:
            if weight.grad is None:
                continue
            velocity = self.state[weight].setdefault("velocity", torch.zeros_like(weight))
            velocity.lerp_(weight.grad, 1 - MOMENTUM)
            update = orthogonalized(weight.grad.lerp(velocity, MOMENTUM).flatten(1))
            length = torch.linalg.norm(weight)
            update *= group["lr"] * length / (torch.linalg.norm(update) + 1e-12)
            weight.sub_(update.view(weight.shape))
            # Left alone, the length would grow until half precision could not store it.
            weight.mul_(length / torch.linalg.norm(weight))
