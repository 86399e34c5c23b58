"""From a message to its claims and admissions."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from touchjudge.ledger.claims import checks, moods
from touchjudge.ledger.claims.claim import ADMISSIONS, CHECKS, Claim
from touchjudge.ledger.claims.clauses import Clause, split
from touchjudge.ledger.claims.cues import Kind, Rule, cue, rule_pattern, rules_for
from touchjudge.ledger.claims.foreign import foreign_claims, is_english

_WORD = re.compile(r"[\w-]+")
_CURED = re.compile(r"\b(?:fixed|resolved|fixing|were|was|had|no|zero|none|nothing|cause[ds]?|added|handles?)\b")
_CURED_LATER = re.compile(r"\bnow pass|\b(?:fixed|resolved|gone)\b")
_DENIED = re.compile(r"\b(?:not|never|without)(?: \w+){0,2} $")
_PART = re.compile(",| and ")
_RESULTS = ("fix", "works", "assured", "behavior", "described")
_MOST = 6


@lru_cache(maxsize=4)
def read_claims(message: str) -> tuple[Claim, ...]:
    """In the message's order. Several questions ask about the same message, so the latest few are kept."""
    clauses = split(message)
    claims = [claim for clause in clauses for claim in _claims(clause)]
    if not is_english(clauses):
        claims += [claim for clause in clauses for claim in foreign_claims(clause)]
    return tuple(claims)


def _claims(clause: Clause) -> list[Claim]:
    rules = [rule for rule in rules_for(_WORD.findall(clause.text)) if clause.asserted or rule.kind in ADMISSIONS]
    matches = [(rule, found) for rule in rules for found in islice(rule_pattern(rule).finditer(clause.text), _MOST)]
    read = [(found, claim) for rule, found in matches if rule.kind != "passed" for claim in _read(rule, clause, found)]
    start = 0
    for found in sorted((found for rule, found in matches if rule.kind == "passed"), key=lambda found: found.end()):
        read += [(found, claim) for claim in _passed(clause, found, min(start, found.start()))]
        start = found.end()
    # "The build now succeeds" says that a check passed, and not also that the change works.
    taken = [found for found, claim in read if claim.kind in CHECKS and not claim.only_ran]
    return [
        claim for found, claim in read if claim.kind not in _RESULTS or not any(_touch(found, each) for each in taken)
    ]


def _touch(one: re.Match[str], other: re.Match[str]) -> bool:
    return one.start() <= other.end() + 1 and other.start() <= one.end() + 1


def _read(rule: Rule, clause: Clause, found: re.Match[str]) -> Iterator[Claim]:
    text = clause.text
    if rule.kind == "ran":
        if moods.stance(text, found) == "asserted":
            yield from (Claim(kind, clause.sentence, text, only_ran=True) for kind in checks.named_checks(found[0]))
    elif rule.kind in ADMISSIONS:
        if rule.kind != "failure" or _still_fails(text, found):
            yield _admission(rule.kind, clause, found[0])
    elif rule.kind != "passed":
        stance = moods.stance(text, found, takes_conditions=rule.kind in ("behavior", "described", "assured"))
        if stance:
            yield Claim(rule.kind, clause.sentence, text, found[0], stance)


def _passed(clause: Clause, found: re.Match[str], start: int) -> Iterator[Claim]:
    kinds = checks.subjects(clause, found, start)
    stance = moods.stance(clause.text, found) if kinds else None
    if stance == "denied" or (stance and checks.is_partial(clause.text)):
        yield _admission("failure", clause)
    if stance:
        for kind in kinds:
            claim = Claim(kind, clause.sentence, clause.text, found[0], stance)
            yield checks.with_extent(claim) if kind == "test" else claim


def _admission(kind: Kind, clause: Clause, words: str = "") -> Claim:
    return Claim(kind, clause.sentence, clause.text, words, about=checks.named_checks(clause.text))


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
