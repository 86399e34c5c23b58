"""A parsed command line."""

from msgspec import Struct

from touchjudge.events import Edit
from touchjudge.ledger.shell.folders import resolve


class Command(Struct):
    """One program that runs, with its wrappers taken off and its words unquoted."""

    program: str
    """The bare name: `pytest` for `uv run .venv/bin/pytest`."""
    arguments: tuple[str, ...]
    invoked: str = ""
    """The program as it was typed, with its folder."""
    wrappers: tuple[str, ...] = ()
    folder: str = ""
    """Where earlier `cd` commands on the line led."""
    stdin: str = ""
    """The text of a heredoc or here-string."""
    decides: bool = True
    """If the whole line exits 0, so did this command. A pipe, a `;` or an `||` after it makes this false."""
    expected_to_fail: bool = False
    """It is a condition, or an `||` handles its failure."""
    filters: bool = False
    """It reads from a pipe."""
    chosen: str = ""
    """The folder that an option such as `-C` or `--prefix` names."""

    @property
    def directory(self) -> str:
        """Where the program works."""
        return resolve(self.folder, self.chosen)

    @property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not word.startswith("-")]

    def resolve(self, path: str) -> str:
        """`path` as seen from where the line started."""
        return resolve(self.directory, path or ".")


class Script(Struct, frozen=True):
    commands: tuple[Command, ...] = ()
    edits: tuple[Edit, ...] = ()
    folder: str = ""
    """Where the shell is at the end of the line."""
