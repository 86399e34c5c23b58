"""The settings for a folder. Later sources win: other tools' files, the user's file, the project's, the environment."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from touchjudge import paths
from touchjudge.config import aliases, environment, fields, project
from touchjudge.config.layers import Layers
from touchjudge.config.project import Held
from touchjudge.config.schema import Settings

_VARIABLES = (*aliases.PREFIXES, *environment.FOLDER_VARIABLES)
_Variables = tuple[tuple[str, str], ...]


def user_file() -> Path:
    return paths.config_folder() / "config.toml"


def load(cwd: Path, given: Mapping[str, str]) -> Settings:
    """Never raises for a bad file or value: see `Settings.problems`. Files are read again only when one changes."""
    return load_held(cwd, given, None, in_host=False)[0]


def load_held(cwd: Path, given: Mapping[str, str], held: Held | None, *, in_host: bool) -> tuple[Settings, Held]:
    """The settings of a running session, and what it holds from now on. `held` is None at its start."""
    start = Path(held.folder) if held else cwd
    roots = (paths.project_root(cwd), paths.project_root(start), paths.outermost_root(start))
    variables = tuple(sorted(item for item in given.items() if item[0].startswith(_VARIABLES)))
    own, kept = user_file(), msgspec.json.encode(held.files) if held else None
    stamps = tuple(map(_stamp, _watched(start, roots, own, variables)))
    return _load(start, roots, own, kept, variables, in_host, stamps)


def load_own(cwd: Path, given: Mapping[str, str]) -> Settings:
    """The user's settings for a folder, as if the project had no file of its own."""
    roots = (paths.project_root(cwd),) * 2 + (paths.outermost_root(cwd),)
    variables = tuple(sorted(item for item in given.items() if item[0].startswith(_VARIABLES)))
    return _load.__wrapped__(cwd, roots, user_file(), None, variables, False, None, with_project=False)[0]


def named_vaults(given: Mapping[str, str]) -> list[Path]:
    """The vault of every project that the user's settings know."""
    tables = [value for name, value in Layers().read(user_file()).items() if name.lower() == "projects"]
    named = [os.path.expanduser(folder) for table in tables if isinstance(table, dict) for folder in table]
    vaults = (load(Path(folder), given).memory.vault for folder in (Path.cwd().anchor, os.getcwd(), *named))
    return [Path(vault) for vault in dict.fromkeys(vaults) if vault]


@lru_cache(maxsize=64)
def _watched(start: Path, roots: tuple[Path, ...], own: Path, variables: _Variables) -> tuple[str, ...]:
    foreign = (file.path(dict(variables)) for file in aliases.FILES)
    return tuple(map(str, (own, *project.project_files(start), *_host_files(start, roots), *foreign)))


def _host_files(start: Path, roots: tuple[Path, ...]) -> list[Path]:
    """In the home folder these are the user's own."""
    folders = [each for each in dict.fromkeys((start, *roots[1:])) if each != paths.account_home()]
    return [folder / name for folder in folders for name in environment.HOST_FILES]


def _stamp(path: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ctime_ns + status.st_mtime_ns, status.st_size, status.st_ino


@lru_cache(maxsize=64)
def _load(
    start: Path,
    roots: tuple[Path, ...],
    own: Path,
    kept: bytes | None,
    given: _Variables,
    in_host: bool,
    stamps: object,
    *,
    with_project: bool = True,
) -> tuple[Settings, Held]:
    layers, root = Layers(), roots[0]
    planted = environment.set_by_project(_host_files(start, roots))
    variables = environment.trusted(layers, dict(given), planted, in_host)
    foreign = [file.path(variables) for file in aliases.FILES]
    for file, path in zip(aliases.FILES, foreign, strict=True):
        document = layers.read(path) if environment.users_own(path, roots[-1], planted) else {}
        for alias, value in aliases.translated(file.aliases, document):
            layers.trust(alias.ours, value, str(path))
    if not environment.users_own(own, roots[-1], planted):
        own = Path.home() / ".config/touchjudge/config.toml"
    if environment.users_own(own, roots[-1], planted):
        _add_user_file(layers, own, (start.resolve(), *map(Path.resolve, roots), *map(paths.project_identity, roots)))
    earlier = None if kept is None else msgspec.json.decode(kept)
    held = _add_project_files(layers, start, earlier) if with_project else Held(str(start))
    _add_environment(layers, variables)
    borrowed = layers.sources.get("judge.model") in ("BEYIN_JEV_MODEL", *map(str, foreign))
    if borrowed and layers.values.get("judge.backend") != "commandcode":
        # pi-beyin's model is CommandCode's, and no other backend knows its name.
        del layers.values["judge.model"], layers.sources["judge.model"]
    if vault := layers.values.get("memory.vault"):
        # The daemon, the MCP server and the command line each run in another folder.
        base = root if layers.sources["memory.vault"] in variables else Path.home()
        layers.values["memory.vault"] = os.path.normpath(base / os.path.expanduser(vault))
    return layers.settings(root, paths.project_identity(root)), held


def _add_project_files(layers: Layers, start: Path, kept: dict[str, project.Values] | None) -> Held:
    now = {str(path): project.read_values(layers, path) for path in project.project_files(start)}
    files, waiting = project.tightened(now if kept is None else kept, now)
    for path, values in files.items():
        for name, value in values.items():
            layers.distrust(name, value, path)
    return Held(str(start), files, waiting)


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
        if variables.get(variable := environment.variable_of(name)):
            layers.trust(name, variables[variable], variable)
