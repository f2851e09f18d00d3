"""Pinned wheels, fetched through pip and checked against their hashes."""

import hashlib
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from handcue.errors import HandcueError


@dataclass(frozen=True)
class PinnedWheel:
    name: str
    version: str
    python_version: str
    platform: str
    sha256: str

    def fetch(self, cache_dir: Path) -> Path:
        pattern = f"{self.name}-{self.version}-*.whl"
        if not any(cache_dir.glob(pattern)):
            command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
            command += ["--only-binary=:all:", "--python-version", self.python_version]
            command += ["--platform", self.platform, "--dest", str(cache_dir)]
            download = subprocess.run([*command, f"{self.name}=={self.version}"], check=False)
            if download.returncode:
                raise HandcueError(f"pip could not download {self.name} {self.version}.")
        wheel = next(cache_dir.glob(pattern))
        if hashlib.sha256(wheel.read_bytes()).hexdigest() != self.sha256:
            wheel.unlink()
            raise HandcueError(f"{wheel.name} does not match its pinned hash. Try again.")
        return wheel
