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
    reported: frozenset[str] = frozenset()
    """Questions that an earlier verdict on this observation has flagged already."""

    @property
    def failure(self) -> str:
        """Why the hosted judge left questions to the embedded one: it failed, or was too slow. Empty otherwise."""
        return self.hosted.failure if self.hosted else ""

    def findings(self) -> list[Finding]:
        answers = self.answers
        if self.reported:
            answers = {name: answer for name, answer in answers.items() if name not in self.reported}
        return list(self.rubric.findings(answers, self.observation.line))
