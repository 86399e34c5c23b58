"""All that is kept about one session between events."""

from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from touchjudge.ledger.ledger import Ledger
from touchjudge.ledger.records import Deferred

T = TypeVar("T", bound=Struct)


class SessionState(Struct):
    ledger: Ledger = msgspec.field(default_factory=Ledger)
    memos: dict[str, Any] = {}

    def memo(self, kind: type[T]) -> T:
        """This session's one instance of `kind`, a mutable struct whose fields all have defaults.

        It is stored under the class's name, so that name is part of the stored format.
        """
        held = self.memos.get(kind.__name__, {})
        if not isinstance(held, kind):
            held = self.memos[kind.__name__] = msgspec.convert(held, kind)
        return held

    def encode(self) -> bytes:
        return msgspec.json.encode(self, enc_hook=lambda deferred: deferred.value)

    @classmethod
    def decode(cls, data: bytes) -> "SessionState":
        return msgspec.json.decode(data, type=cls, dec_hook=lambda _, value: Deferred(lambda: value))
