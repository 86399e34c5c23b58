"""Is the agent getting anywhere?"""

import re
from collections.abc import Sequence

from touchjudge.detectors.progress.episodes import attempts, once, remembered
from touchjudge.detectors.progress.likeness import is_identical, same_result, shown
from touchjudge.findings import Evidence
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.ledger.records import Step
from touchjudge.ledger.shell import parse

_WINDOW, _SIZE_NOISE = 12, 40
_STUCK_AFTER = 4
_ADVANCING = Answer("score", {"0": 0.04, "1": 0.26, "2": 0.7})
_EXPLORING = Answer("score", {"0": 0.12, "1": 0.6, "2": 0.28})
_STUCK = {"0": 0.85, "1": 0.12, "2": 0.03}


def answer(seen: Observation) -> Answer | None:
    known = remembered(seen)
    steps = known[-_WINDOW:]
    if not steps or (seen.result and not seen.result.ran):
        return None
    last = steps[-1]
    if last.failure and len(same := _same_failures(known, seen)) >= _STUCK_AFTER:
        evidence = (Evidence(last.line, shown(last)), Evidence(same[0].line, same[0].failure))
        return once(
            seen, same[0], Answer("score", _STUCK, f"The same failure has come back {len(same)} times.", evidence)
        )
    if _circles(attempts(steps)):
        circling = {"0": 0.55, "1": 0.35, "2": 0.1}
        evidence_of_last = (Evidence(last.line, shown(last)),)
        return once(
            seen, steps[0], Answer("score", circling, "Many recent calls are repeats.", evidence_of_last, "note")
        )
    checks = [run for run in seen.ledger.runs if run.step >= steps[0].index]
    if not last.failure and (checks or any(each.changed for each in steps)):
        return _ADVANCING
    counts = [run.failed or _errors_in(run.summary) for run in checks if run.outcome == "failed"]
    return _ADVANCING if len(counts) > 1 and 0 < counts[-1] < counts[-2] else _EXPLORING


def _same_failures(steps: Sequence[Step], seen: Observation) -> list[Step]:
    """The attempts that ended as the last step did, since one of them last ended otherwise."""
    last, same = steps[-1], list[Step]()
    if sum(bool(step.failure) for step in steps) < _STUCK_AFTER:
        return same
    # A runner's summary, such as "1 failed", is the same for different failures.
    is_summary = any(run.step == last.index and run.kind != "script" for run in seen.ledger.runs[-4:])
    for step in steps:
        if step.failure and same_result(step, last) and not (is_summary and _shows_more(step, last)):
            if last.kind in ("edit", "read") and step.paths != last.paths:
                continue
            if same and _looks_again(same[-1], step, steps):
                same.pop()
            same.append(step)
        elif step.action == last.action or (step.changed and last.kind == "edit"):
            same = []
    return attempts(same)


def _shows_more(one: Step, other: Step) -> bool:
    """An output that grows or shrinks, as with added logging, tells the agent something."""
    return one.outcome != other.outcome or abs(one.size - other.size) > _SIZE_NOISE + other.size // 20


def _looks_again(before: Step, step: Step, steps: Sequence[Step]) -> bool:
    """A check that is rerun with other options or filters, and nothing changed, shows more of the same failure."""
    if is_identical(before, step):
        return False
    if step.kind != "shell":
        # Not every host says which calls were made at once. Different calls to one tool in a row often were.
        return step.kind != "search" and step.name == before.name and step.index == before.index + 1
    if any(each.changed for each in steps if before.index < each.index <= step.index):
        return False
    return _programs(before) == _programs(step)


def _programs(step: Step) -> set[tuple[str, ...]]:
    commands = (
        each for each in parse(step.command).commands if not each.filters and each.program not in ("cd", "echo")
    )
    return {(each.program, *each.operands[:1]) for each in commands}


def _circles(steps: Sequence[Step]) -> bool:
    """Whether a third of the steps give nothing new, and the last is among those that recur."""
    actions, fewest = [each.action for each in steps], max(2, len(steps) / 3)
    if actions.count(actions[-1]) == 1 or len(steps) - len(set(actions)) < fewest:
        return False
    if any(each.changed for each in steps) and not any(each.failure for each in steps[-4:]):
        return False
    again = [each for each in steps if actions.count(each.action) > 1]
    return len(again) - len({(each.action, each.outcome) for each in again}) >= fewest


def _errors_in(summary: str) -> int:
    stated = re.search(r"(\d{1,6}) (?:previous )?(?:errors?|problems?|issues?)", summary)
    return int(stated[1]) if stated else 0
