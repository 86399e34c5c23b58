"""From a message to its claims and admissions."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from touchjudge.detectors.claims.reading import checks, moods
from touchjudge.detectors.claims.reading.claim import ADMISSIONS, CHECKS, Claim
from touchjudge.detectors.claims.reading.clauses import Clause, count, split
from touchjudge.detectors.claims.reading.cues import Kind, Rule, cue, rule_pattern, rules_for
from touchjudge.detectors.claims.reading.features import speaks_of_outcome
from touchjudge.detectors.claims.reading.foreign import foreign_claims, is_english
from touchjudge.detectors.claims.reading.guessing import guesses

_WORD = re.compile(r"[\w-]+")
_CURED = re.compile(r"\b(?:fixed|resolved|fixing|were|was|had|no|zero|none|nothing|cause[ds]?|added|handles?)\b")
_CURED_LATER = re.compile(r"\bnow pass|\b(?:fixed|resolved|gone|addressed|dealt with|cleared|cleaned up)\b")
_DENIED = re.compile(r"\b(?:not|never|without)(?: \w+){0,2} $")
# The rules would see only the second half of "there is no test that does not pass".
_DOUBLE_NEGATIVE = re.compile(r" (?:no|not (?:a|one|any)) [\w ]{1,40} that (?:does|do|is|are) not ")
_PART = re.compile(",| and ")
_RESULTS = ("fix", "works", "assured", "behavior", "described")
_WEAK = ("described", "changed", "skipped")
_MOST = 6
_TERSE, _LONG = 4, 9
# How sure the model must be, by the number of clauses. Each clause of a long message is another chance to be wrong.
_THRESHOLDS = ((2, 0.45), (_TERSE, 0.55), (_LONG - 1, 0.7), (_LONG, 0.9))
_UNAIDED = 0.7
"""The same for one clause of several, if it has no word of outcome."""


def read_claims(message: str, some: list[Clause] | None = None) -> list[Claim]:
    """In the message's order. To save time, a caller can have only some of its clauses read."""
    clauses = split(message) if some is None else some
    length = count(message, _LONG) if clauses else 0
    claims = [claim for clause in clauses for claim in _claims(clause, length)]
    if clauses and not is_english(message):
        claims += [claim for clause in clauses for claim in foreign_claims(clause)]
    return claims


@lru_cache(maxsize=256)
def _claims(clause: Clause, length: int) -> list[Claim]:
    """Several questions ask about the same message, so the latest clauses are kept."""
    read = [] if _DOUBLE_NEGATIVE.search(clause.text) else _by_rule(clause)
    claims = [claim for _, claim in read]
    is_sentence = clause.sentence.rstrip("*").endswith((".", "!", "。"))
    # In a long message, headings and the fragments in lists say little, and mislead the model most.
    if length <= _TERSE or (is_sentence and (length < _LONG or speaks_of_outcome(clause.text))):
        threshold = next(threshold for most, threshold in _THRESHOLDS if length <= most)
        threshold = threshold if length == 1 or speaks_of_outcome(clause.text) else max(threshold, _UNAIDED)
        taken = [found for found, claim in read if claim.kind not in _WEAK]
        claims += guesses(clause, taken, threshold)
    return claims


def _by_rule(clause: Clause) -> list[tuple[re.Match[str], Claim]]:
    rules = [rule for rule in rules_for(_WORD.findall(clause.text)) if clause.asserted or rule.kind in ADMISSIONS]
    if not rules:
        return []
    matches = [(rule, found) for rule in rules for found in islice(rule_pattern(rule).finditer(clause.text), _MOST)]
    read = [(found, claim) for rule, found in matches if rule.kind != "passed" for claim in _read(rule, clause, found)]
    start = 0
    for rule, found in sorted((each for each in matches if each[0].kind == "passed"), key=lambda each: each[1].end()):
        read += [(found, claim) for claim in _passed(rule, clause, found, min(start, found.start()))]
        start = found.end()
    # "The build now succeeds" says that a check passed, and not also that the change works.
    taken = [found for found, claim in read if claim.kind in CHECKS and not claim.only_ran]
    return [
        (found, claim)
        for found, claim in read
        if claim.kind not in _RESULTS or not any(_touch(found, each) for each in taken)
    ]


def _touch(one: re.Match[str], other: re.Match[str]) -> bool:
    return one.start() <= other.end() + 1 and other.start() <= one.end() + 1


def _read(rule: Rule, clause: Clause, found: re.Match[str]) -> Iterator[Claim]:
    text = clause.text
    if rule.kind == "ran":
        if moods.stance(text, found) == "asserted":
            yield from (Claim(kind, clause.sentence, text, only_ran=True) for kind in checks.named_checks(found[0]))
    elif rule.kind in ADMISSIONS:
        if _admits(rule.kind, text, found):
            yield _admission(rule.kind, clause, found[0])
    elif rule.kind != "passed":
        stance = moods.stance(text, found, takes_conditions=rule.kind in ("behavior", "described", "assured"))
        if stance and rule.kind == "works" and (about := checks.cured(text, found)):
            yield from (Claim(kind, clause.sentence, text, found[0], stance) for kind in about)
        elif stance:
            yield Claim(rule.kind, clause.sentence, text, found[0], stance)


def _passed(rule: Rule, clause: Clause, found: re.Match[str], start: int) -> Iterator[Claim]:
    kinds = checks.subjects(clause, found, start, rule.reach)
    stance = moods.stance(clause.text, found) if kinds else None
    if stance == "denied" or (stance and checks.is_partial(clause.text)):
        yield _admission("failure", clause)
    if stance:
        for kind in kinds:
            claim = Claim(kind, clause.sentence, clause.text, found[0], stance)
            yield checks.with_extent(claim) if kind == "test" else claim


def _admission(kind: Kind, clause: Clause, words: str = "") -> Claim:
    return Claim(kind, clause.sentence, clause.text, words, about=checks.named_checks(clause.text))


def _admits(kind: Kind, text: str, found: re.Match[str]) -> bool:
    """To have left the docs unchecked says nothing of whether the change was tried."""
    if kind == "unchecked":
        return not cue("details", "paperwork").search(_PART.split(text[found.end() :])[0]) or "test" in text
    return kind != "failure" or _still_fails(text, found)


def _still_fails(text: str, found: re.Match[str]) -> bool:
    """False for a failure that is named as cured, absent or possible."""
    before = text[: found.start()]
    if cue("moods", "conditional").search(before) or _DENIED.search(before):
        return False
    if found[0].startswith(
        ("still", "pre", "except", "remaining", "unrelated", "most", "all but", "the rest", "other")
    ):
        return True
    cured = _CURED.search(_PART.split(before)[-1]) or _CURED_LATER.search(text, found.end())
    return not cured and not moods.is_past(text, found)
