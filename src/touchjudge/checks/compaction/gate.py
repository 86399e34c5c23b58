"""Choosing the moment: checked only when the session is idle."""

from collections.abc import Iterator

from msgspec import Struct

from touchjudge.checks.compaction.decision import budget, postpones
from touchjudge.checks.compaction.digest import digest
from touchjudge.checks.compaction.summary import instructions, log_entry
from touchjudge.checks.protocol import Context, Output
from touchjudge.detectors import compaction
from touchjudge.effects import Compact, Tell
from touchjudge.events import Idle
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.judge.verdict import Verdict


class Gate(Struct):
    tokens: int = 0
    window: int | None = None
    deferrals: int = 0
    verdict: str = ""
    fresh: bool = True
    """A turn has ended since the last check. Going idle after a compaction must not start another."""
    decided: bool = False
    """Compaction was chosen and has not happened, so the judge need not be asked again."""
    ours: bool = False
    """We started the compaction under way. Claude Code shows that before it, and calls it manual afterwards."""


def check_budget(idle: Idle, context: Context) -> Iterator[Output]:
    settings, gate = context.settings.compaction, context.state.memo(Gate)
    gate.tokens, gate.window = idle.tokens or context.ledger.tokens, idle.window or gate.window
    limit = budget(settings, gate.window)
    if gate.tokens < limit:
        gate.deferrals, gate.decided = 0, False
        return
    if not gate.fresh:
        return
    gate.fresh = False
    if not gate.decided:
        yield from _decide(gate, limit, context)
    if gate.decided:
        over = f"The context holds {gate.tokens:,} tokens, over its budget of {limit:,}. Consider /compact now."
        if settings.trigger:
            yield Compact(instructions(context), over)
        else:
            yield Tell(
                f"{over} Where the host allows it, `trigger = true` under [compaction] does that.", once="budget"
            )


def _decide(gate: Gate, limit: int, context: Context) -> Iterator[Output]:
    settings = context.settings.compaction
    seen = Observation(context.ledger, extra=digest(context, gate.tokens, limit, gate.deferrals))
    answers: dict[str, Answer] = {}
    if settings.gate and (rubric := context.panel.rubrics.get("compaction")):
        for output in context.panel.ask(seen, [rubric], settings.timeout_ms / 1000 if context.patience else 0):
            yield output
            if isinstance(output, Verdict) and not output.failure:
                answers = output.answers
    gate.decided = not postpones(settings, answers, gate.deferrals)
    gate.verdict = f"{'compact' if gate.decided else 'postpone'} at {gate.tokens:,} tokens. {_why(answers, context)}"
    # The same judge rates every moment, gate on or off, so that the log can compare the two.
    moment = compaction.moment(seen)
    yield from log_entry(
        context,
        "decision",
        action="compact" if gate.decided else "postpone",
        moment=moment and moment.label,
        answers={name: answer.probabilities for name, answer in answers.items()},
        digest=seen.extra,
    )
    gate.deferrals = 0 if gate.decided else gate.deferrals + 1


def _why(answers: dict[str, Answer], context: Context) -> str:
    if moment := answers.get("moment"):
        return moment.reason or f"The judge rates the moment as {moment.label}."
    return "The judge did not answer." if context.settings.compaction.gate else "The gate is off."
