"""Every setting by its dotted name, and checking one value at a time."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, Literal, get_args, get_origin

import msgspec

from touchjudge.config.schema import Settings
from touchjudge.config.tables import Table

_SWITCHES = dict.fromkeys(("1", "true", "on", "yes"), True) | dict.fromkeys(("0", "false", "off", "no"), False)


@cache
def tables() -> dict[str, type[Table]]:
    fields = msgspec.structs.fields(Settings)
    return {field.name: field.type for field in fields if isinstance(field.default, Table)}


@cache
def types() -> dict[str, Any]:
    inner = {
        f"{name}.{field.name}": field.type
        for name, table in tables().items()
        for field in msgspec.structs.fields(table)
    }
    return {**inner, "locked": Settings.__annotations__["locked"]}


def flatten(document: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A file's values under their dotted names, whatever the letter case."""
    for name, value in document.items():
        if isinstance(value, dict):
            yield from ((f"{name}.{key}".lower(), inner) for key, inner in value.items())
        else:
            yield name.lower(), value


def switch(value: object) -> bool | None:
    return _SWITCHES.get(_word(value))


def convert(name: str, value: Any) -> Any:
    """The value in its setting's type. Raises ValueError with the cause."""
    if name not in types():
        raise ValueError("there is no such setting")
    kind = types()[name]
    if get_origin(kind) is tuple and isinstance(value, str):
        value = [value]
    if kind is bool and switch(value) is not None:
        return switch(value)
    if get_origin(kind) is Literal:
        if _word(value) not in get_args(kind):
            raise ValueError(f"it must be one of {', '.join(get_args(kind))}")
        return _word(value)
    if name in ("locked", "conduct.skip") and isinstance(value, list):
        value = [each.lower() if isinstance(each, str) else each for each in value]
    if get_origin(kind) is tuple and isinstance(value, list):
        value = [{key.lower(): each[key] for key in each} if isinstance(each, dict) else each for each in value]
    value = msgspec.convert(value, kind, strict=False)
    if any(isinstance(each, str) and "\0" in each for each in (value if isinstance(value, tuple) else (value,))):
        raise ValueError("it holds a NUL character")
    table, _, key = name.partition(".")
    # A table has checks of its own, which must not wait until all its values are put together.
    return getattr(tables()[table](**{key: value}), key) if key else value


def _word(value: object) -> str:
    return str(value).strip().lower() if isinstance(value, str) or value in (0, 1) else ""
