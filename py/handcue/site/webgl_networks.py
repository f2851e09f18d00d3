"""Rewrites a network around the faults of onnxruntime-web's WebGL backend."""

from typing import Any

import onnx
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

RESHAPING = ("Reshape", "Flatten")
TEXELWISE = ("Add", "Sub", "Mul", "Div", "PRelu", "Relu", "Clip", "Sigmoid", "Exp", "Softmax")


def for_webgl(model: onnx.ModelProto) -> onnx.ModelProto | None:
    """None if the network needs no change."""
    rewritten = _with_plain_layouts(_folded(model))
    return None if rewritten.graph.node == model.graph.node else rewritten


def _folded(model: onnx.ModelProto) -> onnx.ModelProto:
    """The backend misreads 8-bit weights, and would redo the constant nodes on every frame."""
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
    needed = dict.fromkeys(name for node in live for name in node.input if name in values)
    constants = [numpy_helper.from_array(values[name], name) for name in needed]
    folded = helper.make_graph(live, graph.name, graph.input, graph.output, constants)
    return helper.make_model(folded, opset_imports=model.opset_import, ir_version=model.ir_version)


def _with_plain_layouts(model: onnx.ModelProto) -> onnx.ModelProto:
    """A reshaped tensor keeps its old texture's layout, which texelwise operators then misread
    unless they broadcast. A Transpose that moves nothing lays it out afresh."""
    graph = model.graph
    shapes = {each.name: list(each.dims) for each in graph.initializer}
    for value in onnx.shape_inference.infer_shapes(model).graph.value_info:
        shapes[value.name] = [side.dim_value for side in value.type.tensor_type.shape.dim]
    reshaped = {node.output[0] for node in graph.node if node.op_type in RESHAPING}
    for position, node in reversed(list(enumerate(graph.node))):
        broadcasts = len(node.input) == 2 and shapes.get(node.input[0]) != shapes.get(node.input[1])
        if node.op_type not in TEXELWISE or broadcasts:
            continue
        for slot, name in enumerate(node.input):
            if name in reshaped:
                node.input[slot] = copy = f"{name}-for-{node.output[0]}-{slot}"
                in_order = list(range(len(shapes[name])))
                graph.node.insert(
                    position, helper.make_node("Transpose", [name], [copy], perm=in_order)
                )
    return model
