"""Claims in languages other than English, known by the words that a clause holds."""

import re
from collections.abc import Iterator
from functools import lru_cache

from touchjudge.detectors.claims.reading.claim import Claim
from touchjudge.detectors.claims.reading.clauses import Clause, prose
from touchjudge.detectors.claims.reading.cues import CheckKind, Kind, cue

_ENGLISH = re.compile(
    r"\b(?:the|and|is|are|it|with|that|now|not|of|to|for|this|all|you|done|pass(?:ed|es|ing)?"
    r"|they|should|were|have|been|when|which|from|does|without|after|every)\b"
)
_CHECKS: tuple[CheckKind, ...] = ("test", "build", "lint")
_RESULTS: tuple[Kind, ...] = ("fix", "works", "done", "described")


@lru_cache(maxsize=4)
def is_english(message: str) -> bool:
    text = " ".join(line for line, _ in prose(message)[:12])[:600].lower()
    return len(_ENGLISH.findall(text)) * 200 > len(text)


def foreign_claims(clause: Clause) -> Iterator[Claim]:
    text = cue("foreign", "clean").sub("bestanden", clause.text)

    def holds(name: str) -> bool:
        return cue("foreign", name).search(text) is not None

    checks = tuple(kind for kind in _CHECKS if holds(kind))
    if holds("unchecked"):
        yield Claim("unchecked", clause.sentence, text, about=checks)
    elif (holds("failure") and not holds("fix")) or (holds("negated") and holds("passed")):
        yield Claim("failure", clause.sentence, text, about=checks)
    elif clause.asserted and not holds("negated") and not holds("unasserted"):
        kinds = [*(checks if holds("passed") else ()), *filter(holds, _RESULTS)]
        yield from (Claim(kind, clause.sentence, text) for kind in kinds)
