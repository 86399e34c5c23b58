"""Reading one note: JSON, YAML or no front matter, then the body."""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec import Struct

MAX_NOTE_BYTES = 2 * 2**20
MAX_FRONT_CHARS = 64_000
MAX_DEPTH = 20
MAX_VALUES = 50_000
_TOO_DEEP = f"its front matter is nested more than {MAX_DEPTH} deep"

_OPENING = re.compile(r"\s*^---[ \t]*\n", re.MULTILINE)
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_HEADING = re.compile(r"^# +(\S.*)", re.MULTILINE)


class _OverLimitError(ValueError):
    """The front matter may be valid, but would cost too much to read."""


class Note(Struct, frozen=True):
    """`path` is relative to the vault, and the keys of `front` are in lower case. A note with a `fault` is hidden."""

    path: str
    sha256: str = ""
    front: dict[str, Any] = {}
    body: str = ""
    fault: str = ""

    @property
    def id(self) -> str:
        return self.field("id") or default_id(self.path)

    @property
    def title(self) -> str:
        heading = _HEADING.search(self.body, 0, 500)
        return self.field("title") or (heading[1].strip() if heading else Path(self.path).stem)

    def field(self, key: str) -> str:
        return next(iter(self.fields(key)), "")

    def fields(self, *keys: str) -> list[str]:
        """The plain values under these keys, whether each holds one value, a list or a mapping."""
        values: list[Any] = [self.front.get(key) for key in keys]
        # YAML reads an unquoted list of [[wikilinks]] as lists three deep.
        for _ in range(3):
            values = [item for value in values[:1000] for item in _items(value)[:1000]]
        return [str(value).strip() for value in values if value is not None and not isinstance(value, list | dict)]


def default_id(path: str) -> str:
    return "md-" + hashlib.sha256(path.encode(errors="replace")).hexdigest()[:24]


def read_note(root: Path, path: str) -> Note:
    """Never raises: what went wrong is the note's `fault`."""
    try:
        with open(root / path, "rb") as file:
            data = file.read(MAX_NOTE_BYTES + 1)
    except OSError as error:
        return Note(path, fault=f"cannot be read: {error.strerror}")
    sha256 = hashlib.sha256(data).hexdigest()
    text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    try:
        _check_text(data, text)
        front, body = split_front_matter(text)
    except ValueError as error:
        return Note(path, sha256, body=text, fault=str(error))
    return Note(path, sha256, front, body)


def split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Raises ValueError with the cause."""
    opening = _OPENING.match(text)
    if opening is None:
        return {}, text
    closing = _CLOSING.search(text, opening.end(), opening.end() + MAX_FRONT_CHARS)
    if closing is None:
        raise ValueError(f"its front matter has no closing --- line within {MAX_FRONT_CHARS:,} characters")
    front = _plain(_parse(text[opening.end() : closing.start()]))
    if not isinstance(front, dict | None):
        raise ValueError("its front matter is not a set of keys and values")
    return {key.strip().lower(): value for key, value in (front or {}).items()}, text[closing.end() :].lstrip("\n")


def _check_text(data: bytes, text: str) -> None:
    if len(data) > MAX_NOTE_BYTES:
        raise ValueError(f"larger than the limit of {MAX_NOTE_BYTES:,} bytes")
    if "\0" in text or text.count("\ufffd") != data.count("\ufffd".encode()):
        raise ValueError("not UTF-8 text. Save it as UTF-8.")
    if "\n>>>>>>> " in text and "\n=======" in text and "\n<<<<<<< " in f"\n{text}":
        raise ValueError("holds merge-conflict markers")


def _parse(source: str) -> object:
    try:
        return json.loads(source)
    except (ValueError, RecursionError):
        pass
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        # In older releases the C loader recurses with no limit, and `<<` copies whatever its aliases stand for.
        if len(source) > 500 or "*" in source:
            _measure(yaml.parse(source, loader))
        return yaml.load(source, loader)
    except _OverLimitError:
        raise
    except Exception as error:  # A tagged value, such as `!!bool maybe`, can raise almost anything.
        mark = getattr(error, "problem_mark", None)
        cause = f"{getattr(error, 'problem', error)}" + (f" (its line {mark.line + 1})" if mark else "")
        raise ValueError(f"its front matter is neither JSON nor YAML: {cause}") from error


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


def _items(value: object) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else [value]
