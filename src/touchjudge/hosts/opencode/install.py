"""Installing into OpenCode: a plugin and the skills. OpenCode finds both by itself, so no settings are changed."""

from collections.abc import Mapping
from pathlib import Path

from touchjudge.errors import InputError
from touchjudge.hosts import shim, skills
from touchjudge.hosts.plan import FileChange
from touchjudge.hosts.protocol import Installation

HOST = "opencode"
AFTERWARDS = "Start OpenCode again to load the plugin. There, `/touchjudge status` shows what is on."
_SIGNATURE = "// Written by `touchjudge install`, and removed by `touchjudge uninstall`.\n"
# OpenCode loads every file directly under plugins/ as a plugin, so the shim's modules sit one folder down.
_ENTRY = _SIGNATURE + 'export { Touchjudge } from "./touchjudge/plugin.js";\n'


def install(environment: Mapping[str, str]) -> list[FileChange]:
    folder = config_folder(environment)
    entry = folder / "plugins/touchjudge.js"
    if entry.exists() and not _is_ours(entry):
        raise InputError(f"{entry}: not written by touchjudge, so nothing was changed. Give it another name.")
    return [
        *shim.shim_files(HOST, entry.with_suffix("")),
        FileChange(entry, _ENTRY),
    ]


def for_memory(environment: Mapping[str, str], wanted: bool) -> list[FileChange]:
    return skills.plan_skills(skills_folder(environment), wanted)


def uninstall(environment: Mapping[str, str]) -> list[FileChange]:
    folder = config_folder(environment)
    entry = folder / "plugins/touchjudge.js"
    plugin = [FileChange(entry, None)] if _is_ours(entry) else []
    return [
        *shim.removal([*plugin, *shim.shim_files(HOST, entry.with_suffix(""))], within=folder),
    ]


def is_installed(environment: Mapping[str, str]) -> bool:
    return _is_ours(config_folder(environment) / "plugins/touchjudge.js")


def skills_folder(environment: Mapping[str, str]) -> Path:
    return config_folder(environment) / "skills"


def examine(environment: Mapping[str, str]) -> Installation:
    entry = config_folder(environment) / "plugins/touchjudge.js"
    if not _is_ours(entry):
        return Installation(False)
    problems = shim.shim_problems(HOST, entry.with_suffix(""), environment)
    if environment.get("OPENCODE_PURE", "").lower() in ("1", "true"):
        problems.append("OPENCODE_PURE is set, so OpenCode loads no plugin.")
    return Installation(True, tuple(problems))


def config_folder(environment: Mapping[str, str]) -> Path:
    usual = Path(environment.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"
    return Path(environment.get("OPENCODE_CONFIG_DIR") or usual).expanduser()


def _is_ours(entry: Path) -> bool:
    return entry.is_file() and _SIGNATURE.strip().encode() in entry.read_bytes()
