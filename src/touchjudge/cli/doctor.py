import os
from typing import Annotated

import typer

from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say
from touchjudge.hosts.protocol import HOSTS, installer
from touchjudge.runtime.checkup import sections
from touchjudge.store.store import Store
from touchjudge.text import plural

app = new_app()


@app.command()
def doctor(
    host: Annotated[str | None, typer.Argument(help="Check this host only.", show_default=False)] = None,
    json: JsonFlag = False,
) -> None:
    """Check the installation and show the settings. Exits 1 if there is a problem."""
    if host:
        installer(host)  # Refuses an unknown name before anything is printed.
    problems = 0
    for each in sections(Store(), os.environ, (host,) if host else HOSTS):
        problems += len(each.problems)
        if json:
            print_json({"section": each.section, "lines": each.lines, "problems": each.problems, **each.facts})
        else:
            rows = [*each.lines, *(f"Problem: {problem}" for problem in each.problems)]
            say("\n  ".join([each.section, *rows]) + "\n")
    if not json:
        say(f"Found {plural(problems, 'problem')}." if problems else "Found no problem.")
    raise typer.Exit(1 if problems else 0)
