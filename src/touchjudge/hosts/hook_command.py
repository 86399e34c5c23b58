"""The commands that a host is given to run, and a trial of the hook's."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from touchjudge import __version__
from touchjudge.known_hosts import KNOWN_HOSTS

# Given this in place of a payload, the hook prints its version, and on a second line why it cannot write.
PROBE = b'{"hook_event_name": "TouchjudgeProbe"}'
# With -E and -P, a project's own `touchjudge` or `mcp` folder cannot stand in for a module of ours.
MCP_ARGUMENTS = ("-E", "-P", "-m", "touchjudge.runtime.mcp")
_CLIENT = Path(__file__).parent.parent / "runtime" / "client.py"
_GONE = (
    '{"systemMessage": "touchjudge could not start, so nothing is checked. Its Python environment was moved or '
    'deleted. Run touchjudge install again."}'
)
WINDOWS = sys.platform == "win32"
_IN_POWERSHELL = [host.name for host in KNOWN_HOSTS if host.in_powershell]
_OURS = re.compile(r"touchjudge[/\\]runtime[/\\]client\.py")


def client_arguments(host: str) -> list[str]:
    return [sys.executable, "-I", "-S", str(_CLIENT), host]


def hook_command(host: str, event: str = "") -> str:
    """Python exits 2 for a missing script, which a host takes for a denial, hence the ending."""
    shell = _windows_shell(host, os.environ)
    if shell[-1:] == ["-Command"]:
        # Windows PowerShell 5.1 has no `||`, and a program that is missing throws.
        ending = f"if (-not $ran) {{ {_for_powershell(_GONE)} }}; " * (event == "SessionStart")
        words = " ".join(map(_for_powershell, client_arguments(host)))
        return f"try {{ & {words}; $ran = $? }} catch {{ }}; {ending}exit 0"
    ending = f"echo {shlex.quote(_GONE)}" if event == "SessionStart" else "exit 0"
    if WINDOWS:
        ending = ending if shell else ending.replace("'", "")
        return f'"{Path(sys.executable).as_posix()}" -I -S "{_CLIENT.as_posix()}" {host} || {ending}'
    return f"{shlex.join(client_arguments(host))} || {ending}"


def _for_powershell(text: str) -> str:
    """It takes typographic quotes for plain ones."""
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"


def _windows_shell(host: str, environment: Mapping[str, str]) -> list[str]:
    """What the host puts before a hook's command. Empty for the system's own shell: `sh`, or on Windows `cmd`."""
    if not WINDOWS:
        return []
    path = environment.get("PATH")
    if host in _IN_POWERSHELL:
        found = shutil.which("pwsh", path=path) or shutil.which("powershell", path=path)
        return [found, "-NoProfile", "-Command"] if found else []
    # Claude Code uses Git's Bash. The `bash` on the PATH may be WSL's.
    beside_git = Path(shutil.which("git", path=path) or "").parent.parent / "bin/bash.exe"
    bash = Path(environment.get("CLAUDE_CODE_GIT_BASH_PATH") or beside_git)
    return [str(bash), "-c"] if bash.is_absolute() and bash.is_file() else []


def is_ours(command: object) -> bool:
    """Also true of a command from another version or place."""
    return isinstance(command, str) and bool(_OURS.search(command))


def trial(host: str, command: str, environment: Mapping[str, str]) -> str | None:
    """Run an installed command as the host would, and say what is wrong with it."""
    patient = {**environment, "TOUCHJUDGE_DEADLINE_MS": "15000", "NO_COLOR": "1"}
    shell = _windows_shell(host, environment)
    line = [*shell, command] if shell else command
    try:
        done = subprocess.run(line, shell=not shell, input=PROBE, capture_output=True, env=patient, timeout=20)
    except subprocess.TimeoutExpired:
        return "the hook command did not end"
    answer, complaint = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace").strip()
    answer, _, trouble = answer.replace("\r\n", "\n").partition("\n")
    if not answer or answer.startswith("{"):
        return f"the hook command gave no answer{f' ({complaint.splitlines()[-1]})' if complaint else ''}"
    if trouble:
        return f"for the hook command, {trouble}"
    return None if answer == __version__ else f"the hook command runs version {answer[:40]}, not {__version__}"
