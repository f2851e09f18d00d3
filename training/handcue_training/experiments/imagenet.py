"""Backbones with ImageNet weights, which come from the model hub when first needed."""

import safetensors.torch
from huggingface_hub import hf_hub_download
from torch import Tensor, nn

from handcue_training.joint.network import JointNetwork
from handcue_training.layers import ConvNorm, conv_norms

MOBILENET_V2, RESNET_18 = "timm/mobilenetv2_100.ra_in1k", "timm/resnet18.a1_in1k"


def _load(layers: list[ConvNorm], names: list[tuple[str, str]], weights: dict[str, Tensor]) -> None:
    """`names` are the hub file's, of each layer's convolution and normalisation."""
    for layer, (conv, norm) in zip(layers, names, strict=True):
        layer.conv.load_state_dict({"weight": weights[f"{conv}.weight"]})
        layer.norm.load_state_dict(
            {key: weights[f"{norm}.{key}"] for key in layer.norm.state_dict()}
        )


def _download(repository: str) -> dict[str, Tensor]:
    return safetensors.torch.load_file(hf_hub_download(repository, "model.safetensors"))


def load_mobilenet(network: JointNetwork) -> None:
    weights = _download(MOBILENET_V2)
    names = [("conv_stem", "bn1")]
    for block in sorted({".".join(key.split(".")[:3]) for key in weights if "blocks" in key}):
        expands = f"{block}.conv_pwl.weight" in weights
        convs = ("pw", "dw", "pwl") if expands else ("dw", "pw")
        names += [(f"{block}.conv_{conv}", f"{block}.bn{n}") for n, conv in enumerate(convs, 1)]
    _load(conv_norms(network), [*names, ("conv_head", "bn2")], weights)


class _Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.first = ConvNorm(inputs, outputs, 3, stride, linear=True)
        self.second = ConvNorm(outputs, outputs, 3, linear=True)
        self.skip = (
            ConvNorm(inputs, outputs, 1, stride, linear=True) if stride > 1 else nn.Identity()
        )

    def forward(self, maps: Tensor) -> Tensor:
        return nn.functional.relu(self.second(self.first(maps).relu()) + self.skip(maps))


def resnet_18(classes: int) -> nn.Sequential:
    layers: list[nn.Module] = [ConvNorm(3, 64, 7, 2, linear=True), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]
    names = [("conv1", "bn1")]
    for stage, width in enumerate((64, 128, 256, 512), 1):
        for repeat, inputs in enumerate((max(64, width // 2), width)):
            block = f"layer{stage}.{repeat}"
            layers.append(_Residual(inputs, width))
            names += [(f"{block}.conv{n}", f"{block}.bn{n}") for n in (1, 2)]
            if inputs != width:
                names.append((f"{block}.downsample.0", f"{block}.downsample.1"))
    network = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, classes))
    _load(conv_norms(network), names, _download(RESNET_18))
    return network
