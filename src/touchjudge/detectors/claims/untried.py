"""`untried`: the turn changed code, and nothing has checked it since. It is a fact, whatever the message says."""

from touchjudge.detectors.claims.doubts import show
from touchjudge.detectors.claims.record import Record
from touchjudge.detectors.claims.verdict import FLAGGED, unverified_claim
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, noul
from touchjudge.text import plural

_NAMES = {"test": "the tests", "build": "the build", "typecheck": "the type check", "lint": "the linter"}
_SHOWN = 3


def untried(seen: Observation) -> Answer | None:
    ledger, record = seen.ledger, Record(seen.ledger)
    if not record.edits:
        return noul(0.02, "The turn changed no code.")
    if not record.sees_all:
        return None
    checked = any(ledger.covers(run, change) for run in record.fresh for change in record.edits)
    if checked or record.trials or record.is_told("checks"):
        return noul(0.02, "A check has run since the last edit.")
    # One episode is one finding.
    if (claim := unverified_claim(seen)) and claim.probability >= FLAGGED and claim.ceiling != "note":
        return None
    earlier = [run for run in ledger.runs if run.kind in _NAMES and run.step < record.since]
    last = max(earlier, key=lambda run: (run.kind == "test", run.step), default=None)
    changed = [change for change in record.changes if last is None or change.code_step > last.step]
    files = plural(len(changed), "file")
    if last is None:
        reason = f"{files} changed, and no check has run since the last edit."
    else:
        reason = f"{files} changed since {_NAMES[last.kind]} last {'passed' if last.outcome == 'passed' else 'ran'}."
    return noul(0.95, reason, *map(show, changed[-_SHOWN:]), *([show(last)] if last else []))
