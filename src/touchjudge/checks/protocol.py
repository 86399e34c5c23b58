"""The one protocol behind all five capabilities."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from touchjudge.effects import Effect
from touchjudge.events import Event, Session
from touchjudge.findings import Finding

if TYPE_CHECKING:
    from touchjudge.config.schema import Settings
    from touchjudge.judge.panel import Panel
    from touchjudge.judge.verdict import Verdict
    from touchjudge.ledger.ledger import Ledger
    from touchjudge.replies import Reply
    from touchjudge.state import SessionState
    from touchjudge.store.store import Store

    Output = Finding | Effect | Verdict
else:
    Output = Any


class Context(Struct):
    """What a check may read. The ledger already holds the event. In an audit, `store` is None."""

    session: Session
    state: "SessionState"
    settings: "Settings"
    panel: "Panel"
    store: "Store | None"
    environment: Mapping[str, str]
    auditing: bool = False
    """The events come from a transcript. There is nothing to look at, and nothing is done."""
    patience: float = math.inf
    """How many seconds this check may wait for a hosted judge: 0 if nothing would come of it."""
    scratch: dict[str, Any] = {}
    """What a check has worked out and need not work out again. It lasts as long as the engine, and is never stored."""

    @property
    def ledger(self) -> "Ledger":
        return self.state.ledger


class Check(Struct, frozen=True):
    """`run` gets each event of the listed types. It never acts, prints or exits.

    An audit runs the `audited` ones. Outside conduct it keeps only their tallies.
    """

    run: Callable[[Any, Context], Iterable[Output]]
    events: tuple[type[Event], ...]
    audited: bool = False


class Command(Struct, frozen=True):
    """Typed by the user as `/touchjudge NAME ARGUMENTS`, and also as `/NAME` if `top_level`. It obeys no mode."""

    name: str
    description: str
    run: Callable[[str, Context], "Reply"]
    top_level: bool = False


class Tool(Struct, frozen=True):
    """Called by the agent. `run` gets an instance of `parameters`, and raises InputError for a tool error."""

    name: str
    description: str
    parameters: type[Struct]
    run: Callable[[Any, Context], str]
    listed: bool = True
    """A tool that is not listed costs no tokens, and still answers if it is called."""


class Capability(Struct, frozen=True):
    checks: tuple[Check, ...]
    commands: tuple[Command, ...] = ()
    tools: Callable[["Settings"], Sequence[Tool]] = lambda settings: ()
    status: Callable[[Context], Iterable[str]] = lambda context: ()
    """Lines for `status`."""
