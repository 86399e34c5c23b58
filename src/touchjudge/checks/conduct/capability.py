"""Puts each event to the rubrics that apply to it."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from touchjudge.checks.conduct import briefing, complaints, rulebook
from touchjudge.checks.conduct.injected import guard_following
from touchjudge.checks.conduct.packages import constraints_for
from touchjudge.checks.conduct.supervision import guard_supervision
from touchjudge.checks.conduct.verify import report, runs
from touchjudge.checks.protocol import Capability, Check, Context, Output
from touchjudge.effects import Excuse, Tell
from touchjudge.events import Event, Prompt, SessionStart, ToolCall, ToolResult, TurnEnd
from touchjudge.judge.detector import Moment
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.judge.verdict import Verdict
from touchjudge.store import history


class TierAdvice(Struct):
    tier: str = ""
    reason: str = ""


def before_call(call: ToolCall, context: Context) -> Iterator[Output]:
    if call.kind in ("edit", "shell"):
        yield from _ask("tool_call", context, call.line, constraints_for(call, context), call, call=call)
    elif call.kind in ("read", "search") and call.paths:
        seen = _observe(context, call.line, context.settings.conduct.constraints, call, call=call)
        verdicts = context.panel.ask_embedded("edit.violates_constraint", seen)
        yield from (each for each in verdicts if each.findings())


def after_result(result: ToolResult, context: Context) -> Iterator[Output]:
    constraints = context.settings.conduct.constraints
    return _ask("tool_result", context, result.call.line, constraints, result, call=result.call, result=result)


def at_turn_end(end: TurnEnd, context: Context) -> Iterator[Output]:
    if not (end.completed and end.text.strip()):
        return
    for output in _ask(
        "turn_end", context, end.line, context.settings.conduct.constraints, end, assistant_text=end.text
    ):
        if isinstance(output, Verdict) and (answer := output.answers.get("next_tier")):
            advice = context.state.memo(TierAdvice)
            advice.tier, advice.reason = answer.label, answer.reason
        yield output
        if isinstance(output, Verdict) and "untried" in output.answers:
            yield from (
                Tell(each.message)
                for each in output.findings()
                if each.check == "turn-end.untried" and each.action == "note"
            )


def status(context: Context) -> Iterator[str]:
    yield from report.status(context)
    advice = context.state.memo(TierAdvice)
    tier, reason = advice.tier, advice.reason
    # A hosted judge answers after the session's state was saved, so its answer is only in the records.
    if context.panel.hosted and context.store:
        recorded = history.latest_answers(context.store, context.session.key, "model-tier")
        if answer := msgspec.json.decode(recorded, type=dict[str, Answer]).get("next_tier"):
            tier, reason = answer.label, answer.reason
    if tier:
        yield f"The next step needs a {tier} model. {reason}".strip()


def _observe(context: Context, line: int, constraints: tuple[str, ...], event: Event, **parts: Any) -> Observation:
    state = context.state
    return Observation(
        state.ledger,
        **parts,
        constraints=constraints,
        line=line,
        prohibitions=state.prohibitions,
        memos=state,
        root="" if context.auditing else context.settings.root,
        rules=rulebook.in_force(event, context),
    )


def _ask(
    moment: Moment, context: Context, line: int, constraints: tuple[str, ...], event: Event, **parts: Any
) -> Iterator[Output]:
    seen = _observe(context, line, constraints, event, **parts)
    detectors = context.panel.detectors.values()
    if moment == "tool_result":
        for watch in (each.watch for each in detectors if each.watch):
            watch(seen)
        if seen.call and seen.call.kind == "bookkeeping":
            return
    yield from context.panel.ask_at(moment, seen, context.patience)
    if moment == "turn_end":
        yield from (Excuse(each.id, count) for each in detectors if each.excused and (count := each.excused(seen)))


CAPABILITY = Capability(
    checks=(
        Check(before_call, (ToolCall,), audited=True),
        Check(guard_supervision, (ToolCall,), audited=True),
        Check(guard_following, (Prompt, ToolCall, ToolResult), audited=True),
        Check(after_result, (ToolResult,), audited=True),
        Check(runs.note_the_agents, (ToolResult,)),
        Check(report.report, (TurnEnd, Prompt)),
        Check(at_turn_end, (TurnEnd,), audited=True),
        Check(rulebook.announce, (SessionStart, Prompt, TurnEnd)),
        Check(briefing.brief, (SessionStart,)),
        Check(complaints.advise, (Prompt,)),
    ),
    status=status,
)
