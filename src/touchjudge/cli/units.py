"""`touchjudge units`"""

from typing import Annotated

import typer

from touchjudge.checks.brevity.units import count_units
from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say
from touchjudge.cli.piped import read_piped

app = new_app()


@app.command(context_settings={"ignore_unknown_options": True})
def units(
    text: Annotated[list[str] | None, typer.Argument(help="The text. With none, or -, standard input is read.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Count the length units of a text, as the brevity limits do. The newline that ends piped input is not counted."""
    if text and text != ["-"]:
        count = count_units(" ".join(text))
    else:
        count = count_units(read_piped(errors="replace").removesuffix("\n").removesuffix("\r"))
    if as_json:
        print_json({"units": count})
    else:
        say(str(count))
