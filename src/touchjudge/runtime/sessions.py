"""The core behind every way in: load a session, run the engine, save, one caller at a time."""

import contextlib
import copy
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from touchjudge.checks.conduct.verify.report import take_in
from touchjudge.checks.conduct.verify.runs import Ran, Verified
from touchjudge.checks.protocol import Tool
from touchjudge.config.schema import Settings
from touchjudge.engine import Engine
from touchjudge.errors import InputError
from touchjudge.events import AfterCompaction, Event, Idle, Session, SessionEnd, SessionStart, ToolResult, TurnEnd
from touchjudge.files import validate
from touchjudge.hosts.opencode.database import locate
from touchjudge.judge.protocol import Judge
from touchjudge.policy import Budget, may_run_commands
from touchjudge.redaction import quote
from touchjudge.replies import Reply
from touchjudge.runtime import commands, holding, status, switch, verifying
from touchjudge.runtime.caller import Caller, Outcome, Pulse, merge
from touchjudge.session import Awaited, hand_over, inherit, join, join_late, unseen
from touchjudge.state import SessionState
from touchjudge.store import history, locks
from touchjudge.store.store import SET_ASIDE, MemoryStore, Store, is_damage

_SECONDS_AFTER_VERIFY = 2
_DAMAGED = "touchjudge: its database was damaged, so a new one was started and checks go on. The old one is {}"
_UNWRITABLE = "touchjudge: {} cannot be written ({}). Rules still hold, but nothing is recorded."
_FAILED = "touchjudge failed, and the agent went on unchecked. `touchjudge doctor` shows why."


