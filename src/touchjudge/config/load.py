"""The settings for a folder. Later sources win: other tools' files, the user's file, the project's, the environment."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from touchjudge import paths
from touchjudge.config import aliases, fields
from touchjudge.config.layers import Layers
from touchjudge.config.schema import Settings

PROJECT_FILE = ".touchjudge.toml"
_VARIABLES = (*aliases.PREFIXES, "HOME", "XDG_CONFIG_HOME")


def user_file() -> Path:
    return paths.config_folder() / "config.toml"


def load(cwd: Path, environment: Mapping[str, str]) -> Settings:
    """Never raises for a bad file or value: see `Settings.problems`. Files are read again only when one changes."""
    root = paths.project_root(cwd)
    variables = tuple(sorted(item for item in environment.items() if item[0].startswith(_VARIABLES)))
    files = _files(root, user_file(), variables)
    return _load(root, files, tuple(map(_stamp, files)), variables)


@lru_cache(maxsize=64)
def _files(root: Path, own: Path, variables: tuple[tuple[str, str], ...]) -> tuple[Path, ...]:
    foreign = (file.path(dict(variables)) for file in aliases.FILES)
    return own, root / PROJECT_FILE, root / aliases.TRUTHSAYER_PROJECT_FILE, *foreign


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


@lru_cache(maxsize=64)
def _load(root: Path, files: tuple[Path, ...], stamps: object, variables: tuple[tuple[str, str], ...]) -> Settings:
    own, project_file, truthsayer_project_file, *foreign = files
    layers, project = Layers(), paths.project_identity(root)
    for file, path in zip(aliases.FILES, foreign, strict=True):
        for alias, value in aliases.translated(file.aliases, layers.read(path)):
            layers.trust(alias.ours, value, str(path))
    _add_user_file(layers, own, (root.resolve(), project))
    for name, value in layers.read(truthsayer_project_file).items():
        layers.distrust(f"conduct.{name.lower()}", value, str(truthsayer_project_file))
    for name, value in fields.flatten(layers.read(project_file)):
        layers.distrust(name, value, str(project_file))
    _add_environment(layers, dict(variables))
    borrowed = layers.sources.get("judge.model") in ("BEYIN_JEV_MODEL", *map(str, foreign))
    if borrowed and layers.values.get("judge.backend") != "commandcode":
        # pi-beyin's model is CommandCode's, and no other backend knows its name.
        del layers.values["judge.model"], layers.sources["judge.model"]
    if vault := layers.values.get("memory.vault"):
        # The daemon, the MCP server and the command line each run in another folder.
        base = root if layers.sources["memory.vault"] in dict(variables) else Path.home()
        layers.values["memory.vault"] = os.path.normpath(base / os.path.expanduser(vault))
    return layers.settings(root, project)


def _add_user_file(layers: Layers, path: Path, places: tuple[Path, ...]) -> None:
    document = layers.read(path)
    projects: dict[str, Any] = {}
    for name in [name for name, value in document.items() if name.lower() == "projects" and isinstance(value, dict)]:
        projects |= document.pop(name)
    for name, value in fields.flatten(document):
        layers.trust(name, value, str(path))
    for folder in sorted(projects, key=len):
        holder = Path(os.path.realpath(os.path.expanduser(folder.replace("\0", ""))))
        if isinstance(projects[folder], dict) and any(place.is_relative_to(holder) for place in places):
            for name, value in fields.flatten(projects[folder]):
                layers.trust(name, value, f"{path} (for {folder})")


def _add_environment(layers: Layers, variables: Mapping[str, str]) -> None:
    for alias, value in aliases.translated(aliases.VARIABLES, variables):
        layers.trust(alias.ours, value, alias.theirs)
    for name in fields.types():
        variable = f"TOUCHJUDGE_{name.replace('.', '_').upper()}"
        if variables.get(variable):
            layers.trust(name, variables[variable], variable)
