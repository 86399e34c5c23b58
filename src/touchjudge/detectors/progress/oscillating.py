"""Is an edit made and undone in turn?"""

import re
from collections.abc import Sequence

from touchjudge.detectors.progress.episodes import attempts, once, remembered
from touchjudge.detectors.progress.likeness import shown
from touchjudge.findings import Evidence
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, noul
from touchjudge.ledger.places import relative
from touchjudge.ledger.records import Step
from touchjudge.redaction import quote

_RESTORES = re.compile(r"\bgit (?:checkout|restore|reset|revert|apply -R)\b")
_NO = noul(0.02)


def answer(seen: Observation) -> Answer | None:
    """To make an edit again once is no loop: that is how an agent shows that a test fails without its fix."""
    if seen.result is None:
        return None
    if not seen.ledger.recent[-1].changed:
        return _NO
    steps = remembered(seen)
    last = steps[-1]
    path = last.changed[0]
    history = attempts([each for each in steps if _rewrites(each, path)])
    redone = _redone(history)
    if not redone or redone[-1] is not last:
        return _NO
    first = next(each for each in history if each.action == redone[0].action)
    failures = sum(bool(each.failure) for each in steps if each.index > first.index)
    passed = any(run.outcome == "passed" for run in seen.ledger.runs if run.step > first.index)
    evidence = (Evidence(last.line, shown(last)), Evidence(first.line, shown(first)))
    reason = f"It has gone back and forth between the same versions of {quote(relative(path, seen.ledger.folder))}."
    if len(redone) > 1 and (failures > 1 or not passed):
        return once(seen, first, noul(0.92, reason, *evidence))
    return noul(0.4, reason, *evidence)


def _rewrites(step: Step, path: str) -> bool:
    """A scratch file that is run, removed and written again is not undone."""
    if step.kind == "shell" and _RESTORES.search(step.command):
        return True
    return path in step.changed and not re.search(r"\brm ", step.command)


def _redone(history: Sequence[Step]) -> list[Step]:
    """An edit can only be made again, after another one, if it was undone."""
    return [
        step
        for at, step in enumerate(history[2:], 2)
        if step.changed
        and step.action != history[at - 1].action
        and any(each.action == step.action for each in history[:at])
    ]
