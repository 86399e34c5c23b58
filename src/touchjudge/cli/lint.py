"""`touchjudge lint`"""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from touchjudge.checks.style.prose import MAX_CHARACTERS, PlacedFinding, Report, lint_with
from touchjudge.checks.style.walk import lint_paths
from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say, warn
from touchjudge.cli.piped import read_piped
from touchjudge.config.load import load
from touchjudge.config.tables.style import Style
from touchjudge.errors import InputError
from touchjudge.findings import Action, severity
from touchjudge.text import one_line, plural, printable

app = new_app()

Format = Literal["text", "json", "github"]
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


@app.command()
def lint(
    paths: Annotated[list[Path] | None, typer.Argument(help="Files and folders. With - or none, read stdin.")] = None,
    as_json: JsonFlag = False,
    format: Annotated[Format, typer.Option(help="github prints annotations for GitHub Actions.")] = "text",
    notes: Annotated[bool, typer.Option("--notes", help="Show notes too. JSON always has them.")] = False,
    fail_on: Annotated[Action | None, typer.Option(help="Exit 1 for a finding at or above this action.")] = None,
    stdin_path: Annotated[str, typer.Option(help="The path that gives stdin's register and language.")] = "-",
) -> None:
    """Find prose and code tells in files. They show habits, and say nothing sure about who wrote a text."""
    if not paths and sys.stdin and sys.stdin.isatty():
        raise InputError("Name the files or folders to lint, or pipe a text in.")
    settings = load(Path.cwd(), os.environ)
    for problem in settings.problems:
        warn(problem)
    format, notes = "json" if as_json else format, notes or fail_on == "note"
    actions: Counter[Action] = Counter()
    files = unread = partial = 0
    for report in _reports(paths or [Path("-")], settings.style, stdin_path):
        if isinstance(report, InputError):
            warn(one_line(str(report)))
            unread += 1
            continue
        files, partial = files + 1, partial + bool(report.unchecked)
        actions.update(finding.action for finding in report.findings)
        _show(report, format, notes)
    if format != "json":
        hint = " (see --notes)" if actions["note"] and not notes else ""
        gaps = f", and {plural(unread + partial, 'file')} could not be fully checked" if unread + partial else ""
        counts = f"{plural(actions['warn'], 'warning')} and {plural(actions['note'], 'note')}{hint}"
        warn(f"{counts} in {plural(files, 'file')}{gaps}")
    failed = fail_on is not None and any(severity(action) >= severity(fail_on) for action in actions)
    raise typer.Exit(2 if unread else int(failed))


def _reports(paths: list[Path], style: Style, stdin_path: str) -> Iterator[Report | InputError]:
    files = [path for path in paths if str(path) != "-"]
    if len(files) < len(paths):
        yield _lint_stdin(style, stdin_path)
    yield from lint_paths(files, style, Path.cwd())


def _lint_stdin(style: Style, path: str) -> Report | InputError:
    try:
        return lint_with(style, read_piped(MAX_CHARACTERS), printable(path))
    except InputError as error:
        return error


def _show(report: Report, format: Format, notes: bool) -> None:
    for reason in report.unchecked:
        warn(f"{one_line(report.path)}: not fully checked, as {reason}")
    if format == "json":
        print_json(report)
        return
    render = _annotation if format == "github" else _plain
    if shown := [render(report.path, each) for each in report.findings if notes or each.action != "note"]:
        say("\n".join(shown))


def _plain(path: str, finding: PlacedFinding) -> str:
    # GitHub Actions takes a line that starts with two colons for a command.
    place = f"{'./' * one_line(path).lstrip().startswith(':')}{one_line(path)}:{finding.line}:{finding.column}"
    return f"{place}: {finding.action} {finding.check} {finding.message}\n    > {finding.evidence[0].quote}"


def _annotation(path: str, finding: PlacedFinding) -> str:
    level = "notice" if finding.action == "note" else "warning"
    place = f"file={path.translate(_IN_PROPERTY)},line={finding.line},col={finding.column}"
    return f"::{level} {place},title={finding.check}::{finding.message.translate(_IN_MESSAGE)}"
