"""What passes between a subagent's ledger and its parent's, which are otherwise apart."""

from msgspec import Struct
from msgspec.structs import replace

from touchjudge.ledger.ledger import Ledger
from touchjudge.runtime.caller import Caller
from touchjudge.state import SessionState


class HandedOver(Struct):
    steps: int = 0


def parent_of(caller: Caller) -> Caller:
    return replace(caller, session=replace(caller.session, agent="", transcript=""))


def take_new_work(subagent: SessionState) -> Ledger:
    """A subagent can be resumed and end again. Handed over twice, its old edits would make newer runs stale."""
    ledger, handed = subagent.ledger, subagent.memo(HandedOver)
    since, handed.steps = handed.steps, ledger.steps
    changes = {path: change for path, change in ledger.changes.items() if change.step > since}
    return replace(ledger, changes=changes, runs=[run for run in ledger.runs if run.step > since])
