"""`/touchjudge off`: every capability off for one session and its subagents. The ledger goes on."""

from msgspec.structs import replace

from touchjudge.config.schema import Settings
from touchjudge.config.tables import CAPABILITIES
from touchjudge.events import Session
from touchjudge.store.store import Store


def is_off(store: Store, session: Session) -> bool:
    return bool(store.fact(key(session)))


def set_off(store: Store, session: Session, off: bool) -> None:
    store.set_fact(key(session), off)


def all_off(settings: Settings) -> Settings:
    return replace(settings, **{name: replace(getattr(settings, name), mode="off") for name in CAPABILITIES})


def key(session: Session) -> str:
    return f"off/{session.host}/{session.id}"
