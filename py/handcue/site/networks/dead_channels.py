"""Removes the channels whose depthwise filters training has worn down to zero.

Over half of the last blocks of Google's full keypoint network are such channels. Each gives one
constant, which moves into the next layer's bias, so the network's answers stay the same.
"""

from collections import defaultdict

import numpy as np
import onnx
from onnx import numpy_helper

LARGEST_DEAD_WEIGHT = 1e-6
# On other counts of channels, native onnxruntime falls back to convolutions that are far slower.
CHANNEL_MULTIPLE = 4
# They treat each channel by itself, and keep a constant one as it is.
CHANNELWISE = ("GlobalAveragePool", "Flatten")


def without_dead_channels(
    model: onnx.ModelProto, multiple: int = CHANNEL_MULTIPLE
) -> onnx.ModelProto:
    """Expects each depthwise Conv between two ReLU6 Clips, with a plain Conv before them."""
    graph = model.graph
    constants = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    writers = {node.output[0]: node for node in graph.node}
    readers = defaultdict(list)
    for node in graph.node:
        for name in node.input:
            readers[name].append(node)
    for depthwise in graph.node:
        group = next((each for each in depthwise.attribute if each.name == "group"), None)
        if group is None or group.i == 1:
            continue
        filters, bias = (constants[name] for name in depthwise.input[1:])
        live = np.abs(filters).max(axis=(1, 2, 3)) > LARGEST_DEAD_WEIGHT
        live[np.flatnonzero(~live)[: -int(live.sum()) % multiple]] = True
        expansion = writers[writers[depthwise.input[0]].input[0]]
        for name in (*expansion.input[1:], *depthwise.input[1:]):
            constants[name] = constants[name][live]
        group.i = int(live.sum())
        (last,) = readers[depthwise.output[0]]
        while readers[last.output[0]][0].op_type in CHANNELWISE:
            (last,) = readers[last.output[0]]
        for layer in readers[last.output[0]]:
            _, weights_name, bias_name = layer.input
            weights = constants[weights_name]
            from_dead = weights.reshape(len(weights), -1)[:, ~live] @ bias[~live].clip(0, 6)
            constants[bias_name] = constants[bias_name] + from_dead
            constants[weights_name] = weights[:, live]
    for each in graph.initializer:
        each.CopyFrom(numpy_helper.from_array(constants[each.name], each.name))
    return model
