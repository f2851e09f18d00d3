"""Installs what the tests need, builds the site, and runs the tests.

Usage: python3 check.py [pytest's arguments]
       python3 check.py --lint
"""

from __future__ import annotations

import shutil
import subprocess
import sys

from serve import CHECKOUT, PROGRAMS, install, run_module


def lint() -> int:
    """Runs every check, also after one has failed."""
    checks = [
        [str(PROGRAMS / "ruff"), "check"],
        [str(PROGRAMS / "ruff"), "format", "--check"],
        [str(PROGRAMS / "mypy")],
        [str(PROGRAMS / "lint-imports")],
        [shutil.which("npm") or "npm", "--prefix", "web", "run", "check"],
    ]
    statuses = [subprocess.call(check, cwd=CHECKOUT) for check in checks]
    return int(any(statuses))


def main(arguments: list[str]) -> int:
    install("dev")
    if run_module("handcue.site"):
        return 1
    if arguments == ["--lint"]:
        return lint()
    has_chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not has_chromium and run_module("playwright", "install", "chromium"):
        sys.exit("The tests need Chromium. Install it so that `chromium` is on the PATH.")
    return run_module("pytest", *arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
