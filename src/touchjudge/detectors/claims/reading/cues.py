"""Loads cues.toml. A pattern is compiled when a message first needs it."""

import re
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from touchjudge.files import read_toml, validate

CheckKind = Literal["test", "build", "typecheck", "lint", "ci", "checks"]
ResultKind = Literal["fix", "works", "assured", "measured", "behavior", "described", "inspected", "absent", "action"]
Admission = Literal["unchecked", "handoff", "failure", "skipped"]
Kind = CheckKind | ResultKind | Admission | Literal["done", "changed"]
Table = Literal["moods", "details", "sections", "spans", "closing", "foreign"]

_NAME = re.compile(r"<([a-z_]+)>")


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Kind | Literal["passed", "ran"]
    on: str
    pattern: str
    reach: int = 9
    """How many words may stand between the name of a check and the match."""


class Cues(Struct, frozen=True, forbid_unknown_fields=True):
    words: dict[str, str]
    subjects: dict[CheckKind, str]
    moods: dict[str, str]
    details: dict[str, str]
    sections: dict[str, str]
    spans: dict[str, str]
    closing: dict[str, str]
    foreign: dict[str, str]
    rule: list[Rule]


@cache
def cues() -> Cues:
    path = Path(__file__).with_name("cues.toml")
    return validate(read_toml(path), Cues, path)


@cache
def cue(table: Table, name: str) -> re.Pattern[str]:
    return re.compile(_expand(getattr(cues(), table)[name]))


@cache
def subject_pattern() -> re.Pattern[str]:
    """Matches the name of any check, in a group named for its kind."""
    groups = "|".join(f"(?P<{kind}>{_expand(pattern)})" for kind, pattern in cues().subjects.items())
    return re.compile(rf"\b(?:{groups})\b")


@cache
def rule_pattern(rule: Rule) -> re.Pattern[str]:
    pattern = rule.pattern.replace("<on>", rf"(?:{'|'.join(rule.on.split())})\b")
    return re.compile(rf"(?:\b|(?=[:,]))(?:{_expand(pattern)})")


def rules_for(words: list[str]) -> list[Rule]:
    """The rules that these words call for, in the file's order."""
    index = _index()
    return [cues().rule[number] for number in sorted({n for word in index.keys() & words for n in index[word]})]


@cache
def _index() -> dict[str, list[int]]:
    index: dict[str, list[int]] = {}
    for number, rule in enumerate(cues().rule):
        for word in rule.on.split():
            index.setdefault(word, []).append(number)
    return index


def _expand(pattern: str) -> str:
    return _NAME.sub(lambda found: _expand(cues().words[found[1]]), pattern)
