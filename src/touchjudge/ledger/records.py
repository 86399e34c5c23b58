"""The ledger's rows. All text in them is already masked and cut."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct

from touchjudge.events import Origin, ToolKind
from touchjudge.ledger.filetypes import FileClass

RunKind = Literal["test", "build", "typecheck", "lint", "script"]
Outcome = Literal["passed", "failed", "empty", "unknown"]


class Deferred:
    """A value that is worked out when it is first read or stored. An audit never reads most of them."""

    __slots__ = ("_make", "_value")

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make: Callable[[], Any] | None = make

    @property
    def value(self) -> Any:
        if make := self._make:
            self._value, self._make = make(), None
        return self._value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Deferred) and self.value == other.value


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
    folder: str = ""
    """Where it ran. Empty if unknown."""


class Change(Struct, frozen=True, omit_defaults=True):
    """The latest change to one file. `code_step` is the last step that changed more than its comments or layout."""

    path: str
    file_class: FileClass
    step: int
    line: int = 0
    code_step: int = 0
    deleted: bool = False
    created: bool = False
    """The session's first change wrote the whole file, so it is probably the agent's own."""


class Step(Struct, frozen=True, omit_defaults=True):
    """A finished call. `index` counts from 1, and orders steps, runs and changes."""

    index: int
    line: int
    name: str
    kind: ToolKind
    deferred_command: Deferred
    deferred_input: Deferred
    deferred_output: Deferred
    deferred_outcome: Deferred
    size: int = 0
    """The length of the uncut output."""
    is_error: bool = False
    """The host's flag or a non-zero exit status."""
    failure: str = ""
    """The line that shows the call failed, whatever the host said. Empty if it worked."""
    paths: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    action: int = 0
    """A hash that equivalent calls share."""
    running: bool = False
    ran: bool = True
    folder: str = ""
    batch: str = ""
    origin: Origin = "unknown"

    @property
    def command(self) -> str:
        return str(self.deferred_command.value)

    @property
    def input(self) -> dict[str, Any]:
        given: dict[str, Any] = self.deferred_input.value
        return given

    @property
    def output(self) -> str:
        return str(self.deferred_output.value)

    @property
    def outcome(self) -> int:
        """A hash that equivalent results share."""
        return int(self.deferred_outcome.value)
