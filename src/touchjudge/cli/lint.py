"""`touchjudge lint`"""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from touchjudge.checks.style.prose import MAX_CHARACTERS, PlacedFinding, Report, lint_with
from touchjudge.checks.style.walk import lint_paths
from touchjudge.cli import formats
from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say, warn
from touchjudge.cli.piped import read_piped
from touchjudge.config.load import load
from touchjudge.config.tables.style import Style
from touchjudge.errors import InputError
from touchjudge.findings import Action, severity
from touchjudge.text import one_line, plural, printable

app = new_app()


@app.command()
def lint(
    paths: Annotated[list[Path] | None, typer.Argument(help="Files and folders. With - or none, read stdin.")] = None,
    as_json: JsonFlag = False,
    format: formats.FormatOption = "text",
    notes: Annotated[bool, typer.Option("--notes", help="Show notes too. JSON always has them.")] = False,
    fail_on: Annotated[Action | None, typer.Option(help="Exit 1 for a finding at or above this action.")] = None,
    stdin_path: Annotated[str, typer.Option(help="The path that gives stdin's register and language.")] = "-",
    changed: Annotated[bool, typer.Option("--changed", help="Only lines that differ from the default branch.")] = False,
    base: Annotated[str, typer.Option(metavar="REF", help="Only lines changed since this, or in this range.")] = "",
    staged: Annotated[bool, typer.Option("--staged", help="Only lines that are staged for the next commit.")] = False,
) -> None:
    """Find prose and code tells in files. They show habits, and say nothing sure about who wrote a text."""
    lines = _changed_lines(base, staged) if changed or base or staged else None
    if lines is None and not paths and sys.stdin and sys.stdin.isatty():
        raise InputError("Name the files or folders to lint, or pipe a text in.")
    settings = load(Path.cwd(), os.environ)
    for problem in settings.problems:
        warn(problem)
    format, notes = "json" if as_json else format, notes or fail_on == "note"
    actions: Counter[Action] = Counter()
    files = unread = partial = 0
    paths, located = paths or [Path("-" if lines is None else ".")], list[formats.Located]()
    for report in _reports(paths, settings.style, stdin_path, lines):
        if isinstance(report, InputError):
            warn(one_line(str(report)))
            unread += 1
            continue
        files, partial = files + 1, partial + bool(report.unchecked)
        actions.update(finding.action for finding in report.findings)
        for reason in report.unchecked:
            warn(f"{one_line(report.path)}: not fully checked, as {reason}")
        shown = [each for each in report.findings if notes or each.action != "note"]
        if format == "json":
            print_json(report)
        elif format != "text":
            located += [(report.path, each) for each in shown]
        elif shown:
            say("\n".join(_plain(report.path, each) for each in shown))
    if format not in ("text", "json"):
        formats.show(format, "lint", located)
    if format != "json":
        hint = " (see --notes)" if actions["note"] and not notes else ""
        gaps = f", and {plural(unread + partial, 'file')} could not be fully checked" if unread + partial else ""
        counts = f"{plural(actions['warn'], 'warning')} and {plural(actions['note'], 'note')}{hint}"
        warn(f"{counts} in {plural(files, 'file')}{gaps}")
    failed = fail_on is not None and any(severity(action) >= severity(fail_on) for action in actions)
    raise typer.Exit(2 if unread else int(failed))


def _reports(
    paths: list[Path], style: Style, stdin_path: str, lines: dict[Path, set[int]] | None
) -> Iterator[Report | InputError]:
    files = [path for path in paths if str(path) != "-"]
    if len(files) < len(paths):
        yield _lint_stdin(style, stdin_path)
    for report in lint_paths(files, style, Path.cwd(), lines):
        if lines is None or isinstance(report, InputError):
            yield report
        else:
            yield _on_lines(report, lines.get(Path(report.path).resolve(), set()))


def _lint_stdin(style: Style, path: str) -> Report | InputError:
    try:
        return lint_with(style, read_piped(MAX_CHARACTERS), printable(path))
    except InputError as error:
        return error


def _on_lines(report: Report, lines: set[int]) -> Report:
    return replace(report, findings=tuple(each for each in report.findings if each.line in lines))


def _changed_lines(base: str, staged: bool) -> dict[Path, set[int]]:
    from touchjudge.review.source import from_git

    change = from_git(Path.cwd(), base, staged=staged)
    return {change.root / each.path: {line.number for line in each.added} for each in change.files if each.added}


def _plain(path: str, finding: PlacedFinding) -> str:
    place = f"{formats.place(path, finding.line)}:{finding.column}"
    return f"{place}: {finding.action} {finding.check} {finding.message}\n    > {finding.evidence[0].quote}"
