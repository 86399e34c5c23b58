"""Installing into Codex: hooks, the MCP server and skills. Approving the hooks is left to the user."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from touchjudge.config.load import load
from touchjudge.files import read_toml
from touchjudge.hosts import hook_settings, skills
from touchjudge.hosts.hook_command import MCP_ARGUMENTS
from touchjudge.hosts.json_settings import Document, edited, table
from touchjudge.hosts.plan import FileChange
from touchjudge.hosts.protocol import Installation

HOST = "codex"
_APPROVE = "Start `codex`, and approve the touchjudge hooks when it asks or under `/hooks`."
AFTERWARDS = f"Codex runs no hook until you trust it. {_APPROVE} Then `$touchjudge status` shows what is on."
_WITH_CONTEXT = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart")
EVENTS = (*_WITH_CONTEXT, "Stop", "SubagentStop", "PreCompact", "PostCompact", "SessionEnd")
# Codex gives an MCP server only the variables that are named for it.
_VARIABLES = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME")


def install(environment: Mapping[str, str]) -> list[FileChange]:
    folder = config_folder(environment)
    handlers = {event: hook_settings.handler(HOST, event) for event in EVENTS}
    for event in _WITH_CONTEXT:
        # By default Codex cuts the middle out of context longer than about 10,000 characters.
        handlers[event]["additionalContextLimit"] = 20_000
    return _hooks(folder / "hooks.json", handlers)


def for_memory(environment: Mapping[str, str], wanted: bool) -> list[FileChange]:
    """For any MCP server at all, Codex adds tools of its own that take about 470 tokens."""
    key = load(Path.cwd(), environment).judge.api_key_env
    server = {"command": sys.executable, "args": list(MCP_ARGUMENTS), "env_vars": [*_VARIABLES, *filter(None, [key])]}
    return [
        *_server(config_folder(environment) / "config.toml", server | {"enabled": wanted}),
        *skills.plan_skills(skills_folder(environment), wanted),
    ]


def uninstall(environment: Mapping[str, str]) -> list[FileChange]:
    folder = config_folder(environment)
    return [
        *_hooks(folder / "hooks.json", {}),
        *_server(folder / "config.toml", None),
    ]


def is_installed(environment: Mapping[str, str]) -> bool:
    return bool(hook_settings.installed_commands(config_folder(environment) / "hooks.json"))


def skills_folder(environment: Mapping[str, str]) -> Path:
    return config_folder(environment) / "skills"


def examine(environment: Mapping[str, str]) -> Installation:
    hooks, path = config_folder(environment) / "hooks.json", config_folder(environment) / "config.toml"
    if not is_installed(environment):
        return Installation(False)
    problems, notes = (
        list(hook_settings.problems(HOST, hooks, EVENTS, environment)),
        hook_settings.verify_notes(HOST, hooks),
    )
    config = read_toml(path) if path.exists() else {}
    if table(config, "features", path).get("hooks") is False:
        problems.append(f"{path} sets `features.hooks` to false, so no hook runs.")
    if not any(str(hooks) in key for key in table(table(config, "hooks", path), "state", path)):
        notes.append(f"The hooks are not approved yet, so they do not run. {_APPROVE}")
    server = table(table(config, "mcp_servers", path), "touchjudge", path)
    problems += hook_settings.server_problems(HOST, path, server)
    if not server:
        notes.append(f"{path} does not list our MCP server, so the agent has none of our tools.")
    return Installation(True, tuple(problems), tuple(notes))


def config_folder(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("CODEX_HOME") or Path.home() / ".codex").expanduser()


def _hooks(path: Path, handlers: Mapping[str, Document]) -> list[FileChange]:
    return edited(path, lambda document: hook_settings.set_hooks(document, path, handlers))


def _server(path: Path, server: Document | None) -> list[FileChange]:
    present = table(table(read_toml(path) if path.exists() else {}, "mcp_servers", path), "touchjudge", path)
    if server:
        server = server | {"env_vars": list(dict.fromkeys([*present.get("env_vars", ()), *server["env_vars"]]))}
    if (present | server == present) if server else not present:
        return []
    text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
    document: Any = tomlkit.parse(text)
    if server and present:
        document["mcp_servers"]["touchjudge"].update(server)
    elif server:
        document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))["touchjudge"] = server
    else:
        del document["mcp_servers"]["touchjudge"]
    written = tomlkit.dumps(document).replace("\r\n", "\n").rstrip("\n")
    return [FileChange(path, (written and f"{written}\n").replace("\n", "\r\n" if "\r\n" in text else "\n"), True)]
