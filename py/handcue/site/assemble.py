"""Makes the site from a checkout. Each step is skipped while its inputs stay the same."""

import ast
import json
import sys
from functools import partial
from pathlib import Path
from typing import Any

from handcue.native.assets import MODELS_DIR
from handcue.site.compression import Compressor
from handcue.site.networks.models import build_models
from handcue.site.runtime import MICROPIP, NUMPY, Runtime
from handcue.site.steps import (
    by_name,
    files_under,
    fresh_folder,
    mirror,
    run_node,
    sha256,
    when_changed,
    write_if_changed,
)

BROWSER_PYTHON = (
    "__init__.py",
    "errors.py",
    "lazy_exports.py",
    "core",
    "site/__init__.py",
    "site/pyodide/__init__.py",
    "site/pyodide/on_demand.py",
)
FONT = "@fontsource-variable/figtree/files/figtree-latin-wght-normal.woff2"


class Assembly:
    def __init__(self, checkout: Path, site: Path) -> None:
        self.checkout, self.site = checkout, site
        self.web = checkout / "web"
        self.package = checkout / "py" / "handcue"
        self.work = checkout / "build" / "site"
        self.downloads = checkout / "build" / "downloads"
        self.python = self.work / "python"

    def run(self) -> None:
        web, package, work = self.web, self.package, self.work
        self.python.mkdir(parents=True, exist_ok=True)
        lock, tools = web / "package-lock.json", package / "site"
        if not _is_installed(web):
            _report("Installing the web packages")
            run_node("npm", "ci", "--include=dev", cwd=web)

        inputs = files_under(self.checkout / "models", tools / "networks")
        inputs.append(tools.parent / "native" / "onnx_builder.py")
        when_changed(work / "models.stamp", inputs, MODELS_DIR, self._convert_models)
        core = files_under(*(package / name for name in BROWSER_PYTHON))
        libraries = _libraries_imported_by(core)
        inputs = [
            write_if_changed(work / "libraries.txt", "\n".join(libraries)),
            tools / "pyodide/trim_python.py",
            web / "node_modules/pyodide/package.json",
        ]
        inputs += files_under(web / "scripts")
        inputs.append(NUMPY.fetch(self.downloads))
        trim = partial(self._run_in_pyodide, "trim_libraries", inputs[-1].name, *libraries)
        when_changed(work / "libraries.stamp", inputs, self.python / "libraries.json", trim)
        inputs += [
            *core,
            web / "src/workers/python/snapshot.ts",
            web / "src/workers/python/function-table.ts",
        ]
        save = partial(self._save_snapshot, [path.relative_to(package.parent) for path in core])
        when_changed(work / "core.stamp", inputs, self.python / "snapshot.bin", save)
        inputs += files_under(lock, tools)
        inputs += files_under(
            web / "src", web / "scripts", MODELS_DIR, *self._page_files().values()
        )
        when_changed(work / "site.stamp", inputs, self.site / "handcue.js", self._write_site)

    def _convert_models(self) -> None:
        _report("Converting the networks")
        staged = fresh_folder(self.work / "models")
        build_models(self.checkout, staged)
        mirror(by_name(staged), MODELS_DIR)

    def _save_snapshot(self, core: list[Path]) -> None:
        self._run_in_pyodide("compile_core", *(path.as_posix() for path in core))
        modules = [".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in core]
        run_node("node", "scripts/snapshot-python.mjs", self.python, *modules, cwd=self.web)

    def _run_in_pyodide(self, task: str, *arguments: str) -> None:
        _report(f"Preparing Python for the browser ({task.replace('_', ' ')})")
        folders = self.package.parent, self.downloads, self.python
        run_node("node", "scripts/trim-python.mjs", *folders, task, *arguments, cwd=self.web)

    def _slim_onnxruntime(self, networks: list[tuple[dict[str, Any], str]]) -> Path:
        web, slim = self.web, self.work / "ort-slim.wasm"
        listed = write_if_changed(self.work / "networks.json", json.dumps(networks))
        inputs = [listed, web / "node_modules/onnxruntime-web/package.json"]
        inputs += files_under(web / "scripts", web / "src" / "workers")
        make = partial(run_node, "node", "scripts/slim-onnxruntime.mjs", listed, slim, cwd=web)
        when_changed(self.work / "slim.stamp", inputs, slim, make)
        return slim

    def _page_files(self) -> dict[str, Path]:
        images = self.checkout / "docs" / "images"
        return {
            **by_name(self.web / "src" / "page" / "static"),
            **by_name(images / "gestures", "gestures/"),
            "sample.webm": images / "sample.webm",
            "page/figtree.woff2": self.web / "node_modules" / FONT,
            "NOTICE.txt": self.checkout / "NOTICE",
            "LICENSE.txt": self.checkout / "LICENSE",
        }

    def _write_site(self) -> None:
        _report("Bundling and compressing the site")
        micropip, scratch = MICROPIP.fetch(self.downloads), fresh_folder(self.work / "folded")
        runtime = Runtime(self.web / "node_modules", self.python, micropip, scratch)
        runtime.add_slim_onnxruntime(self._slim_onnxruntime(runtime.wasm_networks()))
        compressor = Compressor(self.work / "brotli", runtime.first_download())
        twins = compressor.twins(runtime.files)
        runtime.note_twins(twins)
        files = runtime.files | twins | self._page_files()
        hashes = {name: sha256(source) for name, source in files.items()}
        plan, scripts = self.work / "plan.json", fresh_folder(self.work / "scripts")
        plan.write_text(json.dumps({"manifest": runtime.manifest, "hashes": hashes}))
        run_node("node", "scripts/bundle.mjs", plan, scripts, cwd=self.web)
        files |= by_name(scripts) | compressor.twins(self._page_files() | by_name(scripts))
        compressor.forget_unused()
        mirror(files, self.site)


def _is_installed(web: Path) -> bool:
    """Whether node_modules has each package of the lock file, in its version."""
    for folder, package in json.loads((web / "package-lock.json").read_bytes())["packages"].items():
        installed = web / folder / "package.json"
        if not folder or package.get("optional"):
            continue
        if not installed.is_file():
            return False
        if json.loads(installed.read_bytes())["version"] != package["version"]:
            return False
    return True


def _libraries_imported_by(sources: list[Path]) -> list[str]:
    names: set[str] = set()
    for source in sources:
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                names.add(node.module)
    return sorted(name for name in names if name.split(".")[0] != "handcue")


def _report(step: str) -> None:
    print(f"{step}...", file=sys.stderr, flush=True)
