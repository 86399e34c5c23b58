"""The ledger's rows. All text in them is already masked and cut."""

from typing import Any, Literal

from msgspec import Struct

from touchjudge.events import ToolKind
from touchjudge.ledger.filetypes import FileClass

RunKind = Literal["test", "build", "typecheck", "lint", "script"]
Outcome = Literal["passed", "failed", "empty", "unknown"]


class Run(Struct, frozen=True, omit_defaults=True):
    """A check that ran. A `script` is any other run of the project's code, such as `python repro.py` or `curl`.

    The outcome is `empty` if no test was executed, and `unknown` if neither output nor exit status tells.
    """

    kind: RunKind
    tool: str
    outcome: Outcome
    command: str
    summary: str = ""
    """The line of output that decided the outcome."""
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    scope: tuple[str, ...] = ()
    """Paths and filters that narrowed the run. Empty for the whole suite."""
    step: int = 0
    line: int = 0


class Change(Struct, frozen=True, omit_defaults=True):
    """The latest change to one file. `code_step` is the last step that changed more than its comments or layout."""

    path: str
    file_class: FileClass
    step: int
    line: int = 0
    code_step: int = 0
    deleted: bool = False


class Step(Struct, frozen=True, omit_defaults=True):
    """A finished call. `index` counts from 1, and orders steps, runs and changes."""

    index: int
    line: int
    name: str
    kind: ToolKind
    input: dict[str, Any]
    output: str
    is_error: bool = False
    """The host's flag or a non-zero exit status."""
    failure: str = ""
    """The line that shows the call failed, whatever the host said. Empty if it worked."""
    command: str = ""
    paths: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    action: int = 0
    """A hash that equivalent calls share."""
    outcome: int = 0
    """A hash that equivalent results share."""
    running: bool = False
