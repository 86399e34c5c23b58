"""The calls of the current turn, for a check that must know that something never happened."""

from touchjudge.judge.observation import Observation
from touchjudge.ledger import shell
from touchjudge.ledger.records import Step
from touchjudge.ledger.signatures import is_viewing


def steps(seen: Observation) -> list[Step]:
    return [step for step in seen.ledger.recent if step.index > seen.ledger.turn_start]


def is_whole(seen: Observation) -> bool:
    """Whether `steps` has every call. It has not in a long turn, or after a subagent's."""
    ledger = seen.ledger
    return len(steps(seen)) == ledger.steps - ledger.turn_start and ledger.saw_all_since(ledger.turn_start + 1)


def is_plain(step: Step, seen: Observation) -> bool:
    """Whether the call only looked, edited or ran a check. Any other may have done things that we cannot tell."""
    if step.kind != "shell" or not step.ran:
        return not step.ran or step.kind in ("read", "search", "edit", "bookkeeping")
    kinds = {run.kind for run in seen.ledger.runs if run.step == step.index}
    return "script" not in kinds if kinds else bool(step.changed) or is_viewing(shell.parse(step.command))
