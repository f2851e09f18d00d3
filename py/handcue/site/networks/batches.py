"""Lets a network take several crops at once, so that a GPU runs all hands in one go."""

import onnx

BATCH = "batch"  # web/src/workers/inference/gpu-batch.ts sets its size


def with_batches(model: onnx.ModelProto) -> onnx.ModelProto | None:
    """None if the network has shapes written into it."""
    graph = model.graph
    if any(node.op_type == "Reshape" for node in graph.node):
        return None
    for value in (*graph.input, *graph.output):
        value.type.tensor_type.shape.dim[0].dim_param = BATCH
    return model
