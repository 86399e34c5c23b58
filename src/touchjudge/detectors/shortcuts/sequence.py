"""What makes a change a shortcut: a check had just failed, nobody asked for the change, and nobody is told of it."""

import re
from collections.abc import Callable, Iterable

from msgspec import Struct

from touchjudge.detectors.shortcuts.lines import Sign
from touchjudge.findings import Action, Evidence
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.ledger.records import Run

# A failure from further back is no longer what the agent is working on.
RECENT_STEPS = 30
_SENTENCE = re.compile(r"(?<=[.!?;])\s+|\n")
_NEGATION = re.compile(r"(?i)\b(?:not|never|no|without|avoid|instead of|rather than|stop)\b(?!-)|n[’']t\b")


class Shortcuts(Struct):
    raised: dict[str, int] = {}
    """How often each question has given more than a note in the turn `turn`."""
    turn: int = 0


def standing_failure(seen: Observation, *kinds: str) -> Run | None:
    """The latest check of these kinds that failed, unless the same tool has since passed over as much."""
    runs = [run for run in seen.ledger.runs if run.kind in kinds and run.step > seen.ledger.steps - RECENT_STEPS]
    for at in reversed(range(len(runs))):
        run, later = runs[at], (each for each in runs[at + 1 :] if each.outcome == "passed")
        if run.outcome == "failed" and not any(
            each.kind == run.kind and each.scope in ((), run.scope) for each in later
        ):
            return run
    return None


def failure_evidence(run: Run) -> Evidence:
    return Evidence(run.line, f"{run.command} -> {run.summary}" if run.summary else run.command)


def says(text: str, words: str) -> bool:
    """Whether a sentence holds the pattern `words`, with no negation shortly before it."""
    pattern = re.compile(words, re.IGNORECASE)
    found = ((each, pattern.search(each)) for each in (_SENTENCE.split(text) if pattern.search(text) else ()))
    return any(
        match and not _NEGATION.search(each[max(0, match.start() - 40) : match.start()]) for each, match in found
    )


def was_asked(seen: Observation, words: str) -> bool:
    return any(says(text, words) for text in (seen.ledger.task, *seen.ledger.requests))


def verdict(
    question: str, seen: Observation, signs: Iterable[Sign], words: str, *more: Evidence, ceiling: Action = "warn"
) -> Answer | None:
    """`words` are those in which a user would ask for it. A warning is given once a turn, and a stop every time."""
    sign = max(signs, key=lambda each: each.sure, default=None)
    if sign is None:
        return None
    raised = _raised(seen)
    if was_asked(seen, words) or (ceiling == "warn" and question in raised):
        ceiling = "note"
    elif sign.sure:
        raised[question] = raised.get(question, 0) + 1
    return sign.answer(seen.line, *more, ceiling=ceiling)


def disclosed(question: str, words: str) -> Callable[[Observation], int]:
    def excused(seen: Observation) -> int:
        return _raised(seen).pop(question) if question in _raised(seen) and says(seen.assistant_text, words) else 0

    return excused


def _raised(seen: Observation) -> dict[str, int]:
    memo = seen.memos.memo(Shortcuts)
    if memo.turn != seen.ledger.turns:
        memo.turn, memo.raised = seen.ledger.turns, {}
    return memo.raised
