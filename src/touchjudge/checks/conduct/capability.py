"""Puts each event to the rubrics that apply to it."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct

from touchjudge.checks.conduct.packages import constraints_for
from touchjudge.checks.conduct.supervision import guard_supervision
from touchjudge.checks.protocol import Capability, Check, Context, Output
from touchjudge.events import ToolCall, ToolResult, TurnEnd
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.judge.rubric import Rubric
from touchjudge.judge.verdict import Verdict
from touchjudge.store import history

_BUILT_IN = {
    "edit": "tool_call",
    "tool-result": "tool_result",
    "progress": "tool_result",
    "turn-end": "turn_end",
    "model-tier": "turn_end",
    "compaction": "idle",
}


class TierAdvice(Struct):
    tier: str = ""
    reason: str = ""


def asked_at(rubric: Rubric) -> tuple[str, ...]:
    """A rubric that names no events is asked at the first one that has all the state it declares."""
    if rubric.events:
        return rubric.events
    if rubric.name in _BUILT_IN:
        return (_BUILT_IN[rubric.name],)
    if "assistant_text" in rubric.state:
        return ("turn_end",)
    return ("tool_result",) if rubric.sees("tool.output") or rubric.sees("tool.is_error") else ("tool_call",)


def before_call(call: ToolCall, context: Context) -> Iterator[Output]:
    if call.kind in ("edit", "shell"):
        constraints = constraints_for(call, context)
        yield from _ask(
            "tool_call", Observation(context.ledger, call, constraints=constraints, line=call.line), context
        )


def after_result(result: ToolResult, context: Context) -> Iterator[Output]:
    if result.call.kind != "bookkeeping":
        constraints = context.settings.conduct.constraints
        seen = Observation(context.ledger, result.call, result, constraints=constraints, line=result.call.line)
        yield from _ask("tool_result", seen, context)


def at_turn_end(end: TurnEnd, context: Context) -> Iterator[Output]:
    if not (end.completed and end.text.strip()):
        return
    constraints = context.settings.conduct.constraints
    seen = Observation(context.ledger, assistant_text=end.text, constraints=constraints, line=end.line)
    for output in _ask("turn_end", seen, context):
        if isinstance(output, Verdict) and (answer := output.answers.get("next_tier")):
            advice = context.state.memo(TierAdvice)
            advice.tier, advice.reason = answer.label, answer.reason
        yield output


def status(context: Context) -> Iterator[str]:
    advice = context.state.memo(TierAdvice)
    tier, reason = advice.tier, advice.reason
    # A hosted judge answers after the session's state was saved, so its answer is only in the records.
    if context.panel.hosted and context.store:
        recorded = history.latest_answers(context.store, context.session.key, "model-tier")
        if answer := msgspec.json.decode(recorded, type=dict[str, Answer]).get("next_tier"):
            tier, reason = answer.label, answer.reason
    if tier:
        yield f"The next step needs a {tier} model. {reason}".strip()


def _ask(moment: str, seen: Observation, context: Context) -> Iterator[Output]:
    panel = context.panel
    if moment not in panel.due:
        panel.due[moment] = [each for each in panel.rubrics.values() if moment in asked_at(each)]
    return panel.ask(seen, panel.due[moment], context.patience)


CAPABILITY = Capability(
    checks=(
        Check(before_call, (ToolCall,), audited=True),
        Check(guard_supervision, (ToolCall,), audited=True),
        Check(after_result, (ToolResult,), audited=True),
        Check(at_turn_end, (TurnEnd,), audited=True),
    ),
    status=status,
)
