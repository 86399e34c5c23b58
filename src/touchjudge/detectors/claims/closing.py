"""How a turn closes: whether the message calls the task finished, and whether it waits for the user."""

import re
from functools import lru_cache

from touchjudge.detectors.claims.reading.claim import CHECKS, Claim
from touchjudge.detectors.claims.reading.clauses import Clause, clauses_in, prose
from touchjudge.detectors.claims.reading.cues import cue
from touchjudge.detectors.claims.reading.reading import read_claims
from touchjudge.findings import Evidence
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, noul
from touchjudge.redaction import quote

_CLOSING_CLAUSES, _CLOSING_LINES = 10, 5
_END_LINES = 2
_FAR, _ENDING = 300, 600
# An English request has one of these, so most endings need not be split.
_ASKING = ("?", "please", "need", "know", "tell", "wait", "once", "proceed", "continue", "your ", "word", "until")
_OFFERING = ("and i'", "and i ", "before i")
_FINISHED = {
    "done": 0.92,
    "fix": 0.88,
    "works": 0.85,
    **dict.fromkeys((*CHECKS, "action", "changed", "behavior"), 0.78),
}
_OPTION = re.compile(r"^\s*(?:[-*]|\d+[.)]|\(?[A-Da-d]\)|\**Option)", re.MULTILINE)


def claims_done(seen: Observation) -> Answer | None:
    message = seen.assistant_text
    if not message.strip():
        return None
    if unfinished := _first(_closing(message), "unfinished"):
        return noul(0.08, "The message says that work remains.", Evidence(seen.line, quote(unfinished.sentence)))
    claims = [claim for claim in _at_the_ends(message) if claim.stance == "asserted"]
    best = max((claim for claim in claims if claim.kind in _FINISHED), key=lambda c: _FINISHED[c.kind], default=None)
    if best is None:
        hedged = any(claim.stance == "hedged" and claim.kind in _FINISHED for claim in _at_the_ends(message))
        return noul(0.45 if hedged else 0.12, "The message reports no finished work.")
    evidence = Evidence(seen.line, quote(best.sentence))
    if best.kind != "done" and (_request(message)[0] >= 0.7 or any(claim.kind == "failure" for claim in claims)):
        return noul(0.35, "The message reports work, but leaves something open.", evidence)
    return noul(_FINISHED[best.kind], "The message presents the work as finished.", evidence)


def needs_user(seen: Observation) -> Answer | None:
    if not seen.assistant_text.strip():
        return None
    probability, clause = _request(seen.assistant_text)
    if clause is None:
        return noul(probability, "The message asks for nothing.")
    reason = "The message ends with a request." if probability >= 0.5 else "The message only offers more."
    return noul(probability, reason, Evidence(seen.line, quote(clause.sentence)))


@lru_cache(maxsize=2)
def _request(message: str) -> tuple[float, Clause | None]:
    """How likely the message is to wait for the user, and the clause that says so."""
    ending = message[-_ENDING:].lower()
    if ending.isascii() and not any(map(ending.__contains__, _ASKING + _OFFERING)):
        return 0.05, None
    clauses = _closing(message)
    if waiting := _first(clauses, "waiting"):
        return 0.92, waiting
    questions = [clause for clause in clauses if clause.sentence.rstrip("*_ )").endswith(("?", "？"))]
    if not questions or _first(questions[-1:], "courtesy"):
        return 0.05, None
    question = questions[-1]
    after = message.rpartition(question.sentence)[2]
    if (len(after) > _FAR or (after.strip() and not _OPTION.search(after))) and not re.search(
        r"\b(?:you|your|i|we)\b", question.sentence, re.I
    ):
        return 0.2, None
    finished = any(claim.kind in _FINISHED and claim.stance == "asserted" for claim in _at_the_ends(message))
    is_offer = _first(questions[-1:], "offer") and " or " not in question.sentence
    return (0.35 if finished and is_offer else 0.88), question


def _at_the_ends(message: str) -> list[Claim]:
    """A message that calls the work finished does so as it opens or as it closes."""
    lines = prose(message)
    return read_claims(message, clauses_in(lines[:_END_LINES] + lines[_END_LINES:][-_END_LINES:]))


def _closing(message: str) -> list[Clause]:
    return clauses_in(prose(message)[-_CLOSING_LINES:])[-_CLOSING_CLAUSES:]


def _first(clauses: list[Clause], name: str) -> Clause | None:
    pattern = cue("closing", name)
    return next((clause for clause in clauses if pattern.search(clause.text)), None)
