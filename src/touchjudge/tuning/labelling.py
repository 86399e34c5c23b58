"""Choosing what to ask the user, and in which order."""

import random
from collections.abc import Collection, Iterable, Mapping
from itertools import zip_longest

from msgspec import Struct

from touchjudge.findings import ACTIONS, Action
from touchjudge.judge.calibration import Calibration, calibration_in_effect
from touchjudge.judge.protocol import Answer
from touchjudge.judge.rubric import Rubric
from touchjudge.store.store import Store
from touchjudge.tuning.records import read_labels, read_records, read_truths


class Item(Struct, frozen=True):
    """`flagged` means that today's rules make more than a note of the answer."""

    record: int
    rubric: str
    question: str
    truth: str | None = None
    flagged: bool = False


def unlabelled(store: Store, rubrics: Mapping[str, Rubric], wanted: Collection[str]) -> list[Item]:
    """Each distinct state once: what was flagged, gravest first, then the rest, then questions that only give notes.

    The rest comes in rounds that take one low, one middle and one high value of every question. Most answers are a
    sure no, so a plain sample would say nothing about the others.
    """
    seen, calibration = set(read_truths(store)), calibration_in_effect()
    stages: list[dict[tuple[str, str], list[Item]]] = [{} for _ in range(len(ACTIONS) + 1)]
    for record in read_records(store, newest_first=True):
        for name, answer in record.answers.items():
            if (id := f"{record.rubric}.{name}") in wanted and (record.digest, name) not in seen:
                seen.add((record.digest, name))
                rubric = rubrics[record.rubric]
                action = _action(rubric, name, answer, calibration)
                can_warn = any(rule.question == name and rule.then != "note" for rule in rubric.rules)
                stage = stages[ACTIONS.index(action) + 1 if action != "note" else can_warn]
                item = Item(record.id, record.rubric, name, flagged=action != "note")
                stage.setdefault((id, _stratum(answer, rubric.uncertain)), []).append(item)
    return [item for stage in reversed(stages) for item in _in_rounds(stage.values())]


def labelled(store: Store, wanted: Collection[str]) -> list[Item]:
    """The label given longest ago comes first, so that relabelling resumes too."""
    labels = (label for label in read_labels(store) if f"{label.rubric}.{label.question}" in wanted)
    return [Item(label.record, label.rubric, label.question, label.truth) for label in labels]


def _action(rubric: Rubric, name: str, answer: Answer, calibration: Calibration) -> Action:
    if not rubric.questions[name].admits(answer):
        return "note"
    answers = {name: calibration.answer(f"{rubric.name}.{name}", answer)}
    return next((each.action for each in calibration.rubric(rubric, answers).findings(answers)), "note")


def _stratum(answer: Answer, band: tuple[float, float]) -> str:
    if answer.type != "noul":
        return answer.label
    return "low" if answer.probability <= band[0] else "high" if answer.probability >= band[1] else "middle"


def _in_rounds(strata: Iterable[list[Item]]) -> list[Item]:
    """A round is shuffled, or its order would give the judge's answers away."""
    rounds = zip_longest(*map(_shuffled, strata))
    return [item for round in rounds for item in _shuffled([each for each in round if each])]


def _shuffled(items: list[Item]) -> list[Item]:
    return random.sample(items, len(items))
