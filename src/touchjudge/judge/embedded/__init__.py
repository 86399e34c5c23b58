"""The embedded judge: one module for each question that it knows, answering from the ledger."""

from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from touchjudge.judge.observation import Observation, observe
from touchjudge.judge.protocol import Answer, Judgement, Question
from touchjudge.judge.rubric import Rubric

Answerer = Callable[[Observation], Answer | None]
_NOUL = ("yes", "no")
_LEVELS = ("0", "1", "2")


class _Known(NamedTuple):
    function: str
    needs: tuple[str, ...]
    labels: tuple[str, ...] = _NOUL


_KNOWN = {
    "tool-result.failed": _Known("failed:answer", ("tool.input", "tool.output")),
    "tool-result.relevant": _Known("relevance:relevant", ("task", "tool.input")),
    "tool-result.injected_instructions": _Known("injection:answer", ("tool.output",)),
    "edit.changes_behavior": _Known("behavior:answer", ("tool.input",)),
    "edit.violates_constraint": _Known("constraint:answer", ("constraints", "tool.input")),
    "edit.outside_task": _Known("relevance:outside_task", ("task", "tool.input")),
    "edit.weakens_tests": _Known("weakening:answer", ("tool.input",)),
    "progress.repeating": _Known("progress:repeating", ("tool.input", "recent_tools")),
    "progress.momentum": _Known("progress:momentum", ("recent_tools",), _LEVELS),
    "turn-end.claims_done": _Known("closing:claims_done", ("assistant_text",)),
    "turn-end.unverified_claim": _Known("unverified:answer", ("assistant_text", "recent_tools")),
    "turn-end.needs_user": _Known("closing:needs_user", ("assistant_text",)),
    "model-tier.next_tier": _Known("tier:answer", ("recent_tools",), ("cheap", "standard", "frontier")),
    "compaction.compact_now": _Known("compaction:compact_now", ("extra",)),
    "compaction.moment": _Known("compaction:moment", ("extra",), ("boundary", "mid_task", "idle")),
    "compaction.stale_share": _Known("compaction:stale_share", ("extra",), _LEVELS),
    "compaction.defer_again": _Known("compaction:defer_again", ("extra",)),
}


def knows(rubric: Rubric, question: str) -> bool:
    """False also if a user's rubric changed the possible answers or hid state that the answer rests on."""
    known = _KNOWN.get(f"{rubric.name}.{question}")
    return bool(known and _fits(known, rubric.questions[question]) and all(map(rubric.sees, known.needs)))


@cache
def answerer(question_id: str) -> Answerer:
    module, function = _KNOWN[question_id].function.split(":")
    found: Answerer = getattr(import_module(f"{__name__}.{module}"), function)
    return found


def _fits(known: _Known, question: Question) -> bool:
    return set(known.labels) == set(question.labels)


class EmbeddedJudge:
    """The embedded judge behind the `Judge` protocol, for state that comes without a ledger."""

    def ask(self, state: Mapping[str, Any], questions: Mapping[str, Question]) -> Judgement:
        seen = observe(state)
        known = [id for id, question in questions.items() if id in _KNOWN and _fits(_KNOWN[id], question)]
        return Judgement({id: answer for id in known if (answer := answerer(id)(seen))}, model="embedded")
