"""Which check a clause is about, and how much of it."""

import re
from collections.abc import Iterator
from typing import cast

from msgspec import structs

from touchjudge.detectors.claims.reading.claim import Claim
from touchjudge.detectors.claims.reading.clauses import Clause
from touchjudge.detectors.claims.reading.cues import CheckKind, cue, subject_pattern

_FAR = 5
_SINGULAR = re.compile(r"\b(?:passes|succeeds|is|was)\b")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_UNSPECIFIC = frozenset(
    "all the a an and of my our your its their these those both every each full whole entire complete existing test "
    "unit that with now so ran run i passes passed passing also then still".split()
)


def named_checks(text: str) -> tuple[CheckKind, ...]:
    return tuple(dict.fromkeys(map(_kind, subject_pattern().finditer(text))))


def subjects(clause: Clause, found: re.Match[str], start: int, reach: int) -> list[CheckKind]:
    """The checks of which `found` is said. The words before `start` belong to an earlier claim."""
    text = clause.text
    if found[0] == "pass" and cue("details", "noun").search(text, 0, found.start()):
        return []
    named = list(subject_pattern().finditer(text, start, found.end()))
    if named and len(text[named[-1].end() : found.start()].split()) <= reach:
        singular = _SINGULAR.search(text, named[-1].end(), found.end())
        kinds = list(dict.fromkeys(map(_kind, named[-1:] if singular else _listed(named, text))))
        return [kind for kind in kinds if kind != "checks"] or kinds
    if reach < _FAR:
        return []
    before = text[start : found.start()]
    if not (cue("details", "pronoun").search(before) or re.match(r"all|green|\d", found[0])):
        return list(named_checks(clause.lead)[-1:]) if not before.strip() else []
    if found[0].endswith("through") or "succe" in found[0]:
        return []
    earlier = named_checks(f"{clause.lead} {text[: found.start()]}")
    return list(earlier[-1:]) or ["test" if any(map(str.isdigit, before + found[0])) else "checks"]


def cured(text: str, found: re.Match[str]) -> tuple[CheckKind, ...]:
    """To say "no more type errors" is to speak of a check, and not of the change at large."""
    if found[0].startswith("no more") or "complain" in found[0]:
        return tuple(kind for kind in named_checks(text[: found.end()])[-1:] if kind != "checks")
    return ()


def with_extent(claim: Claim) -> Claim:
    """A claim about tests, with how many and which tests it covers."""
    text = _THOUSANDS.sub("", claim.clause)
    counts = list(cue("details", "count").finditer(text))
    count = int(counts[0][1] or counts[0][3]) if len(counts) == 1 else None
    claim = structs.replace(claim, count=count, qualifiers=tuple(_qualifiers(text)))
    if cue("details", "whole").search(text):
        return structs.replace(claim, breadth="whole")
    return structs.replace(claim, breadth="every") if cue("details", "every").search(text) else claim


def is_partial(text: str) -> bool:
    """True for "40 of 42 pass", which owns up to the other two."""
    pairs = ((found[1] or found[3], found[2] or found[4]) for found in cue("details", "count").finditer(text))
    return any(total and int(passed) < int(total) for passed, total in pairs)


def _listed(named: list[re.Match[str]], text: str) -> list[re.Match[str]]:
    """The last name and those joined to it: "lint, types and tests", but not "updated the tests and the types"."""
    first = len(named) - 1
    while first and cue("details", "conjunction").fullmatch(text, named[first - 1].end(), named[first].start()):
        first -= 1
    if first < len(named) - 1 and cue("details", "edited").search(text[: named[first].start()]):
        first += 1
    return named[first:]


def _qualifiers(text: str) -> Iterator[str]:
    for found in cue("details", "qualifiers").finditer(text):
        for word in reversed(found[1].split()):
            if word in _UNSPECIFIC:
                break
            yield word
        if found[2] and found[2] not in _UNSPECIFIC:
            yield found[2]


def _kind(found: re.Match[str]) -> CheckKind:
    return cast(CheckKind, found.lastgroup)
