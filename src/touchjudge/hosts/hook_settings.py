"""Our entries under `hooks` and `mcpServers`, which the hosts with command hooks lay out alike."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from touchjudge.config.tables.conduct import MAX_VERIFY_SECONDS
from touchjudge.errors import InputError
from touchjudge.hosts import hook_command
from touchjudge.hosts.json_settings import Document, read_settings, table

# The client keeps its own deadline. This one is for an interpreter that never gets that far.
TIMEOUT_SECONDS = 20
# A host waits only briefly for the hooks of a session's end, and warns of a longer timeout.
_TIMEOUTS = {"SessionEnd": 3, "Stop": MAX_VERIFY_SECONDS + TIMEOUT_SECONDS}


def handler(host: str, event: str) -> Document:
    timeout = _TIMEOUTS.get(event, TIMEOUT_SECONDS)
    return {"type": "command", "command": hook_command.hook_command(host, event), "timeout": timeout}


def set_hooks(document: Document, path: Path, handlers: Mapping[str, Document]) -> None:
    """Make `handlers`, by event, our only hooks. Others keep their places, by which Codex remembers approvals."""
    hooks = table(document, "hooks", path)
    had_hooks = bool(hooks)
    for event in dict.fromkeys([*hooks, *handlers]):
        groups = hooks.get(event) or []
        if not isinstance(groups, list):
            if event in handlers:
                raise InputError(f"{path}: `hooks.{event}` is not a list, so the file was left alone")
        elif kept := _with_only(handlers.get(event), groups):
            hooks[event] = kept
        elif groups:
            del hooks[event]
    if hooks:
        document["hooks"] = hooks
    elif had_hooks:
        del document["hooks"]


def set_server(document: Document, path: Path, server: Document | None) -> None:
    """What the user added to our entry is kept. None takes the entry out."""
    servers = table(document, "mcpServers", path)
    if server:
        document["mcpServers"] = servers | {"touchjudge": table(servers, "touchjudge", path) | server}
    elif servers.pop("touchjudge", None) and not servers:
        del document["mcpServers"]


def installed_commands(path: Path, *, comments: bool = False) -> dict[str, str]:
    """Our command for each event that has one."""
    hooks = table(read_settings(path, comments=comments), "hooks", path)
    return {
        event: entry["command"]
        for event, groups in hooks.items()
        for group in (groups if isinstance(groups, list) else ())
        for entry in _ours(group)
    }


def problems(
    host: str, path: Path, events: tuple[str, ...], environment: Mapping[str, str], *, comments: bool = False
) -> Iterator[str]:
    commands, mend = installed_commands(path, comments=comments), f"Run `touchjudge install {host}`."
    if missing := [event for event in events if event not in commands]:
        yield f"{path} has no hook of ours for {', '.join(missing)}. {mend}"
    faults = (hook_command.trial(host, command, environment) for command in dict.fromkeys(commands.values()))
    yield from (f"{fault}. {mend}" for fault in dict.fromkeys(faults) if fault)


def verify_notes(host: str, path: Path) -> list[str]:
    """An earlier version's hook is given up on too soon."""
    groups = table(read_settings(path), "hooks", path).get("Stop")
    entries = [entry for group in (groups if isinstance(groups, list) else ()) for entry in _ours(group)]
    if not any(entry.get("timeout") == TIMEOUT_SECONDS for entry in entries):
        return []
    return [
        f"The `Stop` hook's timeout of {TIMEOUT_SECONDS} s is too short for a verify. Run `touchjudge install {host}`."
    ]


def server_problems(host: str, path: Path, server: Document) -> list[str]:
    if not server or "-E" in server.get("args", ()):
        return []
    return [f"{path} starts our MCP server in a way that lets a project's code run. Run `touchjudge install {host}`."]


def _with_only(wanted: Document | None, groups: list[Any]) -> list[Any]:
    kept, waiting = [], [{"hooks": [wanted]}] if wanted else []
    for group in groups:
        if not (ours := _ours(group)):
            kept.append(group)
        elif others := [entry for entry in group["hooks"] if entry not in ours]:
            kept.append({**group, "hooks": others})
        else:
            kept, waiting = kept + waiting, []
    return kept + waiting


def _ours(group: Any) -> list[Document]:
    match group:
        case {"hooks": list(entries)}:
            return [each for each in entries if isinstance(each, dict) and hook_command.is_ours(each.get("command"))]
    return []
