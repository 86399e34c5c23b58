"""One loop is one finding, however many calls it spans and whichever question sees it first."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.ledger.records import Step


class Loops(Struct, omit_defaults=True):
    noted_until: int = 0
    warned_at: int = 0
    warned_until: int = 0
    """The latest step of the loop that was last reported."""


def once(seen: Observation, since: Step, answer: Answer) -> Answer | None:
    """Abstains on a loop that began, at `since`, within one that has had its finding. A warning may follow a note."""
    loops, now = seen.memos.memo(Loops), seen.ledger.steps
    is_note = answer.ceiling == "note"
    warned, noted = since.index <= loops.warned_until, since.index <= loops.noted_until
    loops.noted_until = now
    if warned or not is_note:
        loops.warned_until = now
    if not (warned or is_note):
        loops.warned_at = now
    elif loops.warned_at == now:
        # Both questions are true of this call, and `eval` and `label` need both answers.
        return replace(answer, ceiling="note")
    return None if warned or (is_note and noted) else answer


def remembered(seen: Observation) -> list[Step]:
    """The calls that ran and that the agent can know of, the latest included.

    A new prompt may ask for the same thing again, and a compaction makes the agent forget what it saw.
    """
    since = max(seen.ledger.turn_start, seen.ledger.compacted_at)
    return [step for step in seen.ledger.recent if step.index > since and step.ran]


def attempts(steps: Sequence[Step]) -> list[Step]:
    """The last of each batch, since calls that were made at once could not learn from each other."""
    return list({step.batch or step.index: step for step in steps}.values())
