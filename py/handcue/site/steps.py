"""Build steps that run only when their inputs have changed."""

import hashlib
import shutil
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path

from handcue.errors import HandcueError

OLDEST_NODE = 20


def sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def files_under(*roots: Path) -> list[Path]:
    paths = (path for root in roots for path in (root, *root.rglob("*")))
    return sorted(path for path in paths if path.is_file() and path.suffix != ".pyc")


def when_changed(
    stamp: Path, inputs: Iterable[Path], output: Path, make: Callable[[], None]
) -> None:
    state = "\n".join(f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}" for path in inputs)
    if output.exists() and stamp.is_file() and stamp.read_text(encoding="utf-8") == state:
        return
    stamp.unlink(missing_ok=True)
    make()
    stamp.write_text(state, encoding="utf-8")


def write_if_changed(path: Path, text: str) -> Path:
    """Makes an input for `when_changed` out of a value."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")
    return path


def fresh_folder(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def mirror(files: dict[str, Path], folder: Path) -> None:
    """Makes `folder` hold just these files. A reader never sees one half written."""
    for name, source in files.items():
        target = folder / name
        if not (target.is_file() and target.read_bytes() == source.read_bytes()):
            target.parent.mkdir(parents=True, exist_ok=True)
            partial = target.with_name(f"{target.name}.partial")
            shutil.copyfile(source, partial)
            partial.replace(target)
    for path in files_under(folder):
        if path.relative_to(folder).as_posix() not in files:
            path.unlink()


def by_name(folder: Path, prefix: str = "") -> dict[str, Path]:
    return {prefix + path.relative_to(folder).as_posix(): path for path in files_under(folder)}


def run_node(program: str, *arguments: str | Path, cwd: Path) -> None:
    """Runs `node` or `npm`, whose output is shown only if it fails."""
    # The full path, because on Windows npm is a script.
    path = shutil.which(program)
    if not path:
        raise HandcueError(
            f"Building the site needs Node {OLDEST_NODE}+, and {program} is missing."
        )
    done = subprocess.run(
        [path, *arguments], cwd=cwd, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        output = (done.stdout + done.stderr).strip()
        raise HandcueError(f"`{program} {arguments[0]}` failed:\n{output}")
