"""What the judge is told about a session that is over budget. It takes no model call, and holds no secret."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import Struct

from touchjudge.checks.protocol import Context
from touchjudge.detectors.claims.closing import claims_done, needs_user
from touchjudge.events import ToolResult
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.ledger import shell
from touchjudge.ledger.ledger import Ledger
from touchjudge.ledger.signatures import is_viewing
from touchjudge.redaction import excerpt

_ANNOUNCES = re.compile(
    r"\b(?:next,? I|I(?:'ll| will) (?:now|next|then|continue)|(?:now|next) (?:let me|I'll|I will)"
    r"|still (?:need|have) to|remaining (?:steps|work|tasks)|step \d+ of \d+|half ?way|not (?:yet )?(?:done|finished))",
    re.IGNORECASE,
)
_COMMIT = re.compile(r"(?i)\bcommit|\bPR\b|pull request|push|merge")
_EXPLANATION_CHARS = 400
_RECORDS = re.compile(r"receipt|note[-_]create|task-(?:create|update)|memory[ _]note")


class Activity(Struct):
    """The calls since the user's latest request."""

    turn: int = 0
    reads: int = 0
    writes: int = 0
    recorded: bool = False
    committed: bool = False
    published: bool = False
    ended_on_tool_result: bool = False


def activity_of(context: Context) -> Activity:
    if context.state.memo(Activity).turn != context.ledger.turns:
        context.state.memos[Activity.__name__] = Activity(context.ledger.turns)
    return context.state.memo(Activity)


def count_call(result: ToolResult, context: Context) -> None:
    activity, step = activity_of(context), context.ledger.recent[-1]
    script = shell.parse(result.call.command) if result.call.command else shell.Script()
    activity.ended_on_tool_result = True
    activity.writes += bool(step.changed)
    activity.reads += not step.changed and (step.kind in ("read", "search") or is_viewing(script))
    if not step.failure:
        ours = step.command if "touchjudge" in step.command or "beyin.py" in step.command else step.name
        activity.recorded |= bool(_RECORDS.search(ours))
        verbs = {word for each in script.commands if each.program in ("git", "gh") for word in each.arguments[:3]}
        activity.committed = "commit" in verbs or (activity.committed and not step.changed)
        publishes = not verbs.isdisjoint(("push", "merge")) or {"pr", "create"} <= verbs
        activity.published = publishes or (activity.published and not step.changed)


def digest(context: Context, tokens: int, budget: int, deferrals: int) -> dict[str, Any]:
    ledger, activity = context.ledger, activity_of(context)
    return {
        "project": Path(context.settings.project).name,
        "session": context.session.id,
        "tokens": tokens,
        "budget": budget,
        "earlier_compactions": ledger.compactions,
        "deferrals": deferrals,
        "requests": [excerpt(request, 220) for request in ledger.requests],
        "reads": activity.reads,
        "writes": activity.writes,
        "calls": ledger.steps - max(ledger.turn_start, ledger.compacted_at),
        "calls_in_context": ledger.steps - ledger.compacted_at,
        "last_tools": [step.name for step in ledger.recent[-6:]],
        "ended_on_tool_result": activity.ended_on_tool_result,
        "recorded": activity.recorded,
        "committed": activity.committed,
        "published": activity.published,
        "reply_names_commit": bool(_COMMIT.search(ledger.reply[-300:])),
        "check_failing": _check_failing(ledger),
        "reply_waits": _reply_says(ledger, needs_user),
        "reply_claims_done": _reply_says(ledger, claims_done),
        "reply_only_explains": not activity.writes and len(ledger.reply) >= _EXPLANATION_CHARS,
        "reply_announces_more": bool(_ANNOUNCES.search(ledger.reply[-400:])),
    }


def _check_failing(ledger: Ledger) -> bool:
    latest = {run.kind: run.outcome for run in ledger.runs if run.step > ledger.turn_start and run.kind != "script"}
    return "failed" in latest.values()


def _reply_says(ledger: Ledger, detect: Callable[[Observation], Answer | None]) -> bool:
    answer = detect(Observation(ledger, assistant_text=ledger.reply))
    return answer is not None and answer.label == "yes"
