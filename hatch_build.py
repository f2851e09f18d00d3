"""Puts the built networks and site into the wheel, so that its users need no Node or network."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Only training and benchmarks use the lite networks, and they run from a checkout.
ARTIFACTS = ("/py/handcue/assets/**", "!/py/handcue/assets/models/*-lite.onnx")


class SiteHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        # pip isolates a build through PYTHONPATH, so that must be kept.
        paths = [str(Path(self.root, "py")), *filter(None, [os.environ.get("PYTHONPATH")])]
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}
        subprocess.run([sys.executable, "-m", "handcue.site"], env=environment, check=True)
        build_data["artifacts"] += ARTIFACTS
