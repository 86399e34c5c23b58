"""Putting cases to the judges, and adding up how they did."""

from collections.abc import Sequence

from msgspec import Struct

from touchjudge.judge.observation import observe
from touchjudge.judge.panel import Panel
from touchjudge.judge.protocol import Answer
from touchjudge.judge.verdict import Verdict
from touchjudge.tuning.cases import Case, Truth, true_label

THRESHOLD = 0.7


class Grade(Struct, frozen=True):
    """One true answer beside the judge's. `label` is the truth as answers spell it. No `answer` is an abstention."""

    question: str
    stratum: str
    truth: Truth
    label: str
    answer: Answer | None
    threshold: float = THRESHOLD
    failure: str = ""
    """Why the hosted judge gave no reply, if it was asked and did not."""

    @property
    def said(self) -> str | None:
        """Yes at or above the threshold and no below it, or the likeliest option or level."""
        if self.answer is None:
            return None
        if self.answer.type == "noul":
            return "yes" if self.answer.probability >= self.threshold else "no"
        return self.answer.label

    @property
    def correct(self) -> bool:
        """An abstention fires nothing, so it is right where the truth is no."""
        return (self.said or "no") == self.label

    @property
    def squared_error(self) -> float | None:
        """Halved over the labels, which for yes or no is the usual Brier term, and always lies in 0 to 1."""
        if self.answer is None:
            return None
        return sum((share - (label == self.label)) ** 2 for label, share in self.answer.probabilities.items()) / 2


class Totals(Struct, frozen=True):
    """`brier` covers the answered cases. A figure is None where nothing can be divided."""

    cases: int
    correct: int
    abstained: int
    precision: float | None
    recall: float | None
    brier: float | None


def grade(case: Case, panel: Panel, threshold: float = THRESHOLD) -> list[Grade]:
    """A grade for each of the case's true answers, the main one first. The others are in the stratum `also`."""
    rubrics = [rubric for rubric in panel.rubrics.values() if _asked(case, rubric.name)]
    questions = {f"{rubric.name}.{name}": each for rubric in rubrics for name, each in rubric.questions.items()}
    verdicts = [each for each in panel.ask(observe(case.obs), rubrics) if isinstance(each, Verdict)]
    answers = {f"{each.rubric.name}.{name}": answer for each in verdicts for name, answer in each.answers.items()}
    failure = next((each.hosted.failure for each in verdicts if each.hosted and each.hosted.failure), "")
    return [
        Grade(
            name,
            case.stratum if name == case.question else "also",
            truth,
            true_label(truth, questions[name]) or "",
            answers.get(name),
            threshold,
            failure,
        )
        for name, truth in case.truths.items()
    ]


def total(grades: Sequence[Grade]) -> Totals:
    errors = [error for each in grades if (error := each.squared_error) is not None]
    return Totals(
        cases=len(grades),
        correct=sum(each.correct for each in grades),
        abstained=len(grades) - len(errors),
        precision=_mean([each.correct for each in grades if each.said == "yes"]),
        recall=_mean([each.correct for each in grades if each.label == "yes"]),
        brier=_mean(errors),
    )


def _asked(case: Case, rubric: str) -> bool:
    return any(name.startswith(f"{rubric}.") for name in case.truths)


def _mean(values: Sequence[float]) -> float | None:
    return sum(values) / len(values) if values else None
