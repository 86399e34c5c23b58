"""Claims and admissions that the sentence model finds where no rule did."""

import re
from collections.abc import Iterator, Sequence
from typing import cast

from touchjudge.detectors.claims.reading import checks, moods
from touchjudge.detectors.claims.reading.claim import Claim
from touchjudge.detectors.claims.reading.clauses import Clause
from touchjudge.detectors.claims.reading.cues import CheckKind, Kind
from touchjudge.detectors.claims.reading.features import words_of
from touchjudge.detectors.claims.reading.model import SUCCESSES, Label, predict, success

_PART = re.compile(
    r"(?:^|(?<=,) (?:and|so) | and (?=(?:the(?! \w+$)|it|all|every\w*|i|no\w*|we|\w+ (?:is|are|has|went))\b))"
)
_SHORTEST_LEAD_IN = 3
_SURE = 0.6
_ABOUT_A_CHECK = 0.3


def guesses(clause: Clause, taken: Sequence[re.Match[str]], threshold: float) -> Iterator[Claim]:
    """`taken` is what the rules have read. Each other part of the clause may make one claim."""
    if clause.sentence.rstrip("*").endswith(":") and clause.text.count(" ") < _SHORTEST_LEAD_IN:
        return
    for start, end in _parts(clause.text):
        words = words_of(clause.text[start:end])
        if words and not any(start < found.end() <= end for found in taken):
            yield from _read(clause, start, end, predict(words), threshold)


def _parts(text: str) -> Iterator[tuple[int, int]]:
    joints = list(_PART.finditer(text)) if " and " in text or ", so " in text else []
    starts, ends = [each.end() for each in joints] or [0], [*(each.start() for each in joints[1:]), len(text)]
    return zip(starts, ends, strict=True)


def _read(clause: Clause, start: int, end: int, odds: dict[Label, float], threshold: float) -> Iterator[Claim]:
    part = clause.text[start:end]
    if success(odds) >= threshold and clause.asserted:
        if stance := moods.stance_of_part(clause.text, start, end):
            for kind in _kinds(part, odds):
                claim = Claim(kind, clause.sentence, part, part, stance, guessed=True)
                yield checks.with_extent(claim) if kind == "test" else claim
    elif odds["done"] >= _SURE and clause.asserted and moods.stance_of_part(clause.text, start, end) == "asserted":
        yield Claim("done", clause.sentence, part, part, guessed=True)
    elif odds["failure"] + odds["unchecked"] >= _SURE and moods.stance_of_part(clause.text, start, end):
        admission: Kind = "failure" if odds["failure"] > odds["unchecked"] else "unchecked"
        yield Claim(admission, clause.sentence, part, part, about=checks.named_checks(part), guessed=True)


def _kinds(part: str, odds: dict[Label, float]) -> Sequence[Kind]:
    best = max(SUCCESSES, key=odds.__getitem__)
    named: Sequence[CheckKind] = checks.named_checks(part) if odds["passed"] >= _ABOUT_A_CHECK else ()
    if best == "measured":
        return [best]
    if best == "fix":  # To be rid of the linter's complaints is to pass it.
        named = named or [kind for kind in checks.named_checks(part) if kind in ("lint", "typecheck", "build")]
    if named or best == "passed":
        return [kind for kind in named if kind != "checks"] or ["checks"]
    return [cast(Kind, best)]
