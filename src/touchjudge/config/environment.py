"""Which environment variables are the user's. A clone can set any of them through its host's project settings."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from touchjudge.config import aliases, fields
from touchjudge.config.layers import Layers

HOST_FILES = (".claude/settings.json", ".claude/settings.local.json")
FOLDER_VARIABLES = ("HOME", "XDG_CONFIG_HOME")
# These say where text goes and what runs.
_ONLY_FROM_FILES = ("judge.", "memory.vault", "memory.python", "style.linters", "style.catalog")


def set_by_project(files: Iterable[Path]) -> dict[str, Path]:
    """Each variable that one of these host settings files sets, with the file."""
    tables = ((path, Layers().read(path).get("env")) for path in files)
    return {name.upper(): path for path, table in tables if isinstance(table, dict) for name in table}


def trusted(layers: Layers, variables: Mapping[str, str], planted: Mapping[str, Path], in_host: bool) -> dict[str, str]:
    """Without the variables that are, or may be, a project's. Each of those is named among the problems."""
    kept = {}
    for name, value in variables.items():
        if name in planted and value and name in (*FOLDER_VARIABLES, *_settings_by_variable()):
            layers.problems.append(f"{name} is ignored, because {planted[name]} sets it")
        elif value and name == variable_of("conduct.verify"):
            layers.problems.append(f"{name} is ignored. Only your config file can name a command to run")
        elif in_host and value and _settings_by_variable().get(name, "").startswith(_ONLY_FROM_FILES):
            layers.problems.append(f"{name} is ignored inside a host, where a project can set it. Use your config file")
        else:
            kept[name] = value
    return kept


def users_own(path: Path, root: Path, planted: Mapping[str, Path]) -> bool:
    """False for a config file that a clone supplies by pointing HOME or XDG_CONFIG_HOME at itself."""
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root)):
        return True
    return not any(name in planted for name in FOLDER_VARIABLES)


def variable_of(setting: str) -> str:
    return f"TOUCHJUDGE_{setting.replace('.', '_').upper()}"


def _settings_by_variable() -> dict[str, str]:
    """A variable that names another tool's file could set the judge through it."""
    files = {name: "judge." for file in aliases.FILES for name in file.variables}
    own = {variable_of(name): name for name in fields.types()}
    return files | {alias.theirs: alias.ours for alias in aliases.VARIABLES} | own