class Sessions:
    """Holds nothing about a session between calls, so any thread or process may serve the next one.

    Only `run_tool` raises. Whatever else fails is recorded for `doctor`, and the user is told.
    """

    def __init__(self, store: Store | None = None, judge: Judge | None = None) -> None:
        self.store, self.judge = store or Store(), judge

    def handle(self, caller: Caller, events: Sequence[Event], unhooked: Sequence[Event] = ()) -> Outcome:
        """One reply to events that came together. An Idle or SessionEnd is dropped after a follow-up.

        A subagent's SessionEnd hands its changes and runs to the main agent.
        """
        if end := verifying.turn_end_in(caller, events):
            with self.guard("planning a verify"):
                if planned := self._plan_verify(caller, end):
                    return Outcome(Reply(), resume=partial(self._verify, *planned, events, unhooked))
        return self._answer(caller, events, unhooked)

    def _plan_verify(self, caller: Caller, end: TurnEnd) -> tuple[Caller, verifying.Plan] | None:
        self.store.refresh()
        settings = self.settings(caller)
        if not (settings.conduct.verify and may_run_commands(settings) and self._saved(caller)):
            return None
        caller = verifying.at_home(caller, self.engine(caller).context)
        with self._opened(caller) as engine:
            plan = may_run_commands(engine.context.settings) and verifying.plan(end, engine.context, self.store)
        return (caller, plan) if plan else None

    def _verify(
        self, caller: Caller, plan: verifying.Plan, events: Sequence[Event], unhooked: Sequence[Event], pulse: Pulse
    ) -> Outcome:
        results: list[Ran] = []
        with self.guard("verify"):
            results = verifying.carry_out(plan, caller, self.store, pulse)
        if results and results[-1].trouble == verifying.INTERRUPTED:
            # The turn did not end after all. The user hears of it at the next prompt or turn end.
            with self.guard("verify"), self._opened(caller) as engine:
                engine.context.state.memo(Verified).unreported = results[-1:]
            return Outcome(Reply())
        answer_by = caller.answer_by and time.monotonic() + _SECONDS_AFTER_VERIFY
        return self._answer(replace(caller, answer_by=answer_by), events, unhooked, results)

    def _answer(
        self, caller: Caller, events: Sequence[Event], unhooked: Sequence[Event], verified: Sequence[Ran] = ()
    ) -> Outcome:
        place = f"{caller.session.host} event"
        return self._surely(caller, place, lambda on: on._handle(caller, events, unhooked, verified))

    def _handle(
        self, caller: Caller, events: Sequence[Event], unhooked: Sequence[Event], verified: Sequence[Ran]
    ) -> Outcome:
        verifying.interrupt(self.store, caller.session, events)
        forgetful = isinstance(self.store, MemoryStore) and self.store.session_state(caller.session.key) is None
        with self._opened(caller, events) as engine:
            reply = _run(engine, events, unhooked, verified, caller.answer_by)
            reply.notices += holding.keep(self.store, caller)
            if any(isinstance(event, SessionStart) and event.source != "compact" for event in events):
                with self.guard("session start"):
                    reply.notices[:0] = [] if caller.session.agent else status.announcements(engine.context)
                    locks.sweep(self.store.path.parent)
            ended = reply.follow_up is None and any(isinstance(event, SessionEnd) for event in events)
            if ended and caller.session.agent:
                with self.guard("handing over"), self._opened(caller.parent) as parent:
                    hand_over(engine.context.state, parent.context.state)
        if forgetful:
            # A follow-up that the budget forgot could repeat for ever.
            reply.follow_up = None
        return Outcome(reply, engine.pending)

    def _surely(self, caller: Caller, place: str, work: Callable[["Sessions"], Outcome]) -> Outcome:
        """Rules need no store. If the work fails on the file, it is done again on a new file, or else in memory."""
        self.store.refresh()
        for last_try in (False, True):
            try:
                outcome = work(self)
                if aside := self.store.take_fact(SET_ASIDE):
                    outcome.reply.notices.append(_DAMAGED.format(aside))
                return outcome
            except Exception as error:
                history.add_error(self.store, place, error)
                cause = error
                if last_try or not is_damage(error):
                    break
        outcome, unwritable = Outcome(Reply()), isinstance(cause, OSError | sqlite3.Error)
        spare, told = self._spare, f"told/{caller.session.key}/{unwritable}"
        with spare.guard(place), spare.store.session_lock(told):
            if unwritable:
                _lend(self.store, spare.store, caller.session)
                outcome = work(spare)
            if not spare.store.fact(told):
                spare.store.set_fact(told, True)
                notice = _UNWRITABLE.format(self.store.path, quote(str(cause))) if unwritable else _FAILED
                outcome.reply.notices.append(notice)
        return outcome

    @cached_property
    def _spare(self) -> "Sessions":
        spare = copy.copy(self)
        spare.store = MemoryStore()
        return spare

    def hold(self, caller: Caller, context: Sequence[str]) -> None:
        """Keep context that did not reach the host for the next event that can carry it."""
        with self.guard("holding context"), self._opened(caller) as engine:
            engine.context.state.memo(Budget).held[:0] = context

    def command(self, caller: Caller, line: str) -> Reply:
        """Run a slash command, given without its slash: `touchjudge status`, `compact-now`."""
        return self._surely(caller, "slash command", lambda on: Outcome(on._command(caller, line))).reply

    def _command(self, caller: Caller, line: str) -> Reply:
        try:
            with self._opened(caller) as engine:
                reply = commands.run(line, engine.context)
        except InputError as error:
            return Reply(notices=[f"touchjudge: {error}"])
        if reply.compact is not None and not caller.abilities.compact:
            reply.compact = None
            reply.notices.append("touchjudge cannot start a compaction here. Type `/compact` instead.")
        return reply

    def tools(self, caller: Caller) -> list[Tool]:
        """Those to list."""
        return [tool for tool in self._every_tool(caller) if tool.listed]

    def _every_tool(self, caller: Caller) -> list[Tool]:
        self.store.refresh()
        with self.guard("listing tools"):
            return commands.tools(self.settings(caller))
        return []

    def run_tool(self, caller: Caller, name: str, arguments: Mapping[str, Any]) -> str:
        """Raises InputError, whose text is for the agent. A tool may be slow, so it only reads the session's state."""
        tool = next((tool for tool in self._every_tool(caller) if tool.name == name), None)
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
        settings = holding.settings_for(self.store, caller)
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
        with self.store.session_lock(session.key):
            state = self._saved(caller)
            if state is None:
                state = SessionState()
                with self.guard("catching up"):
                    join(state, session, _past(session), events)
                if session.agent and (parent := self._saved(caller.parent)):
                    inherit(state, parent)
            elif state.memo(Awaited).past:
                with self.guard("catching up"):
                    join_late(state, session, lambda: _past(session), events)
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
        except msgspec.DecodeError as error:
            # The session starts afresh from its transcript.
            history.add_error(self.store, "reading the session's state", error)
            return None


def _past(session: Session) -> Iterator[Event]:
    path = Path(session.transcript)
    if path.stat().st_size if path.is_file() else locate(path):
        from touchjudge.hosts.transcripts import open_transcript

        transcript = open_transcript(path)
        yield from transcript.history()
        yield from transcript.events()


def _lend(store: Store, spare: Store, session: Session) -> None:
    """A file on a full disk can still be read, and it knows what the user has forbidden."""
    with contextlib.suppress(OSError, sqlite3.Error):
        if spare.session_state(session.key) is None and (state := store.session_state(session.key)):
            spare.save_session(session.key, "", state)
            for key in (holding.key(session), switch.key(session)):
                spare.set_fact(key, store.fact(key))


def _run(
    engine: Engine, events: Sequence[Event], unhooked: Sequence[Event], verified: Sequence[Ran], answer_by: float | None
) -> Reply:
    reply = Reply()
    for event in unseen(engine.context.state, unhooked):
        _handle_past(engine, event, reply)
    if verified:
        take_in(verified, engine.context)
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
    if not isinstance(event, ToolResult | SessionStart | AfterCompaction):
        engine.context.state.update(event)
        return
    past = engine.handle(event)
    engine.context.state.memo(Budget).held += past.context
    merge(reply, Reply(notices=past.notices, findings=past.findings))
