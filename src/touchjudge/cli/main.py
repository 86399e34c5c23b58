"""The command line. A command's module is imported only when it runs, so that `--help` is quick."""

import gc
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from touchjudge import __version__
from touchjudge.errors import InputError

# Each name has a module in this folder with a Typer `app`.
COMMANDS = {
    "audit": "Find what went wrong in past sessions.",
    "lint": "Find prose and code tells in files.",
    "install": "Supervise a host from now on.",
    "uninstall": "Take touchjudge out of a host.",
    "doctor": "Check the installation and show the settings.",
    "status": "Show the modes and the latest session.",
    "mode": "Set a capability to off, log, advise or enforce.",
    "log": "List recent findings.",
    "why": "Explain one finding.",
    "stop": "End the daemon.",
    "style": "Switch prevention and see what gets through.",
    "units": "Count the length units of a text.",
    "memory": "Search and write the vault.",
    "compaction": "Read the log of compaction decisions.",
    "rubrics": "List the rubrics and who answers each question.",
    "judge": "Try the configured judge.",
    "eval": "Score the judge on case files.",
    "label": "Give true answers for recorded questions.",
    "report": "Measure the judges against your labels.",
    "replay": "See what edited rules or another judge would change.",
    "tune": "Fit thresholds and calibration to your labels.",
    "export": "Write out records, labels or case files.",
}


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        command = typer.main.get_command(import_module(f"touchjudge.cli.{cmd_name}").app)
        command.name = cmd_name
        return command

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


def new_app() -> typer.Typer:
    """For a command's module: one `@app.command()` makes a command, and several make a group."""
    return typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"touchjudge {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Flags what a careful reviewer would in the work of AI coding agents."""


def main() -> None:
    # Commands make many objects and hardly any cycles.
    gc.set_threshold(50_000)
    try:
        app(prog_name="touchjudge")
    except InputError as error:
        from touchjudge.cli.output import warn

        warn(str(error))
        sys.exit(2)
    finally:
        # Or the interpreter searches every module for cycles on its way out.
        gc.freeze()
