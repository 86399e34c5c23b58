"""Installing into Claude Code: hooks, the mod, the MCP server, slash commands and skills."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path

from touchjudge.hosts import command_files, hook_settings, skills
from touchjudge.hosts.claude_code import mod
from touchjudge.hosts.hook_command import MCP_ARGUMENTS
from touchjudge.hosts.json_settings import Document, edited, read_settings, table
from touchjudge.hosts.plan import FileChange, outstanding
from touchjudge.hosts.protocol import Installation

HOST = "claude-code"
AFTERWARDS = "Start a new Claude Code session to load the hooks. In it, `/touchjudge status` shows what is on."
EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "Stop",
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
    "PostCompact",
    "SessionEnd",
)
# The hook answers the command. The model reads this only if there is work for it, or if the hook did not run.
_COMMAND = """\
---
{signature}
description: {description}
disable-model-invocation: true
---
The user typed `/{name} $ARGUMENTS`. Do what the message from touchjudge that comes with it asks.
If there is no such message, say that touchjudge did not answer and that `touchjudge doctor` shows why.
"""


def install(environment: Mapping[str, str]) -> list[FileChange]:
    folder = config_folder(environment)
    handlers = {event: hook_settings.handler(HOST, event) for event in EVENTS}
    server = {"type": "stdio", "command": sys.executable, "args": list(MCP_ARGUMENTS)}
    return [
        *_hooks(folder / "settings.json", handlers),
        *_server(_servers_file(environment), server),
        *command_files.plan_commands(folder / "commands", ".md", _COMMAND, command_files.descriptions()),
        *(FileChange(folder / "skills" / mod.NAME / name, text) for name, text in mod.files().items()),
    ]


def for_memory(environment: Mapping[str, str], wanted: bool) -> list[FileChange]:
    return skills.plan_skills(skills_folder(environment), wanted)


def uninstall(environment: Mapping[str, str]) -> list[FileChange]:
    folder = config_folder(environment)
    return [
        *_hooks(folder / "settings.json", {}),
        *_server(_servers_file(environment), None),
        *command_files.plan_commands(folder / "commands", ".md", _COMMAND, {}),
        *(
            FileChange(folder / "skills" / mod.NAME / name, None, within=folder)
            for name in (*mod.files(), skills.RECEIPT)
        ),
    ]


def is_installed(environment: Mapping[str, str]) -> bool:
    return bool(hook_settings.installed_commands(config_folder(environment) / "settings.json"))


def skills_folder(environment: Mapping[str, str]) -> Path:
    return config_folder(environment) / "skills"


def examine(environment: Mapping[str, str]) -> Installation:
    path = config_folder(environment) / "settings.json"
    if not is_installed(environment):
        return Installation(False)
    problems, notes = (
        list(hook_settings.problems(HOST, path, EVENTS, environment)),
        hook_settings.verify_notes(HOST, path),
    )
    for each in dict.fromkeys([path, Path.cwd() / ".claude/settings.json", Path.cwd() / ".claude/settings.local.json"]):
        settings = read_settings(each)
        if settings.get("disableAllHooks"):
            problems.append(f"{each} sets `disableAllHooks`, so no hook runs.")
        plugins = [name for name, enabled in table(settings, "enabledPlugins", each).items() if enabled]
        if "truthsayer" in json.dumps([settings.get("hooks"), plugins]):
            problems.append(f"{each} also loads truthsayer, so each call is judged twice. Remove one of the two.")
    servers = _servers_file(environment)
    server = table(table(read_settings(servers), "mcpServers", servers), "touchjudge", servers)
    problems += hook_settings.server_problems(HOST, servers, server)
    if not server:
        notes.append(f"{servers} does not list our MCP server, so the agent has none of our tools.")
    return Installation(True, tuple(problems), (*notes, *_mod_notes(path.parent / "skills" / mod.NAME)))


def config_folder(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").expanduser()


def _mod_notes(folder: Path) -> list[str]:
    """No problem, since the hooks work alone."""
    if outstanding(FileChange(folder / name, text) for name, text in mod.files().items()):
        return [f"The mod in {folder} is missing, changed or from another install. Run `touchjudge install {HOST}`."]
    return []


def _servers_file(environment: Mapping[str, str]) -> Path:
    return (config_folder(environment) if environment.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"


def _hooks(path: Path, handlers: Mapping[str, Document]) -> list[FileChange]:
    return edited(path, lambda document: hook_settings.set_hooks(document, path, handlers))


def _server(path: Path, server: Document | None) -> list[FileChange]:
    return edited(path, lambda document: hook_settings.set_server(document, path, server))
