"""Node's tools, from the PATH or from web/."""

import shutil
import subprocess

from tests.browser.page.studio import ROOT

TOOLS = ROOT / "web" / "node_modules" / ".bin"


def run(tool, *arguments, cwd):
    program = shutil.which(tool) or shutil.which(tool, path=TOOLS)
    done = subprocess.run([program, *map(str, arguments)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
