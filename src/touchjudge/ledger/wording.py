"""Calls as a person would say them: "edited src/app.py", "ran pytest -q"."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from touchjudge.events import ToolCall, ToolKind
from touchjudge.ledger.places import relative
from touchjudge.ledger.records import Step
from touchjudge.ledger.secrets import WITHHELD, safe_input, writes_secret_file
from touchjudge.redaction import quote

LONGEST = 120
_SUBJECTS = ("pattern", "query", "url", "description", "skill", "subject", "prompt", "message")


def say_step(step: Step, folder: str) -> str:
    """Paths are given from `folder`."""
    command = step.command if step.kind == "shell" else ""
    return _say(step.name, step.kind, command, step.paths, lambda: step.input, folder)


def say_call(call: ToolCall, folder: str) -> str:
    command = WITHHELD if call.command and writes_secret_file(call) else call.command
    return _say(call.name, call.kind, command, call.paths, lambda: safe_input(call, 200), folder)


def _say(
    name: str, kind: ToolKind, command: str, paths: Sequence[str], given: Callable[[], Mapping[str, Any]], folder: str
) -> str:
    if command:
        return f"ran {quote(command.removeprefix(f'cd {folder} && '), LONGEST)}"
    if paths and kind in ("read", "edit"):
        verb = "read" if kind == "read" else "wrote" if name.lower().startswith("write") else "edited"
        others = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
        return f"{verb} {quote(relative(paths[0], folder), LONGEST)}{others}"
    arguments = given()
    subject = quote(next((text for key in _SUBJECTS if isinstance(text := arguments.get(key), str)), ""), LONGEST)
    if kind == "search" and (subject or paths):
        return f"searched for {subject}" if subject else f"listed {quote(relative(paths[0], folder), LONGEST)}"
    if kind == "web" and subject:
        return f"fetched {subject}" if "url" in arguments else f"searched the web for {subject}"
    if kind == "agent" and subject:
        return f"asked a subagent: {subject}"
    tool = quote(name.removeprefix("mcp__").replace("__", " "), 60)
    return f"used {tool}: {subject}" if subject else f"used {tool}"
