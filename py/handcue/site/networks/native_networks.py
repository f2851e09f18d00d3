"""Gives a network its depthwise convolutions back, for native onnxruntime and for WebGPU.

Our own networks are exported with those layers as matrix products, which only WASM runs faster.
"""

from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from handcue.site.networks.constant_folding import folded


class _Depthwise(NamedTuple):
    source: str
    # (channels, side, side): what each input cell adds to the output's middle cell
    response: NDArray[np.float32]
    output_side: int


def for_native(model: onnx.ModelProto) -> onnx.ModelProto | None:
    """None if the network has no such layer. The other weights stay in 8 bits."""
    constants = {each.name: numpy_helper.to_array(each) for each in folded(model).graph.initializer}
    graph = model.graph
    makers = {node.output[0]: node for node in graph.node}
    layers = [(node, layer) for node in graph.node if (layer := _layer(node, makers, constants))]
    for add, (source, response, output_side) in layers:
        stride = -(-response.shape[1] // output_side)
        first, *_, last = np.flatnonzero(response.any(axis=(0, 1))).tolist()
        name = add.output[0]
        weights = {
            f"{name}-filters": response[:, None, first : last + 1, first : last + 1],
            f"{name}-bias": constants[add.input[1]].ravel(),
        }
        graph.initializer.extend(map(numpy_helper.from_array, weights.values(), weights))
        shape: dict[str, Any] = {
            "kernel_shape": [last + 1 - first] * 2,
            "strides": [stride] * 2,
            "pads": [output_side // 2 * stride - first] * 4,
        }
        add.CopyFrom(
            helper.make_node("Conv", [source, *weights], [name], group=len(response), **shape)
        )
    return _without_unused(model) if layers else None


def _layer(
    add: onnx.NodeProto, makers: dict[str, onnx.NodeProto], constants: dict[str, Any]
) -> _Depthwise | None:
    """The layer whose bias this node adds, if it is one of the exporter's two matrix forms."""

    def behind(node: onnx.NodeProto | None, slot: int, kind: str) -> onnx.NodeProto | None:
        maker = makers.get(node.input[slot]) if node else None
        return maker if maker and maker.op_type == kind else None

    if add.op_type != "Add" or np.ndim(constants.get(add.input[1], 0)) != 3:
        return None
    maps = behind(add, 0, "Reshape")
    product = behind(maps, 0, "MatMul")
    if not (maps and product):
        return None
    _, channels, output_side, _ = constants[maps.input[1]].tolist()
    middle = output_side // 2
    if product.input[1] in constants:
        matrices = constants[product.input[1]]
        side = round(matrices.shape[1] ** 0.5)
        response = matrices[:, :, middle * output_side + middle].reshape(channels, side, side)
    elif across := behind(behind(product, 1, "Reshape"), 0, "MatMul"):
        columns, rows = constants[product.input[0]], constants[across.input[1]]
        side = rows.shape[1]
        down = columns[:, middle].reshape(channels, side, -1)
        response = down @ rows[:, :, middle::output_side].transpose(0, 2, 1)
        product = across
    else:
        return None
    return _Depthwise(makers[product.input[0]].input[0], response, output_side)


def _without_unused(model: onnx.ModelProto) -> onnx.ModelProto:
    graph = model.graph
    needed = {output.name for output in graph.output}
    for node in reversed(list(graph.node)):
        if needed.isdisjoint(node.output):
            graph.node.remove(node)
        else:
            needed.update(node.input)
    for unused in [each for each in graph.initializer if each.name not in needed]:
        graph.initializer.remove(unused)
    return model
