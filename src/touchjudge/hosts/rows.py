"""JSON as hosts really write it. A value of the wrong type reads as an empty one, so formats can drift."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from typing import Any, BinaryIO

import msgspec

from touchjudge.errors import InputError

Row = dict[str, Any]

MAX_RECORD_BYTES = 64 * 2**20
"""The longest line, and the largest transcript that is one JSON document."""
_CHUNK_BYTES = 2**20
_LAST_SECOND = 2**33
_NUMBER = (int, float)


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
    return chain.from_iterable(json_chunks(file, 1))


def json_chunks(file: BinaryIO, most: int, first: int = 1) -> Iterator[list[tuple[int, Any]]]:
    """What `json_lines` gives, `most` lines at a time, or fewer if they are long."""
    chunk: list[tuple[int, Any]] = []
    size = 0
    for number, line in enumerate(iter(partial(file.readline, MAX_RECORD_BYTES), b""), first):
        size += len(line)
        if len(line) >= MAX_RECORD_BYTES:
            while line and not line.endswith(b"\n"):
                line = file.readline(2**20)
            chunk.append((number, None))
        elif len(line) > 1000 or line.strip(b"\xef\xbb\xbf \t\r\n"):
            chunk.append((number, decode(line)))
        if len(chunk) >= most or size >= _CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    yield chunk


def as_row(value: object) -> Row:
    return value if isinstance(value, dict) else {}


def as_rows(value: object) -> list[Row]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_integer(value: object) -> int | None:
    """Tools that pass JSON through a data frame write 3 as 3.0."""
    return int(value) if isinstance(value, _NUMBER) and abs(value) < 2**40 else None


def total(row: Row, *keys: str) -> int:
    count = 0
    for key in keys:
        count += as_integer(row.get(key)) or 0
    return count


def texts(content: object) -> list[str]:
    """The text blocks of a message's content, which may also be one string."""
    if isinstance(content, str):
        return [content]
    blocks = content if isinstance(content, list) else ()
    return [block["text"] for block in blocks if isinstance(block, dict) and isinstance(block.get("text"), str)]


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
    if not isinstance(stamp, _NUMBER) or not 0 < stamp < _LAST_SECOND * 1000:
        return None
    return float(stamp) if stamp < _LAST_SECOND else stamp / 1000
