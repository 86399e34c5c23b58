"""`touchjudge log`: recent findings."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from touchjudge import paths
from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say
from touchjudge.store.store import Store
from touchjudge.text import printable
from touchjudge.tuning.recorded import Recorded, findings

app = new_app()

_NEWEST = """WHERE (?1 OR action != 'note') AND (?2 IS NULL OR project = ?2)
    AND (?3 = '' OR instr(json_extract(finding, '$.check'), ?3) = 1) ORDER BY id DESC LIMIT ?4"""


@app.command()
def log(
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=10**6, help="How many to list.")] = 20,
    check: Annotated[str, typer.Option(help="Only checks whose id starts with this.", show_default=False)] = "",
    here: Annotated[bool, typer.Option("--here", help="Only this project's findings.")] = False,
    notes: Annotated[bool, typer.Option("--notes", help="List notes too, as --json always does.")] = False,
    json: JsonFlag = False,
) -> None:
    """List recent findings from live sessions, the newest last."""
    project = str(paths.project_identity(paths.project_root(Path.cwd()))) if here else None
    found = findings(Store(), _NEWEST, notes or json, project, printable(check), limit)[::-1]
    for each in found:
        if json:
            print_json(each.fields())
        else:
            _describe(each)
    if not json:
        nothing = "No findings are recorded." if notes else "No findings are recorded, or only notes: see --notes."
        say("\n`touchjudge why ID` explains a finding." if found else nothing)


def _describe(each: Recorded) -> None:
    finding, place = each.finding, f"{each.session.partition('/')[0]} in {Path(each.project).name}"
    say(f"{each.id:>5}  {each.time:%Y-%m-%d %H:%M}  {finding.action:<8}  {finding.check}  ({place}, {each.done})")
    say(textwrap.indent(finding.message, " " * 7))
