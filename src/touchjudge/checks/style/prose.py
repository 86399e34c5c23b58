"""`lint`: the tells in one text, with their places and a score."""

import math
import os
from collections import Counter

from msgspec import Struct

from touchjudge.checks.style import code
from touchjudge.checks.style.registers import Register
from touchjudge.checks.style.scanning import Hit, Scan
from touchjudge.config.tables.style import Style
from touchjudge.errors import InputError
from touchjudge.findings import Evidence, Finding
from touchjudge.redaction import redact
from touchjudge.text import printable

MAX_CHARACTERS = 2_000_000
# Added to a text's length, so that one hit does not sink a short text.
_PRIOR_WORDS = 200
_QUOTE_LENGTH = 120


class PlacedFinding(Finding, frozen=True):
    column: int = 0


class Report(Struct, frozen=True):
    path: str
    register: Register
    words: int
    score: float
    """Higher is more tells. It grows with the number of different tells faster than with repeats of one."""
    findings: tuple[PlacedFinding, ...]
    unchecked: tuple[str, ...] = ()
    """What could not be checked, and why."""


def lint(text: str, path: str | os.PathLike[str] = "") -> Report:
    """Find tells with the default settings. `path` gives the register and the language, and is never opened."""
    return lint_with(Style(), text, os.fspath(path))


def lint_with(style: Style, text: str, path: str, register: Register | None = None) -> Report:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path or 'text'}: longer than the limit of {MAX_CHARACTERS:,} characters")
    scan = Scan(text, path, style, register)
    hits = scan.prose_hits()
    if code.is_checked(path):
        hits = sorted(hits + code.find(scan))
    findings = tuple(as_findings(hits, scan.lines))
    return Report(path, scan.register, scan.words, _score(hits, scan.words), findings, tuple(scan.unchecked))


def as_findings(hits: list[Hit], lines: list[str]) -> list[PlacedFinding]:
    masked = {line: redact(lines[line - 1]) for line in {hit.line for hit in hits}}
    findings = []
    for hit in hits:
        text = masked[hit.line]
        start = max(0, min(hit.column - _QUOTE_LENGTH // 2, len(text) - _QUOTE_LENGTH))
        text = text[start : start + _QUOTE_LENGTH].strip()
        evidence = (Evidence(hit.line, text if text.isprintable() else printable(text)),)
        findings.append(
            PlacedFinding(f"style.{hit.id}", hit.action, hit.fix, hit.line, None, evidence, column=hit.column)
        )
    return findings


def _score(hits: list[Hit], words: int) -> float:
    counts = Counter((hit.id, hit.weight) for hit in hits)
    per_thousand = 1000 / (words + _PRIOR_WORDS)
    return round(math.fsum(weight * math.log1p(count * per_thousand) for (_, weight), count in counts.items()), 2)
