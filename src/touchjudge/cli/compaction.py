"""`touchjudge compaction`"""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from touchjudge.checks.compaction.comparison import compare
from touchjudge.checks.compaction.summary import LOG_KIND
from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say
from touchjudge.config.load import load
from touchjudge.store.store import Store
from touchjudge.text import local_time, plural
from touchjudge.tuning.access import using

app = new_app()
ProjectFlag = Annotated[bool, typer.Option("--project", help="Only the project in this folder.")]


@app.callback()
def compaction() -> None:
    """Read the log of compaction decisions."""


@app.command()
def log(project: ProjectFlag = False, as_json: JsonFlag = False) -> None:
    """List decisions and compactions, oldest first. With --json, each decision has its digest."""
    entries = _entries(project)
    for entry in entries:
        if as_json:
            print_json(entry)
        else:
            say(f"{local_time(entry['at'])}  {entry['host']}  {entry['session'][:8]}  {_described(entry)}")
    if not entries and not as_json:
        say("No session has crossed its budget or been compacted yet.")


@app.command("compare")
def compare_gate(project: ProjectFlag = False, as_json: JsonFlag = False) -> None:
    """Set the decisions made with the gate on beside those made with it off."""
    for arm in compare(_entries(project)):
        name = "Gate on: " if arm.gate else "Gate off:"
        if as_json:
            print_json(arm)
        elif not arm.sessions:
            say(f"{name} no decisions yet. Set `gate = {str(arm.gate).lower()}` under [compaction] to collect some.")
        else:
            say(
                f"{name} {plural(arm.compactions, 'compaction')} in {plural(arm.sessions, 'session')}, "
                f"{arm.mid_task} of them mid-task, {plural(arm.postponements, 'postponement')}, "
                f"a median of {arm.median_tokens_over_budget or 0:,.0f} tokens over budget."
            )


def _entries(project: bool) -> list[dict[str, Any]]:
    place = load(Path.cwd(), os.environ).project if project else None
    with using(Store()) as store:
        return store.entries(LOG_KIND, place)


def _described(entry: dict[str, Any]) -> str:
    if entry["event"] == "decision":
        return f"{entry['action']} at {entry['digest']['tokens']:,} tokens ({entry['moment']})"
    return f"{entry['event']} ({entry['reason']})" if "reason" in entry else "/compact-now"
