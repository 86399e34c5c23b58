"""Changing the user's file, with its comments and layout kept."""

from collections.abc import Mapping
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
    path = user_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(".config.lock"), timeout=5):
            document = _read(path)
            for name, value in values.items():
                *tables, key = (["projects", project] if project else []) + name.split(".")
                holder: Any = document
                for depth, table in enumerate(tables, 1):
                    spelling = table if table == project else _as_spelt(table, holder)
                    holder = holder.setdefault(spelling, tomlkit.table(is_super_table=depth < len(tables)))
                    if not isinstance(holder, dict):
                        raise InputError(f"{path}: `{table}` is not a table, so the file was left alone")
                holder[_as_spelt(key, holder)] = value
            replace_text(path, tomlkit.dumps(document))
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from error
    except UnicodeEncodeError as error:
        raise InputError(f"{path}: cannot hold a name that is not UTF-8, so it was left alone") from error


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
