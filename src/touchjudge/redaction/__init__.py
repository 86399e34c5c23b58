"""Masking secrets. They are always looked for before text is cut, so that no cut hides one from its pattern."""

import re
from functools import lru_cache
from itertools import islice
from typing import Any

from touchjudge.redaction.assignments import Span, is_secret_value, names_secret
from touchjudge.redaction.files import DIFF_CUE, is_secret_file, secret_hunks
from touchjudge.redaction.shapes import LONGEST_SECRET, LOOKAHEAD, find_secrets, own_keys, remember
from touchjudge.text import printable, strip_escapes

__all__ = ["CUT", "MASK", "excerpt", "excerpt_all", "is_secret_file", "masked_as_in", "quote", "redact", "remember"]

MASK = "[redacted]"
CUT = " [...] "
_MAX_ITEMS = 50
_SHORT = 200
_LONG_WORD = re.compile(r"\S{6,}")
_UNLIKE_A_WORD = re.compile(r"[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z]|[A-Z]{6}")


def redact(text: str) -> str:
    return _masked(text, 0, len(text))


def excerpt(text: str, limit: int, keep: Span | None = None) -> str:
    """Masked and printable, in at most `limit` characters: two thirds from the head and one third from the tail.

    The part at the offsets `keep` survives too, and may take up to half of the room.
    """
    if len(text) <= min(limit, _SHORT):
        return _cut(_short(text, own_keys()), limit)
    if keep is not None and len(text) > limit:
        middle = _part(text, keep[0], min(keep[1], keep[0] + limit // 2))[: limit // 2]
        around = limit - len(middle) - 2 * len(CUT)
        head = _part(text, 0, min(keep[0], around - around // 3))[: around - around // 3]
        return CUT.join((head, middle, _tail(text, max(keep[1], len(text) - around // 3), around // 3)))
    text = strip_escapes(text)
    if len(text) <= limit + 3 * LOOKAHEAD:
        return _cut(redact(printable(text)), limit)
    room = max(0, limit - len(CUT))
    head = _part(text, 0, room - room // 3)[: room - room // 3]
    return head + CUT + _tail(text, len(text) - room // 3, room // 3)


def excerpt_all(value: Any, limit: int, depth: int = 6, *, secret: bool = False) -> Any:
    """`excerpt` for every string in JSON-like data. Long lists and deep nesting are cut too.

    Every string under a key that names a secret is masked whole.
    """
    if isinstance(value, str):
        return MASK if secret and is_secret_value(value) else excerpt(value, limit)
    if not isinstance(value, dict | list | tuple):
        return value
    if depth == 0:
        return CUT
    if not isinstance(value, dict):
        return [excerpt_all(item, limit, depth - 1, secret=secret) for item in value[:_MAX_ITEMS]]
    names = {key: str(value.get("name", "") if key == "value" else key)[:200] for key in islice(value, _MAX_ITEMS)}
    return {
        excerpt(str(key), 100): excerpt_all(value[key], limit, depth - 1, secret=secret or names_secret(name))
        for key, name in names.items()
    }


def quote(text: str, limit: int = 240) -> str:
    """An excerpt on one line, as evidence."""
    return " ".join(excerpt(text.strip(), limit).split())


def masked_as_in(source: str, quoted: str) -> str:
    """A quote that was cut from `source`, without the pieces of secrets that the cut parted from their pattern."""

    def in_place(word: re.Match[str]) -> str:
        at = source.find(word[0]) if _UNLIKE_A_WORD.search(word[0]) else -1
        return word[0] if at < 0 else _part(source, at, at + len(word[0]))

    return _LONG_WORD.sub(in_place, quoted)


@lru_cache(maxsize=4096)
def _short(text: str, keys: frozenset[str]) -> str:
    """Argument names and paths come again and again. A newly remembered key makes for new entries."""
    return redact(printable(text))


def _cut(masked: str, limit: int) -> str:
    if len(masked) <= limit:
        return masked
    room = max(0, limit - len(CUT))
    return masked[: room - room // 3] + CUT + masked[len(masked) - room // 3 :]


def _tail(text: str, start: int, size: int) -> str:
    return _part(text, start, len(text))[-size:] if size > 0 else ""


def _part(text: str, start: int, end: int) -> str:
    """`text[start:end]`, printable, with the secrets masked that a look at the text around it finds."""
    origin = _safe_start(text, start)
    # An escape code that lies across an offset would leave half of itself behind, in the middle of a secret.
    start, end = _outside_escape(text, start), _outside_escape(text, end)
    before, inside = printable(text[origin:start]), printable(text[start:end])
    after = printable(text[end : end + LOOKAHEAD])
    if len(after) < min(LOOKAHEAD, len(text) - end):
        after = printable(text[end : end + LONGEST_SECRET])[:LOOKAHEAD]
    return _masked(before + inside + after, len(before), len(before) + len(inside))


def _safe_start(text: str, start: int) -> int:
    """A place before `start` that is inside no secret: the start of an earlier line, a key block or a diff."""
    if start <= 0:
        return 0
    floor = max(0, start - LONGEST_SECRET)
    line = max(floor, text.rfind("\n", floor, max(floor, start - LOOKAHEAD // 2)))
    if (diff := text.rfind(DIFF_CUE, floor, start)) >= 0 and secret_hunks(text, diff):
        line = min(line, max(floor, text.rfind("\n", floor, diff)))
    begin = text.rfind("-----BEGIN", floor, line)
    return begin if begin >= 0 and text.find("-----END", begin, line) < 0 else line


def _outside_escape(text: str, at: int) -> int:
    escape = text.rfind("\x1b", max(0, at - 30), at)
    return escape if escape >= 0 and "\x1b" in strip_escapes(text[escape:at]) else at


def _masked(text: str, start: int, end: int) -> str:
    pieces: list[str] = []
    at = start
    for first, last in sorted(find_secrets(text)) if len(text) > 7 else ():
        if first < end and last > at:
            pieces += [text[at:first], MASK] if first > at or not pieces else []
            at = last
    return "".join(pieces) + text[at:end]
