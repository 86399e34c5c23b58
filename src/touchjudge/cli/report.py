"""`touchjudge report`: the judges, measured against your labels."""

from pathlib import Path
from typing import Annotated

import typer

from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say, warn
from touchjudge.cli.questions import NO_RECORDS, QuestionOption, rubrics_in_effect
from touchjudge.judge.calibration import read_calibration
from touchjudge.store.store import Store
from touchjudge.text import plural
from touchjudge.tuning.figures import Figures, Point, measure
from touchjudge.tuning.records import question_ids
from touchjudge.tuning.samples import read_series

app = new_app()


@app.command()
def report(
    question: QuestionOption = None,
    json: JsonFlag = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the curves in this page.")] = None,
) -> None:
    """For each judge and question: the Brier score, calibration bins, and precision and recall by threshold."""
    rubrics, calibration = rubrics_in_effect(), read_calibration()
    series = read_series(Store(), rubrics, question_ids(rubrics, question or ()))
    if not series:
        warn(f"There are no records. {NO_RECORDS}")
    measured = [measure(each, calibration) for each in series]
    if html:
        from touchjudge.pages.calibration import write_calibration_page
        from touchjudge.pages.page import check_page

        check_page(html)
        write_calibration_page(html, measured, calibration)
        warn(f"wrote {html}")
    if json:
        for figures in measured:
            print_json(figures)
    elif not html:
        _print_report(measured)


def _print_report(measured: list[Figures]) -> None:
    for figures in measured:
        if figures.labels:
            _print_figures(figures)
    if waiting := [figures for figures in measured if not figures.labels]:
        say("No labels yet, which `touchjudge label` collects:")
        for figures in waiting:
            say(f"  {figures.question}, judged by {figures.judge}: {plural(figures.records, 'record')}")


def _print_figures(figures: Figures) -> None:
    say(f"{figures.question}, judged by {figures.judge}")
    caution = " That is too few to rely on." if figures.few_labels else ""
    say(f"  {plural(figures.labels, 'label')} on {plural(figures.records, 'record')}.{caution}")
    held_out = f"{figures.held_out_brier:.3f} on the {figures.held_out_labels}" if figures.held_out_labels else "none"
    say(f"  Brier score {figures.brier:.3f}, and {held_out} held out. 0 is perfect.")
    say("\n  Probability  Labels  Predicted  Observed")
    for each in figures.bins:
        say(f"  {each.low:.1f} to {each.high:.1f} {each.labels:8} {each.predicted:10.2f} {each.observed:9.2f}")
    if figures.sweep:
        say(f"\n  {'Flag at':12} {'Precision (95% range)':28} Recall (95% range)")
    for point in figures.sweep:
        _print_point(point, figures)
    say()


def _print_point(point: Point, figures: Figures) -> None:
    rule = f"{'>=' if figures.flags == 'yes' else '<='} {point.threshold:.2f}"
    precision = _share(point.correct, point.flagged, point.precision_range)
    recall = _share(point.correct, point.positives, point.recall_range)
    say(f"  {rule:12} {precision:28} {recall:28}{'in effect' if point.threshold == figures.threshold else ''}".rstrip())


def _share(hits: int, count: int, interval: tuple[float, float] | None) -> str:
    return f"{hits / count:4.0%} of {count} ({interval[0]:.0%} to {interval[1]:.0%})" if interval else "   -"
