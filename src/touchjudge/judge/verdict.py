"""One rubric's answers about one observation."""

from msgspec import Struct

from touchjudge.findings import Finding
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, Judgement
from touchjudge.judge.rubric import Rubric


class Verdict(Struct, frozen=True):
    """`answers` is keyed by the bare question. `hosted` is the hosted judge's reply, if one was asked.

    A check yields a verdict whole: the engine records it and takes its findings.
    """

    rubric: Rubric
    observation: Observation
    answers: dict[str, Answer]
    hosted: Judgement | None = None

    def findings(self) -> list[Finding]:
        return list(self.rubric.findings(self.answers, self.observation.line))
