"""The commands that a host is given to run, and a trial of the hook's."""

import re
import shlex
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from touchjudge import __version__

# Given this in place of a payload, the hook prints its version and records nothing.
PROBE = b'{"hook_event_name": "TouchjudgeProbe"}'
# With -P, a project's own `mcp` folder cannot stand in for a module of ours.
MCP_ARGUMENTS = ("-P", "-m", "touchjudge.runtime.mcp")
_CLIENT = Path(__file__).parent.parent / "runtime" / "client.py"
_OURS = re.compile(r"touchjudge[/\\]runtime[/\\]client\.py")


def client_arguments(host: str) -> list[str]:
    return [sys.executable, "-I", "-S", str(_CLIENT), host]


def hook_command(host: str) -> str:
    """Python exits 2 for a missing script, which a host takes for a denial, hence the ending."""
    if sys.platform == "win32":
        return f'"{Path(sys.executable).as_posix()}" -I -S "{_CLIENT.as_posix()}" {host} || exit 0'
    return f"{shlex.join(client_arguments(host))} || exit 0"


def is_ours(command: object) -> bool:
    """Also true of a command from another version or place."""
    return isinstance(command, str) and bool(_OURS.search(command))


def trial(command: str, environment: Mapping[str, str]) -> str | None:
    """Run an installed command as the host would, and say what is wrong with it."""
    patient = {**environment, "TOUCHJUDGE_DEADLINE_MS": "15000"}
    try:
        done = subprocess.run(command, shell=True, input=PROBE, capture_output=True, env=patient, timeout=20)
    except subprocess.TimeoutExpired:
        return "the hook command did not end"
    answer, complaint = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace").strip()
    if not answer:
        return f"the hook command gave no answer{f' ({complaint.splitlines()[-1]})' if complaint else ''}"
    return None if answer == __version__ else f"the hook command runs version {answer[:40]}, not {__version__}"
