"""What commands print. Results go to stdout, and everything else to stderr."""

import sys
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from touchjudge.text import printable

if TYPE_CHECKING:
    from rich.console import Console

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def print_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    sys.stdout.buffer.flush()


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def warn(text: str) -> None:
    """Every line has our name in front, so that no text from elsewhere can pass for a command to a CI runner."""
    print("touchjudge: " + printable(text).replace("\n", "\ntouchjudge: "), file=sys.stderr)


def console(*, stderr: bool = False) -> "Console":
    """Honours NO_COLOR and reads no markup in strings. Pass other people's text through `printable` first."""
    from rich.console import Console

    class Plain(Console):
        def on_broken_pipe(self) -> None:
            # rich would exit 1, which means a finding.
            raise BrokenPipeError

    return Plain(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)
