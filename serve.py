"""Sets handcue up in .venv, builds the site, and serves it on this computer.

Usage: python3 serve.py [--port N]
"""

# Nothing here may need more than the standard library, or fail to parse on an old Python.
from __future__ import annotations

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent
VENV = CHECKOUT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
OLDEST_PYTHON = (3, 11)
OLDEST_NODE = 20
INTERRUPTED = 130


def require_prerequisites() -> None:
    if sys.version_info[:2] < OLDEST_PYTHON:
        sys.exit(f"handcue needs Python 3.11 or newer; this is {sys.version.split()[0]}.")
    node = shutil.which("node")
    if not node or not shutil.which("npm"):
        sys.exit(f"handcue needs Node {OLDEST_NODE} or newer, with npm. See https://nodejs.org.")
    version = subprocess.check_output([node, "--version"], text=True).strip()
    if int(version.lstrip("v").split(".")[0]) < OLDEST_NODE:
        sys.exit(f"handcue needs Node {OLDEST_NODE} or newer; this is {version}.")


def install(extra: str) -> None:
    """Makes .venv, and installs handcue with `extra` unless that has been done."""
    require_prerequisites()
    stamp = VENV / f"handcue-{extra}.stamp"
    # The checkout's place counts too: an environment does not survive being moved.
    state = hashlib.sha256((CHECKOUT / "pyproject.toml").read_bytes() + bytes(CHECKOUT)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == state:
        return
    print("Installing handcue into .venv (a few minutes, the first time)...", flush=True)
    if subprocess.run([sys.executable, "-m", "venv", str(VENV)], capture_output=True).returncode:
        sys.exit("Python cannot make .venv here. On Debian and Ubuntu, install python3-venv.")
    pip = ["pip", "install", "--quiet", "--disable-pip-version-check", "--editable", f".[{extra}]"]
    if run_module(*pip):
        sys.exit("pip could not install handcue. Its reason is above.")
    stamp.write_text(state)


def run_module(*arguments: str) -> int:
    """Runs `python -m ...` of .venv in the checkout."""
    try:
        return subprocess.call([str(PYTHON), "-m", *arguments], cwd=CHECKOUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def main() -> None:
    parser = argparse.ArgumentParser(description="Set up, build and serve handcue.")
    parser.add_argument("--port", type=int, default=8000, help="default 8000; 0 takes a free one")
    port = parser.parse_args().port
    install("site")
    command = ["handcue", "serve", "--port", str(port)]
    if os.name == "nt":
        sys.exit(run_module(*command))
    # In place of this process, so that whoever stops it stops the server.
    os.execv(PYTHON, [str(PYTHON), "-m", *command])


if __name__ == "__main__":
    main()
