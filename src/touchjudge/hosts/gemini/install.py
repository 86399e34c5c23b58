"""Installing into Gemini CLI: hooks, the MCP server, slash commands and skills."""

import sys
from collections.abc import Mapping
from pathlib import Path

from touchjudge.config.load import load
from touchjudge.hosts import command_files, hook_settings, skills
from touchjudge.hosts.gemini.hooks import AFTER_COMMAND, EVENTS
from touchjudge.hosts.hook_command import MCP_ARGUMENTS
from touchjudge.hosts.json_settings import Document, edited, read_settings, table
from touchjudge.hosts.plan import FileChange
from touchjudge.hosts.protocol import Installation

HOST = "gemini"
AFTERWARDS = "Start a new Gemini CLI session in a folder that you trust. In it, `/touchjudge status` shows what is on."
# The hook sees only the prompt that a command expands to, so that opens with the command itself.
_COMMAND = '{signature}\ndescription = {description}\nprompt = """\n/{name} {{{{args}}}}\n\n' + AFTER_COMMAND + '"""\n'


def install(environment: Mapping[str, str]) -> list[FileChange]:
    handlers = {}
    for event, usual in EVENTS.items():
        handler = hook_settings.handler(HOST, usual)
        # Timeouts are in milliseconds. Without a name, the whole command is shown while a hook runs.
        handlers[event] = {"name": "touchjudge", **handler, "timeout": handler["timeout"] * 1000}
    server: Document = {"command": sys.executable, "args": list(MCP_ARGUMENTS)}
    if key := load(Path.cwd(), environment).judge.api_key_env:
        # Gemini CLI hides keys from an MCP server, but for those that are named for it.
        server["env"] = table(_server(environment), "env", _settings_file(environment)) | {key: f"${key}"}
    return _plan(environment, handlers, server, command_files.descriptions())


def for_memory(environment: Mapping[str, str], wanted: bool) -> list[FileChange]:
    return skills.plan_skills(skills_folder(environment), wanted)


def uninstall(environment: Mapping[str, str]) -> list[FileChange]:
    return _plan(environment, {}, None, {})


def is_installed(environment: Mapping[str, str]) -> bool:
    return bool(hook_settings.installed_commands(_settings_file(environment), comments=True))


def skills_folder(environment: Mapping[str, str]) -> Path:
    return config_folder(environment) / "skills"


def examine(environment: Mapping[str, str]) -> Installation:
    path = _settings_file(environment)
    if not is_installed(environment):
        return Installation(False)
    problems = list(hook_settings.problems(HOST, path, tuple(EVENTS), environment, comments=True))
    for each in dict.fromkeys([path, Path.cwd() / ".gemini/settings.json"]):
        switches = table(read_settings(each, comments=True), "hooksConfig", each)
        if switches.get("enabled") is False:
            problems.append(f"{each} sets `hooksConfig.enabled` to false, so no hook runs.")
        if isinstance(disabled := switches.get("disabled"), list) and "touchjudge" in disabled:
            problems.append(f"{each} lists our hooks under `hooksConfig.disabled`, so they do not run.")
    server = _server(environment)
    problems += hook_settings.server_problems(HOST, path, server)
    notes = () if server else (f"{path} does not list our MCP server, so the agent has none of our tools.",)
    return Installation(True, tuple(problems), notes)


def config_folder(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("GEMINI_CLI_HOME") or Path.home()).expanduser() / ".gemini"


def _settings_file(environment: Mapping[str, str]) -> Path:
    return config_folder(environment) / "settings.json"


def _server(environment: Mapping[str, str]) -> Document:
    path = _settings_file(environment)
    return table(table(read_settings(path, comments=True), "mcpServers", path), "touchjudge", path)


def _plan(
    environment: Mapping[str, str], handlers: Mapping[str, Document], server: Document | None, commands: dict[str, str]
) -> list[FileChange]:
    path = _settings_file(environment)

    def edit(document: Document) -> None:
        hook_settings.set_hooks(document, path, handlers)
        hook_settings.set_server(document, path, server)

    files = command_files.plan_commands(path.parent / "commands", ".toml", _COMMAND, commands)
    return [*edited(path, edit, comments=True), *files]
