"""The command line. A command's module is imported only when it runs, so that `--help` is quick."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from touchjudge import __version__
from touchjudge.errors import InputError

# Each name has a module in this folder with a Typer `app`.
GROUPS = {
    "Find what went wrong": {
        "audit": "Read past sessions.",
        "review": "Read a change: a branch, a commit or a diff.",
        "lint": "Find prose and code tells in files.",
        "log": "List recent findings from live sessions.",
        "why": "Explain one finding.",
        "dismiss": "Say that a finding is wrong.",
    },
    "Supervise from now on": {
        "install": "Supervise a host.",
        "mode": "Set a capability to off, log, advise or enforce.",
        "rules": "List the rules that are guarded, try one, or add more.",
        "verify": "Choose the checks that run at the end of a turn.",
        "status": "Show the modes and the latest session.",
        "doctor": "Check the installation and show the settings.",
    },
    "Style, brevity, memory and compaction": {
        "style": "Switch prevention and see what gets through.",
        "units": "Count the length units of a text.",
        "memory": "Search and write the vault.",
        "compaction": "Read the log of compaction decisions.",
    },
    "Measure and tune the judge": {
        "rubrics": "List the rubrics and who answers each question.",
        "judge": "Try the configured judge.",
        "eval": "Score the judge on case files.",
        "label": "Give true answers for recorded questions.",
        "report": "Measure the judges against your labels.",
        "replay": "See what edited rules or another judge would change.",
        "tune": "Fit thresholds and calibration to your labels.",
        "export": "Write out records, labels or case files.",
    },
    "Stop and remove": {
        "stop": "End the daemon.",
        "uninstall": "Take touchjudge out of a host.",
        "forget": "Remove all that is stored about sessions.",
    },
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        command = typer.main.get_command(import_module(f"touchjudge.cli.{cmd_name}").app)
        command.name = cmd_name
        return command

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            # Typer would exit 1, which means a finding. A shell gives 141 for a program that its reader left.
            _drop_output()
            raise typer.Exit(141) from None

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, group in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(10), summary) for name, summary in group.items()])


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


def _drop_output() -> None:
    """Or the interpreter fails to write it once more on its way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _refuse(message: str) -> None:
    from touchjudge.cli.output import warn

    warn(message)
    sys.exit(2)


def main() -> None:
    # Commands make many objects and hardly any cycles.
    gc.set_threshold(50_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="touchjudge")
    except InputError as error:
        _refuse(str(error))
    except OSError as error:
        _drop_output()
        place = error.filename or ("the current folder" if isinstance(error, FileNotFoundError) else "")
        _refuse(f"{place}: {error.strerror}" if place else str(error.strerror or error))
    except MemoryError:
        _refuse("out of memory")
    finally:
        # Or the interpreter searches every module for cycles on its way out.
        gc.freeze()
