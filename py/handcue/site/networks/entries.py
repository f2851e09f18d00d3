"""A network's entry in the manifest, with the file that each backend runs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx

from handcue.core.detection.networks import DetectorNetwork, KeypointNetwork
from handcue.native.assets import model_path
from handcue.site.networks.known_answers import known_answer
from handcue.site.networks.wasm_networks import for_wasm
from handcue.site.networks.webgl_networks import for_webgl


def network_entry(
    network: KeypointNetwork | DetectorNetwork,
    scratch: Path,
    add_asset: Callable[[Path], dict[str, Any]],
) -> dict[str, Any]:
    model = model_path(f"{network.name}.onnx")
    files = dict.fromkeys(("webgpu", "webgl", "wasm"), model)
    if rewritten := for_webgl(onnx.load(model)):
        files["webgl"] = scratch / f"{network.name}-webgl.onnx"
        onnx.save(rewritten, files["webgl"])
    if prepared := for_wasm(onnx.load(model)):
        files["wasm"] = scratch / f"{network.name}-wasm.bin"
        files["wasm"].write_bytes(prepared)
    return {
        "name": network.name,
        "files": {backend: add_asset(path) for backend, path in files.items()},
        "preparedForWasm": bool(prepared),
        "inputPx": network.input_px,
        "knownAnswer": known_answer(model, network.input_px),
    }
