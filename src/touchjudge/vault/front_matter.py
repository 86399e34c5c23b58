"""Reading a note's front matter, JSON or YAML, with each value as its author spelt it."""

import json
import re
from collections.abc import Iterable
from functools import cache
from typing import Any

MAX_DEPTH = 20
MAX_VALUES = 50_000
_TOO_DEEP = f"its front matter is nested more than {MAX_DEPTH} deep"
_ENTRY = re.compile(r"^(\w[\w -]{0,80}):[ \t]+(\S.*?)[ \t]*$(?!\n[ \t]+\S)", re.MULTILINE)
_MOST_REPAIRED = 200
# A guess at one of these could show a note that its author meant to hide.
_HIDING = "visibility private gizli tags tag trust trusted kind status validity remote_allowed sensitivity".split()


class _OverLimitError(ValueError):
    """The front matter may be valid, but would cost too much to read."""


def parse(source: str) -> dict[str, Any]:
    """Raises ValueError with the cause."""
    try:
        found = json.loads(source, parse_float=_number)
    except (ValueError, RecursionError):
        found = _lenient_yaml(source)
    if not isinstance(front := _plain(found), dict | None):
        raise ValueError("its front matter is not a set of keys and values")
    return front or {}


def _lenient_yaml(source: str) -> object:
    """People write `title: Postgres: why` and `created: {{date}}`, which are not YAML and can mean only one thing."""
    try:
        return _yaml(source)
    except _OverLimitError:
        raise
    except ValueError:
        return _yaml(_ENTRY.sub(_quoted_if_invalid, source, _MOST_REPAIRED))


def _quoted_if_invalid(entry: re.Match[str]) -> str:
    try:
        _yaml(entry[0])
    except _OverLimitError:
        raise
    except ValueError:
        if entry[1].strip().lower() not in _HIDING and not entry[2].startswith(("*", "!")):
            return f"{entry[1]}: {json.dumps(entry[2], ensure_ascii=False)}"
    return entry[0]


def _yaml(source: str) -> object:
    import yaml

    try:
        # In older releases the C loader recurses with no limit, and `<<` copies whatever its aliases stand for.
        if len(source) > 500 or "*" in source:
            _measure(yaml.parse(source, _loader()))
        return yaml.load(source, _loader())
    except _OverLimitError:
        raise
    except Exception as error:  # A tagged value, such as `!!binary x`, can raise almost anything.
        mark = getattr(error, "problem_mark", None)
        cause = f"{getattr(error, 'problem', error)}" + (f" (its line {mark.line + 1})" if mark else "")
        raise ValueError(f"its front matter is neither JSON nor YAML: {cause}") from error


@cache
def _loader() -> Any:
    """YAML 1.1 would read 01234 as 668, 12:30 as 750, and the country code NO as false."""
    import yaml

    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    readers = {"int": _number, "float": _number, "timestamp": str, "bool": _truth}
    for tag, read in readers.items():
        loader.add_constructor(f"tag:yaml.org,2002:{tag}", lambda _, node, read=read: read(node.value))
    return loader


def _number(text: str) -> float | str:
    """A number only where it would be written back the same."""
    if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text):
        return int(text)
    return float(text) if re.fullmatch(r"-?[0-9]+\.[0-9]+", text) and str(float(text)) == text else text


def _truth(text: str) -> bool | str:
    return {"true": True, "false": False}.get(text.lower(), text)


def _measure(events: Iterable[Any]) -> None:
    """Raises ValueError for YAML that is too deep, or too large once its aliases are written out."""
    import yaml

    count = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, count))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = count - before
        count += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else isinstance(event, yaml.NodeEvent)
        if isinstance(event, yaml.AliasEvent) and any(anchor == event.anchor for anchor, _ in opened):
            raise _OverLimitError("its front matter has an alias inside its own anchor")
        if len(opened) > MAX_DEPTH:
            raise _OverLimitError(_TOO_DEEP)
        if count > MAX_VALUES:
            raise _OverLimitError(f"its front matter has over {MAX_VALUES:,} values once its aliases are written out")


def _plain(value: object, depth: int = 1) -> object:
    """Lists, mappings with text keys, and values that can be shown. YAML has pairs, sets and endless numbers too."""
    if isinstance(value, int) and value.bit_length() > 1000:
        raise ValueError("its front matter holds a number that is too long. Put it in quotes.")
    if not isinstance(value, dict | list | tuple | set):
        return value
    if depth > MAX_DEPTH:
        raise ValueError(_TOO_DEEP)
    if isinstance(value, dict):
        return {str(_plain(key)): _plain(item, depth + 1) for key, item in value.items()}
    return [_plain(item, depth + 1) for item in value]
