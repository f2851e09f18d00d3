"""Networks for onnxruntime-web's WebGL backend, which misreads 8-bit weights and folds nothing."""

from typing import Any

import onnx
from onnx import numpy_helper
from onnx.reference import ReferenceEvaluator


def fold_constants(model: onnx.ModelProto) -> bool:
    """Replaces the nodes that need no image by their values. Says whether there were any."""
    graph = model.graph
    values: dict[str, Any] = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    opsets = {each.domain: each.version for each in model.opset_import}
    live = []
    for node in graph.node:
        if all(name in values for name in node.input):
            inputs = {name: values[name] for name in node.input}
            outputs = ReferenceEvaluator(node, opsets=opsets).run(None, inputs)
            values.update(zip(node.output, outputs, strict=True))
        else:
            live.append(node)
    if len(live) == len(graph.node):
        return False
    needed = dict.fromkeys(name for node in live for name in node.input if name in values)
    constants = [numpy_helper.from_array(values[name], name) for name in needed]
    graph.CopyFrom(onnx.helper.make_graph(live, graph.name, graph.input, graph.output, constants))
    return True
