"""The tutorial's commands, run as they are written, print what it shows."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from touchjudge.runtime import daemons

ROOT = Path(__file__).parents[1]


def test_the_tutorial(project):
    blocks = re.findall(r"(?ms)^```(sh|text)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text("utf-8"))
    shutil.copytree(ROOT / "examples", project / "examples")
    script = "".join(text if kind == "sh" else "echo '<shown>'\n" for kind, text in blocks)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    try:
        done = subprocess.run(["sh", "-ec", script], env=environment, input="", capture_output=True, text=True)
    finally:
        daemons.stop()
    assert done.returncode == 0, done.stdout + done.stderr
    shown = [text.strip() for kind, text in blocks if kind == "text"]
    for expected, printed in zip(shown, done.stdout.split("<shown>")[:-1], strict=True):
        assert expected in printed
