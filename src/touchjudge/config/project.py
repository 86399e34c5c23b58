"""A project's own settings files: where they are, and what of them a running session accepts."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from touchjudge import paths
from touchjudge.config import aliases, fields
from touchjudge.config.layers import Layers
from touchjudge.config.tables import MODES
from touchjudge.config.tables.rules import read_rule, wording_of
from touchjudge.redaction import quote

PROJECT_FILE = ".touchjudge.toml"
CONSTRAINTS, RULES, SKIP = "conduct.constraints", "conduct.rules", "conduct.skip"
Values = dict[str, Any]


class Held(Struct, frozen=True):
    """What a session keeps of its project's files, by path. `folder` is where the session started."""

    folder: str
    files: dict[str, Values] = {}
    waiting: tuple[str, ...] = ()
    """The changes that would loosen supervision, and so wait for a reload."""


def project_files(folder: Path) -> list[Path]:
    """Where settings for `folder` may be, from the outermost checkout around it inwards."""
    top = paths.outermost_root(folder)
    inner = [each for each in (folder, *folder.parents) if each.is_relative_to(top)]
    foreign = [each / aliases.TRUTHSAYER_PROJECT_FILE for each in dict.fromkeys((top, paths.project_root(folder)))]
    return [*foreign, *(each / PROJECT_FILE for each in reversed(inner))]


def read_values(layers: Layers, path: Path) -> Values:
    """What a project's file may say, checked. The rest is named among the problems."""
    if not os.path.lexists(path):
        return {}
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(paths.outermost_root(path.parent))):
        layers.problems.append(f"{path}: a link to a file outside the project (the file is ignored)")
        return {}
    return values_of(layers, layers.read(path), path)


def values_of(layers: Layers, document: Mapping[str, Any], path: Path) -> Values:
    given = fields.flatten(document if path.name == PROJECT_FILE else {"conduct": document})
    return {name: value for name, each in given if (value := layers.allowed_in_project(name, each, str(path)))}


def tightened(held: Mapping[str, Values], now: Mapping[str, Values]) -> tuple[dict[str, Values], tuple[str, ...]]:
    """The stricter of each value, and a description of every change that was not taken."""
    files = {path: _stricter(held.get(path, {}), now.get(path, {})) for path in (*held, *now)}
    waiting = [f"{path} {each}" for path, values in files.items() for each in _loosenings(values, now.get(path, {}))]
    return {path: values for path, values in files.items() if values}, tuple(waiting)


def files_above(folders: Iterable[str]) -> list[Path]:
    """The project files that exist in or above these folders, in their checkouts."""
    return [path for folder in folders for path in project_files(Path(folder)) if os.path.isfile(path)]


def _stricter(held: Values, now: Values) -> Values:
    modes = {name: max(held[name], now[name], key=MODES.index) for name in held if name in now and ".mode" in name}
    constraints = tuple(dict.fromkeys((*held.get(CONSTRAINTS, ()), *now.get(CONSTRAINTS, ()))))
    skip = tuple(each for each in now.get(SKIP, ()) if each in held.get(SKIP, ()))
    rules = tuple(dict.fromkeys(map(read_rule, (*held.get(RULES, ()), *now.get(RULES, ())))))
    stricter = modes | {CONSTRAINTS: constraints, RULES: rules, SKIP: skip}
    return {name: value for name, value in stricter.items() if value}


def _loosenings(kept: Values, now: Values) -> Iterator[str]:
    yield from (f'drops "{quote(each)}"' for each in kept.get(CONSTRAINTS, ()) if each not in now.get(CONSTRAINTS, ()))
    yield from (f'drops "{quote(wording_of(each))}"' for each in kept.get(RULES, ()) if each not in now.get(RULES, ()))
    yield from (f"skips {quote(each)}" for each in now.get(SKIP, ()) if each not in kept.get(SKIP, ()))
    yield from (f"sets {name} to {now[name]}" for name in now if ".mode" in name and now[name] != kept.get(name))
