"""The files that handcue.js downloads, named by their content, and the manifest that lists them."""

import json
from pathlib import Path
from typing import Any

from handcue.core.detection.networks import (
    KEYPOINTS_FULL,
    NETWORKS,
    DetectorNetwork,
    KeypointNetwork,
)
from handcue.native.assets import MODELS_DIR, model_path
from handcue.site.downloads import PinnedWheel
from handcue.site.networks.entries import network_entry
from handcue.site.steps import sha256

NUMPY = PinnedWheel(
    "numpy",
    "2.6.0",
    "3.14",
    "pyemscripten_2026_0_wasm32",
    "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
)
MICROPIP = PinnedWheel(
    "micropip",
    "0.11.1",
    "3.14",
    "any",
    "768de165adb8e66906039d8fec4127a57f522dfdf8e6fbff877a4616941ecfd3",
)
FOREGROUND_PACK = "foreground.handcue"
MAX_FILE_BYTES = 25 << 20  # Cloudflare refuses a larger file
PART_BYTES = 24_000_000


class Runtime:
    """`manifest` has the shape of web/src/shared/manifest.ts, less the workers."""

    def __init__(
        self, node_modules: Path, trimmed_python: Path, micropip_wheel: Path, scratch: Path
    ) -> None:
        self._scratch = scratch
        self.files: dict[str, Path] = {}
        self._assets: list[dict[str, Any]] = []
        pyodide, onnxruntime = node_modules / "pyodide", node_modules / "onnxruntime-web" / "dist"
        variants = {"wasm": "ort-wasm-simd-threaded", "webgpu": "ort-wasm-simd-threaded.asyncify"}
        libraries = json.loads((trimmed_python / "libraries.json").read_bytes())
        stdlib = self._asset(pyodide / "python_stdlib.zip", "stdlib-whole.zip")
        decoder = node_modules / "brotli-dec-wasm" / "pkg" / "brotli_dec_wasm_bg.wasm"
        self.manifest: dict[str, Any] = {
            "brotliDecoder": self._asset(decoder, "brotli-decoder.wasm"),
            "interpreter": self._asset(pyodide / "pyodide.asm.wasm", "pyodide.wasm"),
            "libraries": {
                path: self._asset(trimmed_python / name) for path, name in libraries.items()
            },
            "python": {
                "snapshotHeader": self._asset(trimmed_python / "snapshot-header.json"),
                "snapshot": self._asset(trimmed_python / "snapshot.bin"),
                "foreground": self._asset(model_path(FOREGROUND_PACK)),
            },
            "plainPython": {
                "stdlib": stdlib,
                "packages": self._asset(trimmed_python / "site-packages.zip"),
            },
            "pythonOnDemand": {
                "stdlib": stdlib,
                "numpy": self._asset(trimmed_python / "numpy-rest.zip"),
                "micropip": self._asset(micropip_wheel, "micropip.zip"),
            },
            "onnxruntime": {
                backend: {
                    "binary": self._in_parts(onnxruntime / f"{stem}.wasm", f"ort-{backend}.wasm"),
                    # Not .mjs, which some hosts send with the wrong type.
                    "glue": self._asset(onnxruntime / f"{stem}.mjs", f"ort-{backend}.js"),
                }
                for backend, stem in variants.items()
            },
            "networks": {
                quality: {
                    "keypoints": self._network(networks.keypoints),
                    "largeKeypoints": self._network(KEYPOINTS_FULL),
                    "detector": self._network(networks.detector),
                }
                for quality, networks in NETWORKS.items()
            },
            "packs": {
                pack.stem: self._asset(pack)
                for pack in sorted(MODELS_DIR.glob("*.handcue"))
                if pack.name != FOREGROUND_PACK
            },
        }

    def wasm_networks(self) -> list[tuple[dict[str, Any], str]]:
        """Each network's entry, with the file that WASM runs."""
        sets = self.manifest["networks"].values()
        entries = {entry["name"]: entry for each in sets for entry in each.values()}
        return [(each, str(self.files[each["files"]["wasm"]["path"]])) for each in entries.values()]

    def add_slim_onnxruntime(self, binary: Path) -> None:
        (whole,) = self.manifest["onnxruntime"]["wasm"]["binary"]
        self.manifest["slimOnnxruntime"] = {"binary": self._asset(binary), "whole": whole}

    def first_download(self) -> set[str]:
        """The large files of a first visit on WASM with default options."""
        fast = self.manifest["networks"]["fast"]
        assets = [
            *self.manifest["python"].values(),
            *self.manifest["slimOnnxruntime"].values(),
        ]
        assets += [
            self.manifest["interpreter"],
            *self.manifest["libraries"].values(),
            fast["keypoints"]["files"]["wasm"],
            fast["detector"]["files"]["wasm"],
        ]
        return {asset["path"] for asset in assets}

    def note_twins(self, twins: dict[str, Path]) -> None:
        for asset in self._assets:
            asset["brotliBytes"] = twins[f"{asset['path']}.br"].stat().st_size

    def _asset(self, source: Path, name: str = "") -> dict[str, Any]:
        stem, suffix = (name or source.name).split(".")
        path = f"assets/{stem}.{sha256(source)[:12]}.{suffix}"
        self.files[path] = source
        self._assets.append({"path": path, "bytes": source.stat().st_size})
        return self._assets[-1]

    def _in_parts(self, source: Path, name: str) -> list[dict[str, Any]]:
        content = source.read_bytes()
        if len(content) <= MAX_FILE_BYTES:
            return [self._asset(source, name)]
        parts = []
        for number, start in enumerate(range(0, len(content), PART_BYTES), 1):
            part = self._scratch / f"{Path(name).stem}-{number}.part"
            part.write_bytes(content[start : start + PART_BYTES])
            parts.append(self._asset(part, f"{part.stem}.bin"))
        return parts

    def _network(self, network: KeypointNetwork | DetectorNetwork) -> dict[str, Any]:
        return network_entry(network, self._scratch, self._asset)
