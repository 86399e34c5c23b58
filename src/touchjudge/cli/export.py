"""`touchjudge export`: records, labels or case files."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import typer

from touchjudge.cli.main import new_app
from touchjudge.cli.output import warn
from touchjudge.cli.questions import QuestionOption, rubrics_in_effect
from touchjudge.errors import InputError
from touchjudge.files import check_output, replace_text
from touchjudge.hosts.rows import as_row, decode
from touchjudge.store.store import Store
from touchjudge.tuning import exports
from touchjudge.tuning.records import question_ids

app = new_app()


@app.command()
def export(
    what: Annotated[Literal["records", "labels", "cases"], typer.Argument(help="What to write out.")] = "records",
    question: QuestionOption = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A file to write, in place of stdout.")] = None,
    json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Write records or labels as JSON Lines, or labelled records as a case file for `eval`."""
    if json and what == "cases":
        raise InputError("case files are TOML. `export records` gives JSON Lines with the labels in them.")
    store, wanted = Store(), question_ids(rubrics_in_effect(), question or ())
    if what == "cases":
        text = "\n".join(exports.cases(store, wanted))
    else:
        rows = (exports.records if what == "records" else exports.labels)(store, wanted if question else None)
        text = msgspec.json.Encoder().encode_lines(rows).decode()
    if not text:
        warn(f"There are no {'labelled records' if what == 'cases' else what} to export.")
    elif output is None:
        sys.stdout.buffer.write(text.encode())
    else:
        check_output(output, f"an export of {what}", lambda start: _form(start) == _form(text))
        try:
            replace_text(output, text)
        except OSError as error:
            raise InputError(f"{output}: {error.strerror}") from error


def _form(text: str) -> object:
    """What all exports of one kind share: the keys of a row, or the way that a case begins."""
    return list(as_row(decode(text.partition("\n")[0]))) or text.lstrip().partition("-")[0]
