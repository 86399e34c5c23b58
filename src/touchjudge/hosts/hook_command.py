"""The commands that a host is given to run, and a trial of the hook's."""

import re
import shlex
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from touchjudge import __version__

# Given this in place of a payload, the hook prints its version, and on a second line why it cannot write.
PROBE = b'{"hook_event_name": "TouchjudgeProbe"}'
# With -E and -P, a project's own `touchjudge` or `mcp` folder cannot stand in for a module of ours.
MCP_ARGUMENTS = ("-E", "-P", "-m", "touchjudge.runtime.mcp")
_CLIENT = Path(__file__).parent.parent / "runtime" / "client.py"
_GONE = (
    '{"systemMessage": "touchjudge could not start, so nothing is checked. Its Python environment was moved or '
    'deleted. Run touchjudge install again."}'
)
_OURS = re.compile(r"touchjudge[/\\]runtime[/\\]client\.py")


def client_arguments(host: str) -> list[str]:
    return [sys.executable, "-I", "-S", str(_CLIENT), host]


def hook_command(host: str, event: str = "") -> str:
    """Python exits 2 for a missing script, which a host takes for a denial, hence the ending."""
    ending = f"echo {shlex.quote(_GONE)}" if event == "SessionStart" else "exit 0"
    if sys.platform == "win32":
        return f'"{Path(sys.executable).as_posix()}" -I -S "{_CLIENT.as_posix()}" {host} || {ending}'
    return f"{shlex.join(client_arguments(host))} || {ending}"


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
    answer, _, trouble = answer.partition("\n")
    if not answer or answer.startswith("{"):
        return f"the hook command gave no answer{f' ({complaint.splitlines()[-1]})' if complaint else ''}"
    if trouble:
        return f"for the hook command, {trouble}"
    return None if answer == __version__ else f"the hook command runs version {answer[:40]}, not {__version__}"
