import hashlib
import os
import subprocess
import sys
from pathlib import Path

import brotli
import pytest
from hatchling.builders.wheel import WheelBuilder

from handcue.cli import main
from handcue.core.detection.networks import NETWORKS
from handcue.site.build import CHECKOUT
from handcue.site.steps import mirror, when_changed
from hatch_build import ARTIFACTS

NETWORKS_IN_USE = {
    network.name for each in NETWORKS.values() for network in (each.keypoints, each.detector)
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built") / "site"
    assert main(["build", str(folder)]) == 0
    return folder


def test_assets_are_named_by_content_and_have_a_brotli_twin(built):
    assets = [path for path in (built / "assets").iterdir() if path.suffix != ".br"]
    assert len(assets) > 10
    for asset in assets:
        content = asset.read_bytes()
        assert hashlib.sha256(content).hexdigest().startswith(asset.name.split(".")[1])
        assert brotli.decompress(asset.with_name(f"{asset.name}.br").read_bytes()) == content


def test_the_site_has_its_notices_and_only_the_networks_in_use(built):
    assert "Pyodide" in (built / "NOTICE.txt").read_text(encoding="utf-8")
    assert {
        path.name.split(".")[0].removesuffix("-webgl").removesuffix("-native")
        for path in built.rglob("*.onnx")
    } == NETWORKS_IN_USE


def test_no_file_is_too_large_for_cloudflare(built):
    assert max(path.stat().st_size for path in built.rglob("*")) <= 25 * 2**20


def test_the_wheel_holds_the_site_and_just_the_networks_in_use(built):
    builder = WheelBuilder(str(CHECKOUT))
    data = builder.get_default_build_data() | {"artifacts": list(ARTIFACTS), "force_include": {}}
    with builder.config.set_build_data(data):
        names = {file.distribution_path for file in builder.recurse_included_files()}
    assert {"handcue/assets/site/handcue.js", "handcue/site/unrecorded-files.json"} <= names
    networks = {Path(name).stem for name in names if name.endswith(".onnx") and "models" in name}
    assert {name.removesuffix("-native") for name in networks} == NETWORKS_IN_USE


def test_a_step_runs_only_when_something_changed(tmp_path):
    source, output, runs = tmp_path / "source", tmp_path / "out", []

    def make():
        runs.append(source.read_text())
        mirror({runs[-1]: source}, output)

    for text in ("a", None, "bb", None):
        if text:
            source.write_text(text)
        when_changed(tmp_path / "stamp", [source], output, make)
    assert runs == ["a", "bb"]
    assert [path.name for path in output.iterdir()] == ["bb"]


def test_serve_py_names_a_missing_node(tmp_path):
    done = subprocess.run(
        [sys.executable, CHECKOUT / "serve.py"],
        env={**os.environ, "PATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "Node 20" in done.stderr


def test_the_lock_file_names_no_registry():
    assert '"resolved"' not in (CHECKOUT / "web" / "package-lock.json").read_text(encoding="utf-8")
