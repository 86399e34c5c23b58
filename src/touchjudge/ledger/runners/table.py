"""The table of tools in runners.toml, and reading one tool's summary out of a command's output."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Literal

from ahocorasick_rs import BytesAhoCorasick
from msgspec import Struct

from touchjudge.files import read_toml, validate
from touchjudge.ledger.records import Outcome, RunKind

_MEANINGS = {
    word: meaning
    for meaning, words in {
        "passed": "passed pass passing successful succeeded",
        "failed": "failed fail failing failure failures error errors exceptions",
        "skipped": "skipped skip skips pending ignored incomplete",
        "total": "total test tests example examples runs run ran",
    }.items()
    for word in words.split()
}
_NUMBER_FIRST = re.compile(r"(?P<number>\d+) (?:tests? (?=successful|failed|skipped))?(?P<word>[A-Za-z]+)")
_LABEL_FIRST = re.compile(r"(?P<word>(?:expected )?[A-Za-z]+)[:= ] *(?P<number>\d+)")


class Summary(Struct, frozen=True):
    tool: str
    kind: RunKind
    outcome: Outcome
    line: str
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    whole: bool = True
    """False if the line speaks for only a part of the run."""


class Runner(Struct, frozen=True, forbid_unknown_fields=True):
    kind: RunKind
    commands: tuple[str, ...] = ()
    cues: tuple[str, ...] = ()
    counts: str = ""
    labels_first: bool = False
    failed: str = ""
    passed: str = ""
    empty: str = ""
    partial: Literal["", "passed", "counts"] = ""
    own: bool = False

    def read(self, tool: str, output: str) -> Summary | None:
        """`output` starts with a newline."""
        matches = list(line_pattern(self.counts).finditer(output)) if self.counts else []
        passed, failed, skipped = self._count([match[0] for match in matches]) if matches else (None, None, None)
        counted = "; ".join(dict.fromkeys(line_of(match) for match in matches[-3:]))
        outcome: Outcome
        if failed:
            outcome, line = "failed", counted
        elif line := first_line(self.failed, output):
            outcome = "failed"
        elif passed is not None:
            outcome, line = "passed" if passed else "empty", counted
        elif line := first_line(self.passed, output):
            outcome = "passed"
        elif line := first_line(self.empty, output):
            outcome = "empty"
        else:
            return None
        whole = not self.partial or (self.partial == "passed" and bool(matches))
        return Summary(tool, self.kind, outcome, line, passed, failed, skipped, whole)

    def _count(self, lines: list[str]) -> tuple[int | None, int, int]:
        totals: Counter[str] = Counter()
        for line in lines:
            pairs = [
                (m["word"], m["number"]) for m in (_LABEL_FIRST if self.labels_first else _NUMBER_FIRST).finditer(line)
            ]
            # A line with no number, such as Go's "--- PASS:", stands for one test.
            for word, number in pairs or [(line.strip("-: \n\t"), "1")]:
                totals[_MEANINGS.get(word.lower(), "")] += int(number[:9])
        failed, skipped = totals["failed"], totals["skipped"]
        if totals.keys() == {"failed"} and not failed:
            return None, 0, 0  # "Failed: 0", cut from its summary, does not say how many ran.
        return totals.get("passed", max(0, totals["total"] - failed - skipped)), failed, skipped


@cache
def runners() -> dict[str, Runner]:
    path = Path(__file__).with_name("runners.toml")
    return validate(read_toml(path), dict[str, Runner], path)


def cued(output: str) -> list[str]:
    """The tools that may have written `output`, in the table's order."""
    search, tools = _cues()
    hits = search.find_matches_as_indexes(output.encode(errors="replace"), overlapping=True)
    found = {tool for index in {hit[0] for hit in hits} for tool in tools[index]}
    return list(filter(found.__contains__, runners()))


@cache
def _cues() -> tuple[BytesAhoCorasick, list[list[str]]]:
    """One search for all cues, and the tools of each."""
    index: dict[str, list[str]] = {}
    for tool, runner in runners().items():
        for cue in runner.cues:
            index.setdefault(cue, []).append(tool)
    return BytesAhoCorasick([cue.encode() for cue in index]), list(index.values())


@cache
def line_pattern(pattern: str) -> re.Pattern[str]:
    # A literal newline in front lets the engine skip from line to line, which `^` does not.
    return re.compile(rf"\n[ \t]*+(?:{pattern})", re.MULTILINE)


def first_line(pattern: str, output: str) -> str:
    """The first line at whose start `pattern` matches, or nothing. `output` starts with a newline."""
    match = line_pattern(pattern).search(output) if pattern else None
    return line_of(match) if match else ""


def line_of(match: re.Match[str]) -> str:
    text = match.string
    end = text.find("\n", match.end())
    return text[match.start() : end if end >= 0 else None].strip("= \t\n")
