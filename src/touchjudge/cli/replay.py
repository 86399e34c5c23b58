"""`touchjudge replay`: what edited rules, or another judge, would change."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer
from msgspec import structs

from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say, warn
from touchjudge.cli.questions import NO_RECORDS, QuestionOption, rubrics_in_effect
from touchjudge.config.load import load
from touchjudge.detectors import EmbeddedJudge
from touchjudge.errors import InputError
from touchjudge.judge.calibration import read_calibration
from touchjudge.judge.hosted.gate import Gate
from touchjudge.judge.hosted.preview import Preview
from touchjudge.judge.protocol import Judge
from touchjudge.judge.rubrics import read_rubric
from touchjudge.store.store import Store
from touchjudge.text import plural
from touchjudge.tuning.records import Record, question_ids, read_records
from touchjudge.tuning.replay import Outcome, Replay

app = new_app()

_LISTED = 20


@app.command()
def replay(
    drafts: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[RUBRIC.json]...", help="Rubrics to try in place of those in effect."),
    ] = None,
    question: QuestionOption = None,
    judge: Annotated[
        Literal["embedded", "hosted"] | None, typer.Option(help="Put the stored states to this judge.")
    ] = None,
    model: Annotated[str, typer.Option(help="A model for the hosted judge, in place of the configured one.")] = "",
    labelled: Annotated[bool, typer.Option("--labelled", help="Only records that have a label.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the newest records, this many.")] = None,
    keep: Annotated[bool, typer.Option("--record", help="Store the judge's answers, for `report` and `tune`.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the hosted requests and send nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Accept the hosted judge's cost estimate.")] = False,
    json: JsonFlag = False,
) -> None:
    """Apply the rules to stored answers, with no model call, and show what differs from what was flagged then."""
    if (judge != "hosted" and (model or dry_run)) or (keep and not judge):
        raise InputError("--model and --dry-run need `--judge hosted`, and --record needs --judge")
    store, tried = Store(), {rubric.name: rubric for rubric in map(read_rubric, drafts or ())}
    rubrics = rubrics_in_effect() | tried
    run = Replay(store, rubrics, read_calibration(), question_ids(rubrics, question or list(tried)))
    found = (record for record in read_records(store, newest_first=True) if run.names(record))
    records = list(filter(run.is_labelled, found) if labelled else found)[:limit][::-1]
    if not records:
        warn(f"There are no such records. {NO_RECORDS}")
    elif judge is None:
        _show([each for record in records for each in run.outcomes(record, run.answers(record))], json)
    else:
        records = list({record.digest: record for record in records}.values())
        asked = _hosted(run, records, model, dry_run, yes) if judge == "hosted" else EmbeddedJudge()
        _show(list(_rejudge(run, records, asked, keep)), json)


def _hosted(run: Replay, records: Sequence[Record], model: str, dry_run: bool, yes: bool) -> Judge:
    settings = load(Path.cwd(), os.environ)
    if settings.judge.backend == "embedded":
        raise InputError("no hosted judge is configured. Set `backend` under [judge] in your config file.")
    settings = structs.replace(settings, judge=structs.replace(settings.judge, model=model or settings.judge.model))
    preview = Preview(settings)
    rehearsal = Gate(settings, os.environ, None, preview)
    for record in records:
        run.ask(rehearsal, record)
    warn(f"{plural(len(preview.requests), 'request')} to {preview.endpoint.name}, about ${preview.cost_usd:.4f}.")
    if dry_run:
        for body in preview.requests:
            print_json(body)
        raise typer.Exit
    if not (yes or (sys.stdin.isatty() and typer.confirm("Send them?", err=True))):
        raise InputError("nothing was sent. --yes accepts the estimate.")
    return Gate(settings, os.environ, run.store)


def _rejudge(run: Replay, records: Sequence[Record], judge: Judge, keep: bool) -> Iterator[Outcome]:
    failures: list[str] = []
    for record in records:
        reply = run.ask(judge, record)
        failures += filter(None, [reply.failure])
        if keep:
            run.keep(record, reply)
        yield from run.outcomes(record, run.answers(record, reply))
    if failures:
        warn(f"The judge failed on {plural(len(failures), 'record')}, first with: {failures[0]}")


def _show(outcomes: Sequence[Outcome], json: bool) -> None:
    changes = [each for each in outcomes if each.before != each.after]
    if json:
        for change in changes:
            print_json(change)
        return
    for each in changes[-_LISTED:]:
        label = f", labelled {each.truth}" if each.truth else ""
        odds = " -> ".join(dict.fromkeys(f"{value:.2f}" for value in (each.probability_before, each.probability_after)))
        say(f"record {each.record}  {each.question} ({odds}{label}): {_step(each)}")
    if len(changes) > _LISTED:
        say(f"These are the newest {_LISTED}. --json lists them all.")
    say(f"{len(changes):,} of {plural(len(outcomes), 'answer')} would lead to another action.")
    for (question, step), count in sorted(Counter((each.question, _step(each)) for each in changes).items()):
        say(f"  {count:5}  {question}: {step}")
    flips = [each for each in changes if each.deserved is not None and bool(each.before) != bool(each.after)]
    if flips:
        better = sum(bool(each.after) == each.deserved for each in flips)
        say(f"By your labels, {better} would be put right and {len(flips) - better} made wrong.")


def _step(outcome: Outcome) -> str:
    return f"{outcome.before or 'nothing'} -> {outcome.after or 'nothing'}"
