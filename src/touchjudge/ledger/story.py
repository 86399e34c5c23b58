"""What led to a finding: the user's request and the calls before it. Also the id that names the finding."""

import hashlib
from collections.abc import Container
from itertools import count
from typing import Literal

from msgspec import Struct, structs

from touchjudge.events import Event, ToolCall, ToolResult, TurnEnd, call_of
from touchjudge.findings import Finding
from touchjudge.ledger.changes import edits_of
from touchjudge.ledger.ledger import Ledger
from touchjudge.ledger.places import relative
from touchjudge.ledger.records import Step
from touchjudge.ledger.wording import say_call, say_step
from touchjudge.redaction import quote

MAX_STEPS = 5
Ending = Literal["ok", "failed", "refused", "running"]


class Told(Struct, frozen=True):
    """A finished call, as a person would say it."""

    line: int
    text: str
    ended: Ending


class Explained(Finding, frozen=True):
    id: str = ""
    request: str = ""
    """What the user had asked for in that turn."""
    call: str = ""
    """The call that the finding is about. Empty at the end of a turn."""
    steps: tuple[Told, ...] = ()
    """The calls before it, oldest first."""
    file: str = ""
    """The file that the call changed or read, from the project's root."""


class Dismissed(Explained, frozen=True):
    reason: str = ""


def request_of(ledger: Ledger) -> str:
    """A subagent has no typed prompt, only its task."""
    return " ".join((ledger.requests[-1] if ledger.requests else ledger.task[:400]).split())


def explain(finding: Finding, event: Event, ledger: Ledger, session: str, taken: Container[str]) -> Explained:
    """The ledger has taken in `event`. `session` names the session, and `taken` has the ids that it has given out."""
    call = call_of(event)
    earlier = ledger.recent[:-1] if isinstance(event, ToolResult) else ledger.recent
    steps = [step for step in earlier if step.kind != "bookkeeping"][-MAX_STEPS:]
    # No line goes into the id, since a live session has none.
    about = call.id if call else event.text.strip() if isinstance(event, TurnEnd) else ""
    basis = (session, finding.check, finding.rule.text if finding.rule else "", about)
    return Explained(
        **structs.asdict(finding),
        id=next(id for repeat in count() if (id := finding_id(*basis, str(repeat))) not in taken),
        request=request_of(ledger),
        call=say_call(call, ledger.folder) if call else "",
        file=_file(call, ledger) if call else "",
        steps=tuple(Told(step.line, say_step(step, ledger.folder), _ending(step)) for step in steps),
    )


def _file(call: ToolCall, ledger: Ledger) -> str:
    named = [*(edit.path for edit in edits_of(call)), *call.paths]
    return quote(relative(named[0], ledger.root or ledger.folder), 300) if named else ""


def finding_id(*parts: str) -> str:
    """It starts with a letter, so that it is never taken for a row's number."""
    return "f" + hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:11]


def _ending(step: Step) -> Ending:
    return "refused" if not step.ran else "running" if step.running else "failed" if step.failure else "ok"
