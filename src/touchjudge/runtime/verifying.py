"""Runs the verify commands that are due. No session is locked meanwhile, so only this turn's end waits."""

import contextlib
import os
import time
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from touchjudge import paths
from touchjudge.checks.conduct.verify import runs
from touchjudge.checks.conduct.verify.runs import Ran
from touchjudge.checks.protocol import Context
from touchjudge.config.tables.conduct import MAX_VERIFY_SECONDS, Verify
from touchjudge.events import Event, Prompt, Session, SessionEnd, TurnEnd
from touchjudge.runtime.caller import Caller, Pulse
from touchjudge.store import locks
from touchjudge.store.store import Store
from touchjudge.watching import Watcher

INTERRUPTED = "was interrupted"


class Plan(Struct, frozen=True):
    commands: list[Verify]
    root: str
    token: str


def turn_end_in(caller: Caller, events: Sequence[Event]) -> TurnEnd | None:
    """A subagent's changes are checked with those of the main agent."""
    ends = (event for event in events if isinstance(event, TurnEnd) and event.completed)
    return None if caller.session.agent else next(ends, None)


def at_home(caller: Caller, context: Context) -> Caller:
    """An agent that has gone into another repository, such as a clone, gets none of that one's code run."""
    began = context.ledger.root
    if not began or str(paths.project_identity(paths.project_root(Path(began)))) == context.settings.project:
        return caller
    return replace(caller, session=replace(caller.session, cwd=began))


def plan(end: TurnEnd, context: Context, store: Store) -> Plan | None:
    Watcher(context.state, context.settings.root, store, context.session.key).before(end)
    if not (commands := runs.due(context)):
        return None
    token = os.urandom(8).hex()
    store.set_fact(_key(context.session), token)
    return Plan(commands, context.settings.root, token)


def interrupt(store: Store, session: Session, events: Sequence[Event]) -> None:
    """The user has gone on or left, so a verify that still runs is out of date."""
    if any(isinstance(event, SessionEnd) or (isinstance(event, Prompt) and event.typed) for event in events):
        stop(store, session)


def stop(store: Store, session: Session) -> None:
    store.take_fact(_key(session))


def carry_out(planned: Plan, caller: Caller, store: Store, pulse: Pulse) -> list[Ran]:
    def is_wanted() -> bool:
        return pulse() and store.fact(_key(caller.session)) == planned.token

    results: list[Ran] = []
    deadline = time.monotonic() + MAX_VERIFY_SECONDS
    for verify in planned.commands:
        results.append(_run(verify, planned.root, caller, store, is_wanted, deadline))
        if results[-1].trouble == INTERRUPTED:
            return results
    stop(store, caller.session)
    return results


def _run(verify: Verify, root: str, caller: Caller, store: Store, is_wanted: Callable[[], bool], last: float) -> Ran:
    from touchjudge.runtime import process_group

    def for_its_limit() -> Callable[[], bool]:
        deadline = min(time.monotonic() + verify.timeout, last)
        return lambda: time.monotonic() < deadline and is_wanted()

    trouble, may_wait = "did not start, as another session's verify was running in this worktree", for_its_limit()
    lock = store.path.parent / "locks" / f"verify-{zlib.crc32(os.fsencode(root)):08x}"
    while may_wait():
        try:
            with contextlib.suppress(TimeoutError), locks.file_lock(lock, process_group.TICK_SECONDS):
                began = time.monotonic()
                status, output = process_group.run(verify.command, root, caller.environment, for_its_limit())
                if status is not None:
                    return Ran(verify.command, status, output, time.monotonic() - began)
                trouble = f"timed out and was stopped at its time limit of {verify.timeout:g} s"
                break
        except (OSError, ValueError) as error:
            return Ran(verify.command, trouble=f"could not be started ({error})")
    return Ran(verify.command, trouble=trouble if is_wanted() else INTERRUPTED)


def _key(session: Session) -> str:
    return f"verifying/{session.key}".rstrip("/")
