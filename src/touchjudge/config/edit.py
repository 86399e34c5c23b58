"""Changing the user's file, with its comments and layout kept."""

from collections.abc import Mapping
from typing import Any

import tomlkit
from filelock import FileLock
from tomlkit.exceptions import TOMLKitError

from touchjudge.config.load import user_file
from touchjudge.errors import InputError
from touchjudge.files import read_text, replace_text


def save(values: Mapping[str, object], project: str | None = None) -> None:
    """Set each `table.key`, for the user or for one project. A file that does not parse is left alone."""
    path = user_file()
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(".config.lock"), timeout=5):
        try:
            document = tomlkit.parse(read_text(path) if path.exists() else "")
        except TOMLKitError as error:
            raise InputError(f"{path}: not valid TOML, so it was left alone: {error}") from error
        for name, value in values.items():
            *tables, key = (["projects", project] if project else []) + name.split(".")
            holder: Any = document
            for depth, table in enumerate(tables, 1):
                holder = holder.setdefault(table, tomlkit.table(is_super_table=depth < len(tables)))
                if not isinstance(holder, dict):
                    raise InputError(f"{path}: `{table}` is not a table, so the file was left alone")
            holder[key] = value
        replace_text(path, tomlkit.dumps(document))
