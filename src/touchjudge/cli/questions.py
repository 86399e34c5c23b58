"""What the tuning commands share: the rubrics in effect, and the option that narrows their questions."""

from typing import Annotated

import typer

from touchjudge.cli.output import warn
from touchjudge.judge.rubric import Rubric
from touchjudge.judge.rubrics import load_rubrics

QuestionOption = Annotated[
    list[str] | None,
    typer.Option("--question", "-q", metavar="NAME", help="Only this question or rubric. May be given again."),
]
NO_RECORDS = "`touchjudge audit --record` fills the store from past sessions."


def rubrics_in_effect() -> dict[str, Rubric]:
    loaded = load_rubrics()
    for problem in loaded.problems:
        warn(problem)
    return loaded.by_name
