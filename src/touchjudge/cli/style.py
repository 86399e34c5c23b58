"""`touchjudge style`"""

import os
from pathlib import Path
from typing import Annotated

import typer

from touchjudge.checks.protocol import Context
from touchjudge.checks.style import controls, samples
from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say, warn
from touchjudge.config.load import load
from touchjudge.engine import Engine
from touchjudge.events import Session
from touchjudge.store.store import Store
from touchjudge.tuning.access import using

app = new_app()


@app.callback(invoke_without_command=True)
def style(invocation: typer.Context) -> None:
    """Switch prevention and see what gets through."""
    if invocation.invoked_subcommand is None:
        status()


@app.command()
def on() -> None:
    """Put the Never and Code rules in the agent's prompt."""
    say(controls.switch(True, _context()))


@app.command()
def off() -> None:
    """Take the rules out of the prompt. Measuring goes on."""
    say(controls.switch(False, _context()))


@app.command()
def toggle() -> None:
    """Turn prevention on if it is off, and off if it is on."""
    context = _context()
    say(controls.switch(not context.settings.style.prevent, context))


@app.command()
def fix(paths: Annotated[list[Path], typer.Argument(exists=True, help="Files and folders.")]) -> None:
    """Print a prompt that asks an agent to mend the tells in these files."""
    reply = controls.fix(paths, _context())
    for notice in reply.notices:
        warn(notice)
    if reply.follow_up:
        say(reply.follow_up)


@app.command()
def reset() -> None:
    """Forget this project's samples."""
    context = _context()
    with using(Store(), "written"):
        outcome = controls.reset(context)
    say(outcome)


@app.command()
def status() -> None:
    """Show what is on, and name a missing catalog or linter."""
    say("\n".join(controls.status(_context())))


@app.command()
def stats(as_json: JsonFlag = False) -> None:
    """Compare tell density with prevention on and off, for each model."""
    context = _context()
    with using(Store()):
        arms = list(samples.arms(samples.load(context.store, context.settings.project)))
    if as_json:
        print_json({"project": context.settings.project, "block_tokens": controls.block_tokens(context), "arms": arms})
    else:
        say("\n".join(controls.stats(context)))


def _context() -> Context:
    settings = load(Path.cwd(), os.environ)
    for problem in settings.problems:
        warn(problem)
    return Engine(Session("cli", "", cwd=os.getcwd()), settings, store=Store(), environment=os.environ).context
