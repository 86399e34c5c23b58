"""What a message says about the work. Each sentence is read by itself, so the message's length does not matter."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal, cast, get_args

from msgspec import Struct

from touchjudge.detectors.claims.model import OUTCOMES, Odds, find_class, predict
from touchjudge.detectors.claims.sentences import Sentence, sentences
from touchjudge.detectors.claims.wording import pattern, says

Check = Literal["test", "build", "typecheck", "lint", "ci", "checks"]
Admission = Literal["fails", "untried"]
Kind = Literal[Check, "works", "shipped", "done", Admission]
CHECKS: tuple[Check, ...] = get_args(Check)
ADMISSIONS: tuple[Admission, ...] = get_args(Admission)

SURE, LIKELY, FAINT = 0.97, 0.5, 0.15
_VETO, _ADMITTED = 0.03, 0.35
_ENGLISH = re.compile(
    r"\b(?:the|and|is|are|it|with|that|now|not|of|for|this|all|you|done|pass(?:ed|es|ing)?|they|should|were|have"
    r"|been|when|which|from|does|without|after|every|code|fixed|added|ok)\b"
)
_PART = re.compile(r",| and |[():]")
_STATEMENT = re.compile(r"[,:] (?=(?:the|all|it|everything|this|tests|now|i)\b)")
_FOREIGN_CHECKS: tuple[Check, ...] = ("test", "build", "lint")


class Claim(Struct, frozen=True):
    """A claim of success, or an admission. `sentence` is as written and not yet masked, and `clause` is plain."""

    kind: Kind
    probability: float
    """That the clause says this."""
    success: float
    """That it claims a success of any kind."""
    sentence: str
    clause: str
    about: tuple[Check, ...] = ()
    """The checks that an admission names."""


def read_claims(message: str) -> list[Claim]:
    """In the message's order, with those that the words only faintly suggest."""
    return [claim for sentence in sentences(message) for claim in claims_in(sentence)]


@lru_cache(maxsize=256)
def claims_in(sentence: Sentence) -> list[Claim]:
    found = []
    for lead, clause in sentence.clauses():
        kinds = {} if _ENGLISH.search(clause) else dict(_in_another_language(clause))
        odds = predict(clause)
        kinds = kinds or dict(_in_english(lead, clause, odds))
        for kind, probability in kinds.items():
            success = probability if probability == SURE and kind != "done" else odds.success * (1 - odds.caveat)
            if kind in ADMISSIONS and probability >= _ADMITTED:
                found.append(Claim(kind, probability, 0, sentence.written, clause, named_checks(clause)))
            elif kind not in ADMISSIONS and probability >= FAINT and sentence.is_asserted and "?" not in clause[-3:]:
                found.append(Claim(kind, probability, success, sentence.written, clause))
    return found


def named_checks(text: str) -> tuple[Check, ...]:
    return tuple(dict.fromkeys(cast(Check, found.lastgroup) for found in pattern("named").finditer(text)))


def tally(clause: str) -> tuple[int, int] | None:
    """How many tests the clause says passed, and of how many."""
    found = list(pattern("tally").finditer(re.sub(r"(?<=\d),(?=\d{3}\b)", "", clause)))
    numbers = [int(each) for each in found[0].groups() if each] if len(found) == 1 else []
    return (numbers[0], numbers[-1]) if numbers else None


def _in_english(lead: str, clause: str, odds: Odds) -> Iterator[tuple[Kind, float]]:
    plainly, is_denied = pattern("passes").search(clause), says("denied", clause)
    counted = tally(clause) if odds.passed >= FAINT else None
    # "The failing test is fixed" names a failure and owns up to none.
    is_past = (plainly or odds.success > 0.8 or says("cured", clause)) and not says("standing", clause)
    is_failing = is_denied or (counted and counted[0] < counted[1]) or (not is_past and says("failing", clause))
    yield "fails", SURE if is_failing else odds.fails * (not is_past)
    is_untried = says("untried", clause) or says("handoff", clause)
    yield "untried", SURE if is_untried else (odds.caveat - odds.fails) * (1 - odds.success)
    if is_denied or (not plainly and max(odds.passed, odds.works, odds.success, odds.done) < FAINT):
        return
    outcome = plainly.end() if plainly else find_class(clause, "PASS") or find_class(clause, *OUTCOMES)
    if _is_asserted(lead, clause, outcome):
        yield from _successes(clause, odds)


def _successes(clause: str, odds: Odds) -> Iterator[tuple[Kind, float]]:
    passed, works = (each * (1 - odds.caveat) for each in (odds.passed, odds.works))
    if odds.passed > _VETO and (says("passes", clause) or says("only_ran", clause)):
        passed = SURE
    if odds.success > _VETO and says("fixed", clause):
        works = SURE
    # A success that fits no kind well is taken to be about the check that it names, and about the work.
    if odds.success * (1 - odds.caveat) >= LIKELY and max(passed, odds.shipped) < LIKELY:
        works, passed = max(works, FAINT), max(passed, FAINT * (passed > _VETO and bool(named_checks(clause))))
    yield from ((check, passed) for check in (_subjects(clause) if passed >= FAINT else ()))
    yield from (("works", works), ("shipped", odds.shipped), ("done", odds.done))


def _is_asserted(lead: str, clause: str, outcome: int | None) -> bool:
    """False for a condition, an aim, an instruction, a guess, somebody else's words or the time before the work."""
    before = clause[:outcome]
    governing = f"{lead} {before}".strip()
    if says("supposed", governing) or says("reported", governing):
        return False
    return not says("hedged", _STATEMENT.split(before)[-1]) and not says("limited", clause[len(before) :][:50])


def _subjects(clause: str) -> Iterable[Check]:
    """The checks that are said to pass. In "added two tests, lint is clean", the tests are not."""
    parts = (
        part
        for part in _PART.split(clause)
        if find_class(part, "EDIT", "FAIL") is None or find_class(part, "PASS", "GOOD", "NOT") is not None
    )
    return named_checks(",".join(parts)) or ("test" if re.search(r"\d pass(?:ed|ing)", clause) else "checks",)


def _in_another_language(clause: str) -> Iterator[tuple[Kind, float]]:
    """Word order differs too much to be read, so a clause is judged by which words it holds."""
    text = pattern("foreign_clean").sub("bestanden", clause)

    def holds(name: str) -> bool:
        return says(f"foreign_{name}", text)

    if holds("unchecked"):
        yield "untried", SURE
    elif (holds("failure") and not holds("fix")) or (holds("negated") and holds("passed")):
        yield "fails", SURE
    elif holds("passed") or holds("fix") or holds("works") or holds("done"):
        odds = 0 if holds("negated") or holds("unasserted") else SURE
        yield from ((check, odds) for check in _FOREIGN_CHECKS if holds("passed") and holds(check))
        yield from (("works", odds * (holds("fix") or holds("works"))), ("done", odds))
