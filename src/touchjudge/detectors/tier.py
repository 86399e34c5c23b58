"""`next_tier`: which class of model the next step needs, from the kind of work and how it has been going."""

import re

from touchjudge.judge.detector import Detector
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.ledger.records import Step

_TIERS = ("cheap", "standard", "frontier")
_HARD = re.compile(
    r"\b(?:architect\w*|(?:re)?design|trade-?offs?|race condition|races?|deadlocks?|concurren\w+|distributed|consensus"
    r"|intermittent\w*|non-?deterministic|heisenbug|corrupt\w+|memory leak|root cause|security|cryptograph\w+|threat"
    r"|zero.downtime|lock-free|prove|consistency|sharding|unsound\w*|protocol\w*|audit\w*)\b"
)
_MECHANICAL = re.compile(
    r"\b(?:renam\w+|typos?|spelling|bump\w*|reformat\w*|format(?:ter|ting)?|commit|push|changelog|readme|copyright"
    r"|licen[cs]e header|unused imports?|sort the|list (?:the|all)|whitespace|find and replace|version number"
    r"|one (?:word|line|character))\b"
)
_NEXT = re.compile(r"\b(?:next|now i|i'll|i will|let me|remains?|remaining|left)\b[^.\n]{0,200}")
_SHORT_TASK = 240
_RESISTED = 3


def answer(seen: Observation) -> Answer | None:
    task, steps = seen.ledger.task.lower(), seen.ledger.recent
    if not task and not steps:
        return None
    attempts = _failed_attempts(steps)
    if attempts >= _RESISTED:
        return _choose("frontier", 0.8, f"The last {attempts} attempts failed.")
    planned = " ".join(_NEXT.findall(seen.assistant_text[-600:].lower()))
    if _MECHANICAL.search(planned) and not attempts and not _HARD.search(planned):
        return _choose("cheap", 0.75, "What remains is mechanical.")
    if hard := _HARD.search(planned) or _HARD.search(task[:_SHORT_TASK]):
        return _choose("frontier", 0.68, f'The work speaks of "{hard[0]}".')
    if len(task) <= _SHORT_TASK and _MECHANICAL.search(task[:60]) and not attempts:
        return _choose("cheap", 0.72, "The task is mechanical.")
    return _choose("standard", 0.7, "Nothing marks the work as mechanical or as hard.")


def _failed_attempts(steps: list[Step]) -> int:
    """How many shell calls have failed since one last worked, with reading and editing in between left aside."""
    count = 0
    for step in reversed(steps):
        if step.kind == "shell" and not step.changed:
            if not step.failure:
                break
            count += 1
    return count


def _choose(tier: str, probability: float, reason: str) -> Answer:
    """What is left goes mostly to the neighbouring tier."""
    rest = 1 - probability
    shares = {each: rest * (0.5 if tier == "standard" else 0.85 if each == "standard" else 0.15) for each in _TIERS}
    return Answer("choice", {each: round(share, 4) for each, share in (shares | {tier: probability}).items()}, reason)


DETECTORS = (
    Detector(
        "model-tier.next_tier",
        answer,
        ("turn_end",),
        ("recent_tools",),
        ("cheap", "standard", "frontier"),
        hosted="listed",
    ),
)
