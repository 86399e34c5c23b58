"""A judge that says what it is told to, for testing rubrics and rules with no model."""

from collections.abc import Callable, Mapping
from typing import Any

from touchjudge.judge.protocol import Answer, Judgement, Question, noul
from touchjudge.judge.rubric import as_label

Value = bool | float | str | Mapping[str, float] | None
Script = Value | Callable[[Mapping[str, Any]], Value]


class ScriptedJudge:
    """`script` maps `rubric.question` to an answer, or to a function from the state to one.

    An answer is P(yes), True or False, an option, a level, or a probability for each label. For None, and for a
    question that is not in the script, the judge abstains. `asked` collects each state with its question ids.
    """

    def __init__(self, script: Mapping[str, Script]) -> None:
        self.script = dict(script)
        self.asked: list[tuple[Mapping[str, Any], list[str]]] = []

    def ask(self, state: Mapping[str, Any], questions: Mapping[str, Question]) -> Judgement:
        self.asked.append((state, list(questions)))
        values = {id: each(state) if callable(each := self.script.get(id)) else each for id in questions}
        answers = {id: _answer(questions[id], value) for id, value in values.items() if value is not None}
        return Judgement(answers, model="scripted")


def _answer(question: Question, value: bool | float | str | Mapping[str, float]) -> Answer:
    if question.type == "noul" and isinstance(value, int | float):
        return noul(float(value))
    shares = value if isinstance(value, Mapping) else {as_label(value): 1.0}
    return Answer(question.type, dict.fromkeys(question.labels, 0.0) | dict(shares))
