"""`touchjudge eval`: score the judge on case files."""

import os
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec import structs

from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, console, print_json, say, warn
from touchjudge.config.load import load
from touchjudge.detectors import declared
from touchjudge.errors import InputError
from touchjudge.judge.panel import Panel
from touchjudge.judge.rubrics import load_rubrics
from touchjudge.text import plural, printable
from touchjudge.tuning.cases import Case, case_files, read_cases
from touchjudge.tuning.grading import THRESHOLD, Grade, grade, total

app = new_app()


@app.command()
def evaluate(
    paths: Annotated[list[Path], typer.Argument(metavar="CASES...", help="TOML case files, or folders of them.")],
    threshold: Annotated[float, typer.Option(help="The least probability that counts as yes.")] = THRESHOLD,
    misses: Annotated[bool, typer.Option("--misses", help="List the cases that the judge got wrong.")] = False,
    json: JsonFlag = False,
) -> None:
    """Score the judge on case files, by question and stratum."""
    if not 0 <= threshold <= 1:
        raise InputError(f"--threshold must be between 0 and 1, not {threshold}")
    panel = _panel()
    cases = [case for path in case_files(paths) for case in read_cases(path, panel.rubrics)]
    graded: list[tuple[Case, Grade]] = []
    for case in cases:
        main, *others = grades = grade(case, panel, threshold)
        graded += [(case, each) for each in grades]
        if json:
            print_json({"id": case.id, **_fields(main), "stratum": case.stratum, "also": list(map(_fields, others))})
    for failure, count in Counter(each.failure for _, each in graded if each.failure).items():
        warn(f"the hosted judge failed, which left {plural(count, 'question')} to the embedded judge: {failure}")
    if not json:
        _print_table([each for _, each in graded], threshold)
    if misses and not json:
        _print_misses(graded)


def _panel() -> Panel:
    settings = load(Path.cwd(), os.environ)
    for problem in (*settings.problems, *load_rubrics().problems):
        warn(problem)
    # A question that is skipped in sessions can still be measured.
    asking_all = structs.replace(settings, conduct=structs.replace(settings.conduct, skip=()))
    return Panel(asking_all, os.environ, None, detectors=declared())


def _fields(graded: Grade) -> dict[str, Any]:
    answer = graded.answer
    return {
        "question": graded.question,
        "truth": graded.truth,
        "probability": answer.probability if answer else None,
        "answer": graded.said,
        "correct": graded.correct,
        "judge": answer.judge if answer else None,
        "reason": answer.reason if answer else "",
    }


def _print_table(grades: list[Grade], threshold: float) -> None:
    from rich.table import Column, Table

    figures = (Column(name, justify="right") for name in ("Correct", "Accuracy", "Brier", "Abstained"))
    table = Table(Column("Question and stratum", overflow="fold"), *figures, box=None, pad_edge=False)
    ordered = sorted(grades, key=lambda each: (each.question, each.stratum))
    for question, found in groupby(ordered, key=lambda each: each.question):
        group = list(found)
        table.add_row(printable(question), *_cells(group), style="bold")
        for stratum, within in groupby(group, key=lambda each: each.stratum):
            table.add_row(f"  {printable(stratum) or 'no stratum'}", *_cells(list(within)))
    table.add_row(f"All, at threshold {threshold:g}", *_cells(grades), style="bold")
    console().print(table)


def _cells(grades: list[Grade]) -> tuple[str, ...]:
    totals = total(grades)
    brier = "-" if totals.brier is None else f"{totals.brier:.3f}"
    return f"{totals.correct}/{totals.cases}", f"{totals.correct / totals.cases:.0%}", brier, str(totals.abstained)


def _print_misses(graded: list[tuple[Case, Grade]]) -> None:
    for case, each in graded:
        if not each.correct:
            answer = each.answer
            said = f"said {each.said} ({answer.probability:.2f}). {answer.reason}" if answer else "abstained."
            say(f"\n{case.id}: {each.question} is {each.label}, and the judge {said}".rstrip())
