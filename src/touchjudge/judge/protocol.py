"""A judge answers typed questions with probabilities, or abstains. It never chooses the action."""

from collections.abc import Mapping
from typing import Any, Literal, Protocol, runtime_checkable

from msgspec import Struct

from touchjudge.findings import Action, Cited, Evidence

MAX_LEVELS = 10
"""Jev is reported to take no more in one score."""
QuestionType = Literal["noul", "choice", "score"]


class Question(Struct, frozen=True, omit_defaults=True):
    """A question in System One's wire format. A noul is a question of yes or no."""

    type: QuestionType
    instructions: str
    criteria: dict[str, str | None] | list[str] | None = None

    def __post_init__(self) -> None:
        if self.type == "choice" and not (isinstance(self.criteria, dict) and len(self.criteria) > 1):
            raise ValueError("a choice needs `criteria` that map two or more options to descriptions")
        if self.type == "score" and not (isinstance(self.criteria, list) and len(self.criteria) > 1):
            raise ValueError("a score needs `criteria` that list two or more levels")

    @property
    def labels(self) -> tuple[str, ...]:
        """The possible answers: yes and no, the options, or the levels' indexes."""
        if self.type == "noul":
            return ("yes", "no")
        criteria = self.criteria or ()
        return tuple(criteria) if self.type == "choice" else tuple(map(str, range(len(criteria))))

    @property
    def flaw(self) -> str:
        """What a provider would refuse a whole request for, and what is sent instead. Empty if there is nothing."""
        if self.type == "score" and len(self.labels) > MAX_LEVELS:
            return f"has {len(self.labels)} levels, and a hosted judge takes {MAX_LEVELS}, so it is not sent to one"
        if self.type == "noul" and self.criteria is not None and self.criteria != self.two_sided().criteria:
            return "needs `criteria` with a text for both `true` and `false`, and no others. A stand-in is sent"
        return ""

    def two_sided(self) -> "Question":
        """OpenRouter takes a noul's criteria only with both sides."""
        if self.type != "noul" or self.criteria is None:
            return self
        given = {key.lower(): text for key, text in self.criteria.items()} if isinstance(self.criteria, dict) else {}
        sides: dict[str, str | None] = {side: given.get(side) or "Any other case." for side in ("true", "false")}
        return Question(self.type, self.instructions, sides)

    def admits(self, answer: "Answer") -> bool:
        """Whether the answer has this type, and a probability for each label and no other."""
        shares = answer.probabilities
        if answer.type != self.type or shares.keys() != set(self.labels):
            return False
        # Some servers round each probability to two decimals.
        return all(0 <= each <= 1 for each in shares.values()) and abs(sum(shares.values()) - 1) <= 0.01 * len(shares)


class Answer(Struct, frozen=True, omit_defaults=True):
    """`probabilities` is keyed by the question's labels. No rule fires more than `ceiling` on this answer."""

    type: QuestionType
    probabilities: dict[str, float]
    reason: str = ""
    evidence: tuple[Evidence, ...] = ()
    ceiling: Action = "halt"
    judge: str = "embedded"
    """For a hosted judge, the model that answered."""
    raw: float | None = None
    """P(yes) as the judge gave it, if a calibration has changed it since."""
    replaced: "Answer | None" = None
    """The embedded answer that this one took the place of."""
    suspect: tuple[int, int] | None = None
    """The part of the tool's output that the answer is about, which a cut of that output must keep."""
    rule: Cited | None = None
    proven: bool = False
    """The record itself shows it, as a failed run does against "the tests pass". No hosted answer is."""

    @property
    def label(self) -> str:
        if self.type == "noul":
            return "yes" if self.probabilities["yes"] >= 0.5 else "no"
        return max(self.probabilities, key=self.probabilities.__getitem__)

    @property
    def value(self) -> float:
        """What thresholds compare: P(yes), the chosen option's probability, or the expected level."""
        if self.type == "score":
            return sum(int(level) * share for level, share in self.probabilities.items())
        return self.probabilities["yes"] if self.type == "noul" else self.probability

    @property
    def probability(self) -> float:
        """P(yes), or the probability of the likeliest option or level."""
        return self.probabilities["yes" if self.type == "noul" else self.label]

    @property
    def confidence(self) -> float:
        """0 for a uniform answer and 1 for a certain one. Servers differ on this, so it is always computed here."""
        count, top = len(self.probabilities), self.label
        if self.type != "score":
            return (self.probabilities[top] - 1 / count) / (1 - 1 / count)
        distances = {level: abs(int(level) - int(top)) for level in self.probabilities}
        expected = sum(distances[level] * share for level, share in self.probabilities.items())
        return max(0.0, 1 - expected * count / sum(distances.values()))


def noul(probability: float, reason: str = "", *evidence: Evidence, ceiling: Action = "halt") -> Answer:
    return Answer("noul", {"yes": probability, "no": round(1 - probability, 6)}, reason, evidence, ceiling)


class Judgement(Struct, frozen=True, omit_defaults=True):
    """Answers by question id. A question that is missing was abstained on."""

    answers: dict[str, Answer]
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0
    latency_ms: float = 0
    failure: str = ""
    """Why answers are missing, if the judge did not leave them out by choice."""


class JudgeError(Exception):
    """A judge gave no answer at all. `pause` is how many seconds it is not worth asking again."""

    def __init__(self, message: str, pause: float = 0) -> None:
        super().__init__(message)
        self.pause = pause


@runtime_checkable
class Judge(Protocol):
    def ask(self, state: Mapping[str, Any], questions: Mapping[str, Question]) -> Judgement:
        """Answer what can be answered about `state`. Question ids are `rubric.question`."""
