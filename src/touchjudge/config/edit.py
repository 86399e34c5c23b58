"""Changing the user's file, with its comments and layout kept."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit
from filelock import FileLock
from tomlkit.exceptions import TOMLKitError

from touchjudge.config.layers import MAX_FILE_BYTES
from touchjudge.config.load import user_file
from touchjudge.errors import InputError
from touchjudge.files import read_text, read_toml, replace_text


def save(values: Mapping[str, object], project: str | None = None) -> None:
    """Set each `table.key`, for the user or for one project. A file that does not parse is left alone."""
    with _editing(user_file()) as document:
        for name, value in values.items():
            holder, key = _find(document, name, project, user_file())
            holder[key] = value


def extend(name: str, items: Sequence[object], project: str | None, path: Path) -> None:
    """Add to the list `table.key`."""
    with _editing(path) as document:
        holder, key = _find(document, name, project, path)
        if isinstance(holder.get(key), list):
            for item in items:
                holder[key].append(item)
        else:
            holder[key] = [holder[key], *items] if key in holder else list(items)


@contextmanager
def _editing(path: Path) -> Iterator[tomlkit.TOMLDocument]:
    try:
        user_file().parent.mkdir(parents=True, exist_ok=True)
        with FileLock(user_file().with_name(".config.lock"), timeout=5):
            yield (document := _read(path))
            replace_text(path, tomlkit.dumps(document))
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from error
    except UnicodeEncodeError as error:
        raise InputError(f"{path}: cannot hold a name that is not UTF-8, so it was left alone") from error


def _find(document: tomlkit.TOMLDocument, name: str, project: str | None, path: Path) -> tuple[Any, str]:
    """The table that holds the setting, made if need be, and the key as it is spelt there."""
    *tables, key = (["projects", project] if project else []) + name.split(".")
    holder: Any = document
    for depth, table in enumerate(tables, 1):
        spelling = table if table == project else _as_spelt(table, holder)
        holder = holder.setdefault(spelling, tomlkit.table(is_super_table=depth < len(tables)))
        if not isinstance(holder, dict):
            raise InputError(f"{path}: `{table}` is not a table, so the file was left alone")
    return holder, _as_spelt(key, holder)


def _read(path: Path) -> tomlkit.TOMLDocument:
    if not path.exists():
        return tomlkit.document()
    try:
        # A value saved in a file that loading ignores would have no effect.
        read_toml(path, MAX_FILE_BYTES)
        return tomlkit.parse(read_text(path))
    except InputError as error:
        raise InputError(f"{error} (the file was left alone)") from error
    except (TOMLKitError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML, so it was left alone: {error}") from error


def _as_spelt(name: str, holder: Mapping[str, Any]) -> str:
    """Names are read in any letter case, and the last one wins."""
    return next((each for each in reversed(list(holder)) if each.lower() == name), name)
