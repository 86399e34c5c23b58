"""During a session its project's files can tighten supervision, and never loosen it."""

from pathlib import Path

import msgspec

from touchjudge.config.load import load_held
from touchjudge.config.project import Held
from touchjudge.config.schema import Settings
from touchjudge.events import Session
from touchjudge.runtime.caller import Caller
from touchjudge.store.store import Store


def settings_for(store: Store, caller: Caller) -> Settings:
    return _loaded(caller, _held(store, caller.session))[0]


def keep(store: Store, caller: Caller) -> list[str]:
    """Hold the project's files as they stand now. Gives a line for the user if a new change has to wait."""
    before = _held(store, caller.session)
    held = _loaded(caller, before)[1]
    if msgspec.json.encode(held) != msgspec.json.encode(before):
        store.set_fact(key(caller.session), msgspec.to_builtins(held))
    if not (new := [each for each in held.waiting if before is None or each not in before.waiting]):
        return []
    return [
        f"touchjudge: {'; '.join(new[:5])}. That would loosen supervision, so the change waits for the next session. "
        "If it is yours, `/touchjudge reload` takes it now."
    ]


def release(store: Store, session: Session) -> None:
    """The next event takes the files as they stand, from the folder where the session started."""
    if held := _held(store, session):
        fresh = load_held(Path(held.folder), {}, None, in_host=True)[1]
        store.set_fact(key(session), msgspec.to_builtins(fresh))


def key(session: Session) -> str:
    return f"held/{session.host}/{session.id}"


def _held(store: Store, session: Session) -> Held | None:
    stored = store.fact(key(session))
    return msgspec.convert(stored, Held) if stored else None


def _loaded(caller: Caller, held: Held | None) -> tuple[Settings, Held]:
    return load_held(Path(caller.session.cwd or ".").absolute(), caller.environment, held, in_host=caller.in_host)
