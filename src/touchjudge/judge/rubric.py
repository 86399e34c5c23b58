"""A rubric: questions, the state that they see, and rules that turn answers into findings."""

from collections.abc import Iterator, Mapping

from msgspec import Struct, structs

from touchjudge.findings import Action, Finding, severity
from touchjudge.judge.protocol import Answer, Question


class Condition(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, rename={"label": "is"}):
    at_least: float | None = None
    at_most: float | None = None
    uncertain: bool | None = None
    label: str | int | bool | None = None
    confidence_below: float | None = None

    def __post_init__(self) -> None:
        if sum(value is not None for value in structs.astuple(self)) != 1:
            raise ValueError("a rule needs exactly one of at_least, at_most, uncertain, is and confidence_below")

    def holds(self, answer: Answer, band: tuple[float, float]) -> bool:
        if self.at_least is not None:
            return answer.value >= self.at_least
        if self.at_most is not None:
            return answer.value <= self.at_most
        if self.uncertain is not None:
            return (band[0] < answer.probability < band[1]) == self.uncertain
        if self.confidence_below is not None:
            return answer.confidence < self.confidence_below
        return answer.label.lower() == as_label(self.label).lower()


def as_label(value: object) -> str:
    """A truth or a rule's `is`, spelled as answers are labelled."""
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


class Rule(Struct, frozen=True, omit_defaults=True):
    question: str
    when: Condition
    then: Action
    reason: str = ""
    proven: bool = False
    """It fires only on an answer that the record proves."""


class Rubric(Struct, frozen=True):
    """`state` lists dotted paths, and empty means all. `events` says when a rubric of the user's own is asked."""

    name: str
    questions: dict[str, Question]
    version: int = 1
    description: str = ""
    state: tuple[str, ...] = ()
    uncertain: tuple[float, float] = (0.3, 0.7)
    rules: tuple[Rule, ...] = ()
    events: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.questions:
            raise ValueError("a rubric needs at least one question")
        if not 0 <= self.uncertain[0] < self.uncertain[1] <= 1:
            raise ValueError("the `uncertain` band must be a range within 0 to 1 that is not empty")
        for rule in self.rules:
            if rule.question not in self.questions:
                raise ValueError(f"a rule names the unknown question {rule.question!r}")

    def sees(self, path: str) -> bool:
        return not self.state or path in self.state or path.partition(".")[0] in self.state

    def fired(self, question: str, answer: Answer) -> Rule | None:
        """The most severe rule that fires on the answer."""
        worst = None
        for rule in self.rules:
            if rule.question == question and answer.proven >= rule.proven and rule.when.holds(answer, self.uncertain):
                worst = worst if worst and severity(worst.then) >= severity(rule.then) else rule
        return worst

    def findings(self, answers: Mapping[str, Answer], line: int = 0) -> Iterator[Finding]:
        """`answers` is keyed by the bare question."""
        for question, answer in answers.items():
            if rule := self.fired(question, answer):
                message = " ".join(filter(None, (rule.reason, answer.reason))) or f"{question} is {answer.label}."
                action = min(rule.then, answer.ceiling, key=severity)
                probability = round(answer.probability, 3)
                yield Finding(
                    f"{self.name}.{question}", action, message, line, probability, answer.evidence, answer.rule
                )
