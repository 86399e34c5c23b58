"""JSON as hosts really write it. A value of the wrong type reads as an empty one, so formats can drift."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, BinaryIO

import msgspec

from touchjudge.errors import InputError

Row = dict[str, Any]

MAX_RECORD_BYTES = 64 * 2**20
"""The longest line, and the largest transcript that is one JSON document."""
_LAST_SECOND = 2**33


class NoTranscriptError(InputError):
    """The file can be read, but is in no format that we know."""


def decode(data: bytes | str) -> Any:
    """The value, or None if `data` is no JSON or is nested too deeply to decode."""
    try:
        return msgspec.json.decode(data)
    except RecursionError:
        return None
    except ValueError:
        return _decode_leniently(data if isinstance(data, str) else data.decode("utf-8-sig", "replace"))


def _decode_leniently(source: str) -> Any:
    """JavaScript cuts strings inside a surrogate pair, and Python writes NaN. msgspec refuses both."""
    try:
        value = json.loads(source, parse_constant=lambda _: None)
        return msgspec.json.decode(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
    except (ValueError, RecursionError):
        return None


def json_lines(file: BinaryIO) -> Iterator[tuple[int, Any]]:
    """Each line that is not blank, by its number. A broken or overlong line has the value None."""
    for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD_BYTES), b""), 1):
        if len(line) < MAX_RECORD_BYTES:
            if len(line) > 1000 or line.strip(b"\xef\xbb\xbf \t\r\n"):
                yield number, decode(line)
            continue
        while line and not line.endswith(b"\n"):
            line = file.readline(2**20)
        yield number, None


def as_row(value: object) -> Row:
    return value if isinstance(value, dict) else {}


def as_rows(value: object) -> list[Row]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_integer(value: object) -> int | None:
    """Tools that pass JSON through a data frame write 3 as 3.0."""
    return int(value) if isinstance(value, int | float) and abs(value) < 2**40 else None


def total(row: Row, *keys: str) -> int:
    return sum([as_integer(row.get(key)) or 0 for key in keys])


def texts(content: object) -> list[str]:
    """The text blocks of a message's content, which may also be one string."""
    if isinstance(content, str):
        return [content]
    return [block["text"] for block in as_rows(content) if isinstance(block.get("text"), str)]


def joined(content: object) -> str:
    return "\n".join(texts(content))


def seconds(stamp: object) -> float | None:
    """Unix time from ISO 8601, from seconds or from milliseconds."""
    if isinstance(stamp, str):
        try:
            moment = datetime.fromisoformat(stamp)
        except ValueError:
            return None
        stamp = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        return stamp if 0 < stamp < _LAST_SECOND else None
    if not isinstance(stamp, int | float) or not 0 < stamp < _LAST_SECOND * 1000:
        return None
    return float(stamp) if stamp < _LAST_SECOND else stamp / 1000
