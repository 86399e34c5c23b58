"""The core behind every way in: load a session, run the engine, save, one caller at a time."""

import contextlib
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from touchjudge.checks.protocol import Tool
from touchjudge.config.load import load
from touchjudge.config.schema import Settings
from touchjudge.engine import Engine
from touchjudge.errors import InputError
from touchjudge.events import Event, Idle, SessionEnd, SessionStart, ToolResult
from touchjudge.files import validate
from touchjudge.judge.protocol import Judge
from touchjudge.policy import Budget
from touchjudge.replies import Reply
from touchjudge.runtime import commands, locks, status, switch
from touchjudge.runtime.caller import Caller, Outcome, merge
from touchjudge.runtime.joining import catch_up, unseen
from touchjudge.runtime.subagents import parent_of, take_new_work
from touchjudge.state import SessionState
from touchjudge.store import history
from touchjudge.store.store import Store


class Sessions:
    """Holds nothing about a session between calls, so any thread or process may serve the next one.

    Only `run_tool` raises. Whatever else fails is recorded for `doctor`, and the answer is empty.
    """

    def __init__(self, store: Store | None = None, judge: Judge | None = None) -> None:
        self.store, self.judge = store or Store(), judge

    def handle(self, caller: Caller, events: Sequence[Event], unhooked: Sequence[Event] = ()) -> Outcome:
        """One reply to events that came together. An Idle or SessionEnd is dropped after a follow-up.

        A subagent's SessionEnd hands its changes and runs to the main agent.
        """
        outcome = Outcome(Reply())
        with self.guard(f"{caller.session.host} event"):
            with self._opened(caller, events) as engine:
                reply = _run(engine, events, unhooked, caller.answer_by)
                if any(isinstance(event, SessionStart) and event.source != "compact" for event in events):
                    with self.guard("session start"):
                        reply.notices[:0] = [] if caller.session.agent else status.announcements(engine.context)
                        locks.sweep(self.store)
                ended = reply.follow_up is None and any(isinstance(event, SessionEnd) for event in events)
                work = take_new_work(engine.context.state) if ended and caller.session.agent else None
            # Not before the state is saved: a follow-up that the budget forgot could repeat for ever.
            outcome = Outcome(reply, engine.pending)
            if work is not None:
                with self._opened(parent_of(caller)) as parent:
                    parent.context.ledger.adopt(work)
        return outcome

    def hold(self, caller: Caller, context: Sequence[str]) -> None:
        """Keep context that did not reach the host for the next event that can carry it."""
        with self.guard("holding context"), self._opened(caller) as engine:
            engine.context.state.memo(Budget).held[:0] = context

    def command(self, caller: Caller, line: str) -> Reply:
        """Run a slash command, given without its slash: `touchjudge status`, `compact-now`."""
        with self.guard("slash command"):
            try:
                with self._opened(caller) as engine:
                    reply = commands.run(line, engine.context)
            except InputError as error:
                return Reply(notices=[f"touchjudge: {error}"])
            if reply.compact is not None and not caller.abilities.compact:
                reply.compact = None
                reply.notices.append("touchjudge cannot start a compaction here. Type `/compact` instead.")
            return reply
        return Reply(notices=["touchjudge: the command failed. `touchjudge doctor` shows why."])

    def tools(self, caller: Caller) -> list[Tool]:
        with self.guard("listing tools"):
            return commands.tools(self.settings(caller))
        return []

    def run_tool(self, caller: Caller, name: str, arguments: Mapping[str, Any]) -> str:
        """Raises InputError, whose text is for the agent. A tool may be slow, so it only reads the session's state."""
        tool = next((tool for tool in self.tools(caller) if tool.name == name), None)
        if tool is None:
            raise InputError(f"there is no tool named {name!r} here")
        try:
            return tool.run(validate(arguments, tool.parameters, name), self.engine(caller).context)
        except InputError:
            raise
        except Exception as error:
            history.add_error(self.store, f"tool {name}", error)
            raise InputError(f"{name} failed ({type(error).__name__}). `touchjudge doctor` shows why.") from error

    def status(self, caller: Caller) -> list[str]:
        with self.guard("status"):
            return status.lines(self.engine(caller).context)
        return []

    def status_bar(self, caller: Caller) -> str:
        with self.guard("status bar"):
            return status.bar(self.settings(caller))
        return ""

    def settings(self, caller: Caller) -> Settings:
        settings = load(Path(caller.session.cwd or "."), caller.environment)
        return switch.all_off(settings) if switch.is_off(self.store, caller.session) else settings

    def engine(self, caller: Caller, state: SessionState | None = None) -> Engine:
        """An engine to look at. What it changes in the state is not saved."""
        return Engine(
            caller.session,
            self.settings(caller),
            state=state or self._saved(caller),
            store=self.store,
            abilities=caller.abilities,
            environment=caller.environment,
            judge=self.judge,
        )

    @contextlib.contextmanager
    def guard(self, place: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            history.add_error(self.store, place, error)

    @contextlib.contextmanager
    def _opened(self, caller: Caller, events: Sequence[Event] = ()) -> Iterator[Engine]:
        session = caller.session
        with locks.session_lock(self.store, session.key):
            state = self._saved(caller)
            if state is None:
                state = SessionState()
                with self.guard("catching up"):
                    catch_up(state, session, events)
                if session.agent and (parent := self._saved(parent_of(caller))):
                    # What the user forbade holds for whoever does the work.
                    state.ledger.prohibitions = parent.ledger.prohibitions
            engine = self.engine(caller, state)
            yield engine
            with self.store.transaction():
                self.store.save_session(session.key, engine.context.settings.project, state.encode())
                if events:
                    last = status.LastEvent(time.time(), type(events[-1]).__name__, session)
                    status.note_event(self.store, last)
                if any(isinstance(event, Idle) for event in events) and not session.agent:
                    status.note_idle(self.store, session.host, caller.abilities.compact)

    def _saved(self, caller: Caller) -> SessionState | None:
        data = self.store.session_state(caller.session.key)
        try:
            return None if data is None else SessionState.decode(data)
        except msgspec.DecodeError:
            # The next event starts afresh from the transcript.
            self.store.db.execute("DELETE FROM sessions WHERE key = ?", (caller.session.key,))
            raise


def _run(engine: Engine, events: Sequence[Event], unhooked: Sequence[Event], answer_by: float | None) -> Reply:
    reply = Reply()
    for event in unseen(engine.context.state, unhooked):
        _handle_past(engine, event, reply)
    for event in events:
        if isinstance(event, Idle | SessionEnd) and reply.follow_up is not None:
            continue
        if isinstance(event, Idle) and answer_by is not None:
            engine.context.settings = _hurried(engine.context.settings, answer_by - time.monotonic())
        merge(reply, engine.handle(event))
    return reply


def _hurried(settings: Settings, seconds: float) -> Settings:
    """A judge that is slower than the caller counts as too slow, and the rest of the reply is not lost with it."""
    timeout_ms = min(settings.compaction.timeout_ms, max(int(seconds * 1000), 0))
    return replace(settings, compaction=replace(settings.compaction, timeout_ms=timeout_ms))


def _handle_past(engine: Engine, event: Event, reply: Reply) -> None:
    """It is too late to stop a command that has run, and what is said of a result waits for an event to carry it."""
    if not isinstance(event, ToolResult):
        engine.context.ledger.update(event)
        return
    past = engine.handle(event)
    engine.context.state.memo(Budget).held += past.context
    merge(reply, Reply(notices=past.notices, findings=past.findings))
