"""The part of a check's output that shows what failed."""

import re
import zlib

from touchjudge.redaction import excerpt, redact
from touchjudge.text import strip_escapes

MAX_CHARS = 4000
_MAX_MARKS = 64
_BEFORE, _AFTER, _LAST = 2, 4, 8
_FAILING = (
    r"(?i:\b(?:fail(?:s|ed|ures?|ing)?|errors?|panic(?:ked)?|fatal|traceback|not ok)\b)|\w(?:Error|Exception)\b"
    r"|^E  |[✗✖×✘●]|^\S+:\d+:\d+: "
)
_FINE = r"(?i)^\W*(?:ok|pass(?:ed)?)\b|^\s*[✓✔]|(?:\bpassed|\.\.\. ok)\W*(?:\d+%\])?$"
_VARYING = r"0x[0-9a-f]+|/tmp/\S+|\d+(?:\.\d+)? ?m?s\b|:\d+|line \d+|\b\d+ (?=passed|skipped|total)"


def failing_part(output: str) -> str:
    """The first failures with the lines around them, and the end, where the summary is. Secrets are masked."""
    # Masked as a whole, since a key can span many lines.
    lines = _lines(redact(strip_escapes(output)))
    kept: set[int] = set()
    room = MAX_CHARS * 2 // 3
    for index in _failing(lines):
        around = set(range(max(index - _BEFORE, 0), min(index + _AFTER + 1, len(lines)))) - kept
        room -= sum(min(len(lines[each]), 300) + 1 for each in around)
        if room < 0:
            break
        kept |= around
    kept.update(range(max(len(lines) - _LAST * (1 if kept else 4), 0), len(lines)))
    shown = [
        ("[...]\n" if index and index - 1 not in kept else "") + excerpt(lines[index], 300) for index in sorted(kept)
    ]
    return excerpt("\n".join(shown), MAX_CHARS)


def marks_of(output: str) -> tuple[int, ...]:
    """Two runs that fail alike share these, whatever their times and line numbers."""
    lines = _lines(output)
    telling = [lines[index] for index in _failing(lines)] or lines[-_LAST:]
    plain = (re.sub(_VARYING, "", line[:300]).strip("= ") for line in telling[:_MAX_MARKS])
    return tuple(sorted({zlib.crc32(line.encode(errors="replace")) for line in plain}))


def _lines(output: str) -> list[str]:
    return [line.rstrip() for line in strip_escapes(output).splitlines() if line.strip()]


def _failing(lines: list[str]) -> list[int]:
    failing, fine = re.compile(_FAILING), re.compile(_FINE)
    return [index for index, line in enumerate(lines) if failing.search(line, 0, 300) and not fine.search(line[:300])]
