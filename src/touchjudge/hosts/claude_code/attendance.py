"""Who is at the other end of a Claude Code process."""

import contextlib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

_MARKS = ("CLAUDE_CODE_SESSION_ID=", "AI_AGENT=")


def can_ask(session_id: str, permission_mode: str | None, environment: Mapping[str, str]) -> bool:
    """Under `claude -p` an ask is a denial, unless a program answers it."""
    if permission_mode == "dontAsk":
        return False
    # Claude Code's variables are the same with and without such a program. Only its command line tells.
    is_printing = environment.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli"
    if not (is_printing or environment.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"):
        return True
    line = _command_line(environment.get("CLAUDE_PID", ""), session_id)
    return "--permission-prompt-tool" in line if line else not is_printing


def is_the_agent(session_id: str, environment: Mapping[str, str]) -> bool:
    """Whether the session's own shell tool started this hook, or the Claude Code that runs it."""
    started_with: Mapping[str, str] = {}
    if (pid := environment.get("CLAUDE_PID", "")).isdecimal():
        with contextlib.suppress(OSError):
            pairs = Path(f"/proc/{pid}/environ").read_text(errors="replace").split("\0")
            started_with = dict(pair.partition("=")[::2] for pair in pairs if pair.startswith(_MARKS))
    return any(
        each.get("CLAUDE_CODE_SESSION_ID") == session_id and each.get("AI_AGENT", "").endswith("_agent")
        for each in (environment, started_with)
    )


@lru_cache(maxsize=64)
def _command_line(pid: str, session_id: str) -> str:
    """The session's id is only part of the cache's key, since process ids are reused."""
    import subprocess

    if not pid.isdecimal():
        return ""
    try:
        if Path("/proc/self").exists():
            return Path(f"/proc/{pid}/cmdline").read_text(errors="replace")
        listed = subprocess.run(["/bin/ps", "-ww", "-o", "args=", "-p", pid], capture_output=True, timeout=1)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return listed.stdout.decode(errors="replace")
