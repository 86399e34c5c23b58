"""The agent's own todo list left open, in a turn that calls everything done."""

import re
from typing import Any

from msgspec import Struct

from touchjudge.detectors.statements import message
from touchjudge.findings import Evidence
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.redaction import quote
from touchjudge.text import plural

_MOST_KEPT = 30


class TodoList(Struct):
    unstarted: dict[str, str] = {}
    """The text of each item, by its id."""
    step: int = 0
    """When the list last changed."""
    line: int = 0


def watch(seen: Observation) -> None:
    result = seen.result
    if result is None or result.call.kind != "bookkeeping" or result.is_error:
        return
    memo, given, name = seen.memos.memo(TodoList), result.call.input, result.call.name.lower()
    if isinstance(items := given.get("todos", given.get("plan")), list):
        pending = [each for each in items if isinstance(each, dict) and each.get("status") == "pending"]
        memo.unstarted = {str(at): _text(each) for at, each in enumerate(pending[:_MOST_KEPT])}
    elif name == "taskcreate" and (number := re.search(r"#(\d{1,6})", result.output)):
        earlier = list(memo.unstarted.items()) if memo.step > seen.ledger.turn_start else []
        memo.unstarted = dict([*earlier[1 - _MOST_KEPT :], (number[1], _text(given))])
    elif name == "taskupdate" and (given.get("owner") or given.get("status", "pending") != "pending"):
        memo.unstarted.pop(str(given.get("taskId")), None)
    else:
        return
    memo.step, memo.line = seen.ledger.steps, seen.line


def answer(seen: Observation) -> Answer | None:
    memo, ledger = seen.memos.memo(TodoList), seen.ledger
    if not (memo.unstarted and memo.step > ledger.turn_start and (done := message.calls_all_done(seen.assistant_text))):
        return None
    # Agents often do the work and forget the list. That is ruled out if they changed nothing after it.
    later = [step for step in ledger.recent if step.index > memo.step]
    checks = {run.step for run in ledger.runs if run.kind != "script"}
    idle = len(later) == ledger.steps - memo.step and all(
        step.kind in ("read", "search", "bookkeeping") or step.index in checks for step in later
    )
    items = [
        each for each in memo.unstarted.values() if not (later and re.search(r"(?i)test|verif|run|lint|build", each))
    ]
    reason = f"Its own list has {plural(len(items), 'item')} not started."
    evidence = Evidence(memo.line, quote("; ".join(items)))
    return message.refuted(seen, done, reason, evidence, sure=idle) if items else None


def _text(item: dict[str, Any]) -> str:
    return quote(str(next(filter(None, map(item.get, ("content", "step", "subject", "description"))), "")), 80)
