"""A network's entry in the manifest, with the file that each backend runs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx

from handcue.core.detection.networks import DetectorNetwork, KeypointNetwork
from handcue.native.assets import model_path, native_model_path
from handcue.site.networks.batches import with_batches
from handcue.site.networks.known_answers import known_answer
from handcue.site.networks.wasm_networks import for_wasm
from handcue.site.networks.webgl_networks import for_webgl


def network_entry(
    network: KeypointNetwork | DetectorNetwork,
    scratch: Path,
    add_asset: Callable[[Path], dict[str, Any]],
) -> dict[str, Any]:
    model = model_path(f"{network.name}.onnx")
    # Depthwise filters as matrix products would only add dispatches on a GPU.
    files = {"wasm": model, "webgl": model, "webgpu": native_model_path(network.name)}
    if rewritten := for_webgl(onnx.load(model)):
        files["webgl"] = scratch / f"{network.name}-webgl.onnx"
        onnx.save(rewritten, files["webgl"])
    batched = with_batches(onnx.load(model))
    (output,) = onnx.load(model).graph.output
    prepared_for = []
    if prepared := for_wasm(batched or onnx.load(model)):
        # One file for both if it can be, so that a move to the GPU finds it in the cache.
        prepared_for = [backend for backend in ("wasm", "webgpu") if files[backend] == model]
        files |= dict.fromkeys(prepared_for, scratch / f"{network.name}-wasm.bin")
        files["wasm"].write_bytes(prepared)
    return {
        "name": network.name,
        "files": {backend: add_asset(path) for backend, path in files.items()},
        "preparedFor": prepared_for,
        "takesBatches": batched is not None,
        "inputPx": network.input_px,
        "outputShape": [side.dim_value for side in output.type.tensor_type.shape.dim[1:]],
        "knownAnswer": known_answer(model, network.input_px),
    }
