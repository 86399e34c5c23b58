"""One way through: take an event, update the ledger, run the checks, apply policy, record, reply."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from touchjudge import checks, policy
from touchjudge.checks.protocol import Check, Context, Output
from touchjudge.config.schema import Settings
from touchjudge.effects import Effect, Entry, Later
from touchjudge.events import Event, Session
from touchjudge.files import create_private
from touchjudge.findings import Finding
from touchjudge.judge.panel import Panel
from touchjudge.judge.protocol import Judge
from touchjudge.judge.verdict import Verdict
from touchjudge.replies import Abilities, Reply
from touchjudge.state import SessionState
from touchjudge.store import history
from touchjudge.store.store import Store

JUDGED = ("conduct",)
COUNTED = ("style", "brevity")
AUDITED = JUDGED + COUNTED


class Engine:
    """The engine for one session. It is cheap to make, and the caller keeps `state` between events."""

    def __init__(
        self,
        session: Session,
        settings: Settings,
        *,
        state: SessionState | None = None,
        store: Store | None = None,
        abilities: Abilities | None = None,
        environment: Mapping[str, str] | None = None,
        judge: Judge | None = None,
    ) -> None:
        panel = Panel(settings, environment or {}, store, judge)
        self.context = Context(session, state or SessionState(), settings, panel, store, environment or {})
        self.context.ledger.folder = self.context.ledger.folder or session.cwd
        self.abilities = abilities or Abilities()
        self.errors: list[str] = []
        """What was swallowed, so that "could not check" is never taken for "clean"."""
        self.pending: list[Callable[[], None]] = []
        """Slow work for the caller to run once the host has its reply."""

    def examine(self, event: Event, capabilities: tuple[str, ...] = AUDITED) -> list[Output]:
        """What the audited checks make of an event, whatever the modes are. Nothing is done or recorded."""
        self.context.ledger.update(event)
        return self._run(_checks(capabilities, type(event), True), event)

    def count(self, events: Sequence[Event]) -> list[Output]:
        """What the counting checks make of these events. They read no ledger, so they need not keep step with it."""
        found: list[Output] = []
        for name in COUNTED:
            for event in events:
                if wanted := _checks((name,), type(event), True):
                    found += self._run(wanted, event)
        return found

    def handle(self, event: Event) -> Reply:
        context, known_errors = self.context, len(self.errors)
        with self._guard("the ledger"):
            context.ledger.update(event)
        outputs: list[tuple[str, Output]] = []
        for name in policy.active(context.settings):
            context.patience = policy.patience(context.settings, name)
            outputs += [(name, output) for output in self._run(_checks((name,), type(event), False), event)]
        decision = policy.Policy(event, context.settings, self.abilities, context.state.memo(policy.Budget))
        done = {finding: decision.finding(name, finding) for name, output in outputs for finding in findings_of(output)}
        with self._guard("late findings"):
            for name, finding in history.take_late(context.store, context.session.key) if context.store else ():
                decision.finding(name, finding, late=True)
        for name, output in outputs:
            if isinstance(output, Later):
                self.pending.append(partial(self._finish, name, output))
            elif isinstance(output, Effect):
                decision.effect(name, output)
        try:
            for spool in decision.spools:
                create_private(Path(spool.path), spool.text)
        except OSError as error:
            # A blocked prompt that could not be saved would be lost, so it goes through.
            self._swallow("spool", error)
            decision.reply.deny = None
        with self._guard("record"):
            self.record([output for _, output in outputs], done)
        if failed := self.errors[known_errors:]:
            decision.failed(failed[0].partition(":")[0])
        return decision.finish()

    def record(self, outputs: Sequence[Output], done: Mapping[Finding, str]) -> None:
        store, key, project = self.context.store, self.context.session.key, self.context.settings.project
        if store is None or not outputs:
            return
        states = {id(each): each.observation.state(each.rubric.state) for each in outputs if isinstance(each, Verdict)}
        with store.transaction():
            for output in outputs:
                record = None
                if isinstance(output, Entry):
                    store.add_entry(output.kind, project, output.data, output.keep)
                elif isinstance(output, Verdict):
                    about = (output.observation.line, output.rubric.name, states[id(output)])
                    record = history.add_record(store, key, project, *about, output.answers, output.hosted)
                for finding in findings_of(output):
                    history.add_finding(store, key, project, finding, done.get(finding, "recorded"), record)

    def _run(self, wanted: tuple[tuple[str, Check], ...], event: Event) -> list[Output]:
        found: list[Output] = []
        for capability, check in wanted:
            try:
                found.extend(check.run(event, self.context))
            except Exception as error:
                self._swallow(f"{capability}.{check.run.__name__}", error)
        return found

    def _finish(self, capability: str, later: Later) -> None:
        with self._guard(f"{capability} in the background"):
            outputs = list(later.work())
            findings = [finding for output in outputs for finding in findings_of(output)]
            self.record(outputs, dict.fromkeys(findings, "passed on with the next event"))
            for finding in findings:
                if self.context.store and finding.action != "note":
                    history.add_late(self.context.store, self.context.session.key, capability, finding)

    @contextmanager
    def _guard(self, place: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._swallow(place, error)

    def _swallow(self, place: str, error: Exception) -> None:
        self.errors.append(f"{place}: {type(error).__name__}: {error}")
        if self.context.store:
            history.add_error(self.context.store, place, error)


def findings_of(output: Output) -> list[Finding]:
    if isinstance(output, Verdict):
        return output.findings()
    return [output] if isinstance(output, Finding) else []


@cache
def _checks(capabilities: tuple[str, ...], kind: type[Event], audit: bool) -> tuple[tuple[str, Check], ...]:
    every = [(name, check) for name in capabilities for check in checks.capability(name).checks]
    return tuple((name, check) for name, check in every if kind in check.events and (check.audited or not audit))
