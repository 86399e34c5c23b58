"""Reading one note: JSON, YAML or no front matter, then the body."""

import hashlib
import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from touchjudge.vault import front_matter

MAX_NOTE_BYTES = 2 * 2**20
MAX_FRONT_CHARS = 64_000

_OPENING = re.compile(r"\s*^---[ \t]*\n", re.MULTILINE)
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_HEADING = re.compile(r"^# +(\S.*)", re.MULTILINE)


class Note(Struct, frozen=True):
    """`path` is relative to the vault, and the keys of `front` are in lower case. A note with a `fault` is hidden."""

    path: str
    sha256: str = ""
    front: dict[str, Any] = {}
    body: str = ""
    fault: str = ""
    header: str = ""
    """The front matter as it was written."""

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
        return parse_note(path, text, sha256)
    except ValueError as error:
        return Note(path, sha256, body=text, fault=str(error))


def split_front_matter(text: str) -> tuple[str, str]:
    """The lines between the two rules, and the body. Raises ValueError with the cause."""
    opening = _OPENING.match(text)
    if opening is None:
        return "", text
    closing = _CLOSING.search(text, opening.end(), opening.end() + MAX_FRONT_CHARS)
    if closing is None:
        raise ValueError(f"its front matter has no closing --- line within {MAX_FRONT_CHARS:,} characters")
    return text[opening.end() : closing.start()], text[closing.end() :].lstrip("\n")


def parse_note(path: str, text: str, sha256: str = "") -> Note:
    """Raises ValueError with the cause."""
    header, body = split_front_matter(text)
    front = front_matter.parse(header) if header else {}
    return Note(path, sha256, {key.strip().lower(): value for key, value in front.items()}, body, header=header)


def _check_text(data: bytes, text: str) -> None:
    if len(data) > MAX_NOTE_BYTES:
        raise ValueError(f"larger than the limit of {MAX_NOTE_BYTES:,} bytes")
    if "\0" in text or text.count("\ufffd") != data.count("\ufffd".encode()):
        raise ValueError("not UTF-8 text. Save it as UTF-8.")
    if "\n>>>>>>> " in text and "\n=======" in text and "\n<<<<<<< " in f"\n{text}":
        raise ValueError("holds merge-conflict markers")


def _items(value: object) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else [value]
