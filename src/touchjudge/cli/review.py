"""`touchjudge review`"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from touchjudge import dismissals
from touchjudge.cli import formats
from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say, warn
from touchjudge.cli.piped import read_piped
from touchjudge.errors import InputError
from touchjudge.findings import Action, severity
from touchjudge.ledger.projects import project_name
from touchjudge.review import judging, source
from touchjudge.review.base import read_base
from touchjudge.review.diff import MAX_BYTES
from touchjudge.review.judging import Reviewed
from touchjudge.text import plural

app = new_app()


@app.command()
def review(
    what: Annotated[
        str, Argument(metavar="[RANGE|-]", help="A range such as main..topic, or - for a diff on stdin.")
    ] = "",
    base: Annotated[str, Option(metavar="REF", help="Default: the merge base with the default branch.")] = "",
    staged: Annotated[bool, Option("--staged", "--cached", help="Only what is staged for the next commit.")] = False,
    as_json: JsonFlag = False,
    format: formats.FormatOption = "text",
    notes: Annotated[bool, Option("--notes", help="Show notes too. JSON always has them.")] = False,
    fail_on: Annotated[
        Action | None, Option(case_sensitive=False, help="Exit 1 if a finding is at least this severe.")
    ] = None,
) -> None:
    """Find shortcuts and broken rules in a change. With no argument, the working tree against the default branch."""
    if (what and base) or (staged and (what == "-" or ".." in what + base)):
        raise InputError("name the change once: by --base, a range, --staged or -")
    if what == "-":
        change = source.from_diff(Path.cwd(), read_piped(MAX_BYTES, "replace"))
    else:
        change = source.from_git(Path.cwd(), what or base, staged=staged)
    standing = read_base(change)
    standing.dismissed += dismissals.read(dismissals.own_file())
    for problem in standing.problems:
        warn(problem)
    reports = judging.review(change.files, standing, project_name(str(change.root)) if standing.dismissed else "")
    every = [(report.path, each) for report in reports for each in report.findings]
    shown = [(path, each) for path, each in every if notes or fail_on == "note" or each.action != "note"]
    dismissed = [((report.path, each), each.reason) for report in reports for each in report.dismissed]
    if as_json or format == "json":
        for report in reports:
            print_json(report)
    elif format != "text":
        formats.show(format, "review", shown, dismissed)
    else:
        for path, each in sorted(shown, key=lambda pair: -severity(pair[1].action)):
            say(_plain(path, each))
        for (path, each), reason in dismissed:
            say(f"{formats.place(path, each.line)}: dismissed {each.check}: {reason}")
        hidden = f", and {plural(len(every) - len(shown), 'note')} (see --notes)" if len(every) > len(shown) else ""
        found = plural(len(shown), "finding") if shown else "Nothing to flag"
        say(f"{found} in {plural(len(reports), 'changed file')}{hidden}.")
    if fail_on and any(severity(each.action) >= severity(fail_on) for _, each in every):
        raise typer.Exit(1)


def _plain(path: str, finding: Reviewed) -> str:
    head = (
        f"{formats.place(path, finding.line)}: {finding.action} {finding.check} ({finding.id})\n    {finding.message}"
    )
    return "\n".join([head, *(f"    > {each.quote}" for each in finding.evidence[:3]), ""])
