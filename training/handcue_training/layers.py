"""Convolutional building blocks that the joint network and the detector share."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class ConvNorm(nn.Module):
    """A convolution, batch normalisation and, unless `linear`, ReLU6.

    Depthwise filters with a `rank` are held to it, so that they export as two matrix products.
    """

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int = 1,
        stride: int = 1,
        *,
        depthwise: bool = False,
        linear: bool = False,
        rank: int = 0,
    ) -> None:
        super().__init__()
        groups = inputs if depthwise else 1
        padding = (kernel - stride + 1) // 2 if kernel % 2 == 0 else kernel // 2
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, padding, groups=groups, bias=False)
        self.norm = nn.BatchNorm2d(outputs)
        self.linear, self.rank = linear, rank

    def forward(self, features: Tensor) -> Tensor:
        features = self.norm(self.conv(features))
        return features if self.linear else nn.functional.relu6(features, inplace=True)

    @torch.no_grad()
    def limit_rank(self, strength: float = 1.0) -> None:
        """Removes this part of what the filters hold beyond their rank."""
        left, values, right = torch.linalg.svd(self.conv.weight)
        values[..., self.rank :] *= 1 - strength
        self.conv.weight.copy_(left * values[..., None, :] @ right)

    def folded(self) -> tuple[Tensor, Tensor]:
        """The weight and bias of one convolution that includes the normalisation."""
        norm = self.norm
        assert norm.running_mean is not None and norm.running_var is not None
        scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
        return self.conv.weight * scale.view(-1, 1, 1, 1), norm.bias - norm.running_mean * scale


class BlockShape(NamedTuple):
    hidden: int
    outputs: int
    kernel: int = 3
    stride: int = 1
    rank: int = 0


class InvertedResidual(nn.Module):
    """Expand, filter each channel, project; the input is added back where shapes allow."""

    def __init__(self, inputs: int, shape: BlockShape) -> None:
        super().__init__()
        hidden, outputs, kernel, stride, rank = shape
        self.layers = nn.Sequential(
            *([ConvNorm(inputs, hidden)] if hidden != inputs else []),
            ConvNorm(hidden, hidden, kernel, stride, depthwise=True, rank=rank),
            ConvNorm(hidden, outputs, linear=True),
        )
        self.is_residual = stride == 1 and inputs == outputs

    def forward(self, features: Tensor) -> Tensor:
        output: Tensor = self.layers(features)
        return output + features if self.is_residual else output


def plain_stem(layers: tuple[tuple[int, int, int], ...]) -> nn.Sequential:
    """From outputs, kernel and stride. A 1x1 layer is a projection, like the end of a block."""
    widths = [3, *(outputs for outputs, _, _ in layers)]
    return nn.Sequential(
        *(
            ConvNorm(inputs, outputs, kernel, stride, linear=kernel == 1)
            for inputs, (outputs, kernel, stride) in zip(widths, layers, strict=False)
        )
    )


def doubled(maps: Tensor) -> Tensor:
    return nn.functional.interpolate(maps, scale_factor=2, mode="bilinear")


def level_blocks(shapes: tuple[BlockShape, ...]) -> list[int]:
    """The last block at each stride, finest first."""
    return [index for index, shape in enumerate(shapes[1:]) if shape.stride > 1] + [len(shapes) - 1]


def conv_norms(module: nn.Module) -> list[ConvNorm]:
    return [layer for layer in module.modules() if isinstance(layer, ConvNorm)]


def inverted_residuals(inputs: int, shapes: list[BlockShape]) -> list[InvertedResidual]:
    widths = [inputs, *(shape.outputs for shape in shapes)]
    return [InvertedResidual(width, shape) for width, shape in zip(widths, shapes, strict=False)]
