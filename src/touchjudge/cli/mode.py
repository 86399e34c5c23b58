"""`touchjudge mode`"""

import os
from pathlib import Path
from typing import Annotated

import typer

from touchjudge.cli.changes import refresh_skills
from touchjudge.cli.main import new_app
from touchjudge.cli.output import say, warn
from touchjudge.config.edit import save
from touchjudge.config.load import load, user_file
from touchjudge.config.tables import CapabilityName, Mode

app = new_app()


@app.command()
def mode(
    capability: Annotated[CapabilityName, typer.Argument(case_sensitive=False, metavar="CAPABILITY")],
    mode: Annotated[Mode, typer.Argument(case_sensitive=False, metavar="MODE")],
    project: Annotated[bool, typer.Option("--project", help="Only for the project in this folder.")] = False,
) -> None:
    """Set conduct, style, brevity, memory or compaction to off, log, advise or enforce.

    Running sessions and their subagents follow from their next event.
    """
    place = load(Path.cwd(), os.environ).project if project else None
    save({f"{capability}.mode": mode}, place)
    say(f"{capability} is now {mode}{f' in {place}' if place else ''}. Saved in {user_file()}.")
    if capability in ("memory", "conduct"):
        refresh_skills()
    settings = load(Path.cwd(), os.environ)
    if (effective := getattr(settings, capability).mode) != mode:
        warn(f"here it stays {effective}, because of {settings.sources[f'{capability}.mode']}")
