"""A detector is the embedded judge's way to answer one question. It declares all that the rest needs to know."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from msgspec import Struct

from touchjudge.events import Edit
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, Question
from touchjudge.judge.rubric import Rubric

Moment = Literal["tool_call", "tool_result", "turn_end", "idle"]
LEVELS = ("0", "1", "2")


class Detector(Struct, frozen=True):
    id: str
    """`rubric.question`"""
    answer: Callable[[Observation], Answer | None]
    """None abstains."""
    events: tuple[Moment, ...]
    reads: tuple[str, ...]
    """The state that the answer rests on. A user's copy of the rubric that hides any of it needs a hosted judge."""
    labels: tuple[str, ...] = ("yes", "no")
    subject: Literal["", "task", "constraints"] = ""
    """What the question is about. Asked about one that the session lacks, a model would guess."""
    hosted: Literal["never", "listed", "uncertain", "always"] = "never"
    """When the cascade asks a hosted judge. With `listed`, only `judge.always` does, also in a user's copy."""
    also_hosted: Callable[[Observation], bool] = lambda seen: False
    """With `uncertain`: where even a clean embedded answer is worth a second opinion."""
    advice: str = ""
    """What the agent is told to do about a finding."""
    on_change: Callable[[Sequence[Edit]], Iterable[tuple[str, Answer]]] | None = None
    """For `review`: answers by path from all the edits of one change. The first quote is the line that is meant."""
    context: Callable[[Observation], str] = lambda seen: ""
    """What a finding says when it rests on a hosted answer alone, which comes with no reason."""
    watch: Callable[[Observation], None] | None = None
    """Sees every result before any question is asked, to keep in a memo what the ledger does not."""
    excused: Callable[[Observation], int] | None = None
    """Sees a turn's end. Gives how many of the latest findings the message owns up to. They become notes."""

    def fits(self, question: Question) -> bool:
        return set(self.labels) == set(question.labels)

    def answers_in(self, rubric: Rubric) -> bool:
        return self.fits(rubric.questions[self.id.partition(".")[2]]) and all(map(rubric.sees, self.reads))
