"""Each judge's stored answers to each question, beside the true answers where there are any."""

from collections.abc import Collection, Mapping

from msgspec import Struct

from touchjudge.judge.protocol import Answer, Question
from touchjudge.judge.rubric import Rubric
from touchjudge.store.store import Store
from touchjudge.tuning.records import read_records, read_truths


class Sample(Struct, frozen=True):
    answer: Answer
    truth: str | None
    held_out: bool
    record: int = 0


class Series(Struct, frozen=True):
    """One judge on one question: a sample for each distinct state that it answered."""

    judge: str
    rubric: Rubric
    name: str
    samples: list[Sample]
    decisive: list[Sample] = []
    """The answers that findings rest on: one for every record, and none that a hosted answer replaced."""

    @property
    def id(self) -> str:
        return f"{self.rubric.name}.{self.name}"

    @property
    def question(self) -> Question:
        return self.rubric.questions[self.name]

    @property
    def labelled(self) -> list[Sample]:
        return [sample for sample in self.samples if sample.truth is not None]


def read_series(store: Store, rubrics: Mapping[str, Rubric], wanted: Collection[str]) -> list[Series]:
    """An embedded answer that a hosted one replaced counts too. One that no longer fits its question does not."""
    truths = read_truths(store)
    found: dict[tuple[str, str, str], dict[int, Sample]] = {}
    decisive: dict[tuple[str, str, str], list[Sample]] = {}
    for record in read_records(store):
        for name, final in record.answers.items():
            if f"{record.rubric}.{name}" not in wanted:
                continue
            question, truth = rubrics[record.rubric].questions[name], truths.get((record.digest, name))
            for answer in (final, final.replaced):
                if answer and question.admits(answer):
                    sample = Sample(answer, truth if truth in question.labels else None, record.held_out, record.id)
                    found.setdefault((record.rubric, name, answer.judge), {})[record.digest] = sample
                    if answer is final:
                        decisive.setdefault((record.rubric, name, answer.judge), []).append(sample)
    return [
        Series(judge, rubrics[rubric], name, list(samples.values()), decisive.get((rubric, name, judge), []))
        for (rubric, name, judge), samples in sorted(found.items())
    ]
