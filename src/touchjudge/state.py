"""All that is kept about one session between events."""

from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from touchjudge.events import Event, Prompt
from touchjudge.findings import Evidence
from touchjudge.ledger.ledger import Ledger
from touchjudge.ledger.records import Deferred
from touchjudge.rules.prohibitions import revise

T = TypeVar("T", bound=Struct)
FORMAT = 2


class Memos(Struct):
    """What the checks and detectors remember, each in a mutable struct whose fields all have defaults."""

    memos: dict[str, Any] = {}

    def memo(self, kind: type[T]) -> T:
        """This session's one instance of `kind`. It is stored under the class's name, which so must not change."""
        held = self.memos.get(kind.__name__, {})
        if not isinstance(held, kind):
            held = self.memos[kind.__name__] = msgspec.convert(held, kind)
        return held


class SessionState(Memos):
    ledger: Ledger = msgspec.field(default_factory=Ledger)
    prohibitions: list[Evidence] = []
    """What the user forbade in a prompt and has not lifted."""
    format: int = 1
    """As it was stored. Version 1 did not say."""

    def update(self, event: Event) -> None:
        self.ledger.update(event)
        if isinstance(event, Prompt):
            self.prohibitions = revise(self.prohibitions, event)

    def encode(self) -> bytes:
        self.format = FORMAT
        return msgspec.json.encode(self, enc_hook=lambda deferred: deferred.value)

    @classmethod
    def decode(cls, data: bytes) -> "SessionState":
        state = msgspec.json.decode(data, type=cls, dec_hook=lambda _, value: Deferred(lambda: value))
        if state.format == 1:
            stored = msgspec.json.decode(data).get("ledger", {}).get("prohibitions", ())
            state.prohibitions = msgspec.convert(stored, list[Evidence])
        return state
