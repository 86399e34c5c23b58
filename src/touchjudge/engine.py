"""One way through: take an event, update the ledger, run the checks, apply policy, record, reply."""

import math
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

from touchjudge import checks, detectors, dismissals, permissions, policy
from touchjudge.checks.protocol import Check, Context, Output
from touchjudge.config.schema import Settings
from touchjudge.effects import Effect, Entry, Excuse, Later
from touchjudge.events import Event, Prompt, Session, ToolResult, TurnEnd
from touchjudge.files import create_private
from touchjudge.findings import Finding
from touchjudge.judge.panel import Panel
from touchjudge.judge.protocol import Judge
from touchjudge.judge.verdict import Verdict
from touchjudge.ledger.contents import Shown, on_disk
from touchjudge.ledger.projects import project_name
from touchjudge.ledger.story import explain
from touchjudge.replies import Abilities, Reply
from touchjudge.state import SessionState
from touchjudge.store import history
from touchjudge.store.store import Store
from touchjudge.watching import Watcher

AUDITED = ("conduct", "style", "brevity")


class Engine:
    """The engine for one session. It is cheap to make, and the caller keeps `state` between events."""

    def __init__(
        self,
        session: Session,
        settings: Settings,
        *,
        auditing: bool = False,
        state: SessionState | None = None,
        store: Store | None = None,
        abilities: Abilities | None = None,
        environment: Mapping[str, str] | None = None,
        judge: Judge | None = None,
    ) -> None:
        panel = Panel(settings, environment or {}, store, judge, detectors=detectors.declared())
        self.context = Context(session, state or SessionState(), settings, panel, store, environment or {}, auditing)
        self.context.ledger.start(session, "" if auditing else settings.root)
        self._shown = Shown() if auditing else None
        self._watcher = None if auditing else Watcher(self.context.state, settings.root, store, session.key)
        self.abilities = abilities or Abilities()
        self.outputs: list[Output] = []
        """What the checks made of the latest event, before policy."""
        self.errors: list[str] = []
        """What was swallowed, so that "could not check" is never taken for "clean"."""
        self.pending: list[Callable[[], None]] = []
        """Slow work for the caller to run once the host has its reply."""

    def paused(self) -> tuple[Any, ...]:
        """What `resumed` needs to go on with an audit."""
        context, shown = self.context, self._shown and self._shown.without_secret_files()
        return context.session, context.settings, context.state, context.scratch, shown, self.errors

    @classmethod
    def resumed(
        cls,
        session: Session,
        settings: Settings,
        state: SessionState,
        scratch: dict[str, Any],
        shown: Shown,
        errors: list[str],
    ) -> "Engine":
        engine = cls(session, settings, auditing=True, state=state, environment=os.environ)
        engine.context.scratch, engine._shown, engine.errors = scratch, shown, errors
        return engine

    def handle(self, event: Event) -> Reply:
        """An audit stops before policy: it ignores the modes, does and records nothing, and its reply has findings."""
        context, known_errors = self.context, len(self.errors)
        try:
            if self._watcher:
                self._watcher.before(event)
            event = context.ledger.place(event, self._shown.content if self._shown else on_disk)
            context.state.update(event)
            if self._watcher:
                self.pending += [partial(self._look, work) for work in self._watcher.after(event)]
            if self._shown and isinstance(event, ToolResult):
                self._shown.note(event)
        except Exception as error:
            self._swallow("the ledger", error)
        outputs = self._check(event)
        self.outputs = [output for _, output in outputs]
        if context.auditing:
            judged = (output for name, output in outputs if name == "conduct")
            return Reply(findings=[finding for output in judged for finding in findings_of(output)])
        decision = policy.Policy(event, context.settings, self.abilities, context.state.memo(policy.Budget))
        done = self._decide(decision, outputs)
        with self._guard("record"):
            self.record(self.outputs, done, event)
        if failed := self.errors[known_errors:]:
            decision.failed(failed[0].partition(":")[0])
        return decision.finish()

    def _check(self, event: Event) -> list[tuple[str, Output]]:
        """Each output with its capability."""
        context = self.context
        found: list[tuple[str, Output]] = []
        capabilities = AUDITED if context.auditing else tuple(policy.active(context.settings))
        for name, check in _checks(capabilities, type(event), context.auditing):
            context.patience = math.inf if context.auditing else policy.patience(context.settings, name)
            try:
                for output in check.run(event, context):
                    found.append((name, output))
            except Exception as error:
                self._swallow(f"{name}.{check.run.__name__}", error)
        return found

    def _decide(self, decision: policy.Policy, outputs: list[tuple[str, Output]]) -> dict[Finding, str]:
        """Gives what was done about each finding."""
        context = self.context
        event, found = decision.event, [(name, each) for name, output in outputs for each in findings_of(output)]
        dismissed: dict[Finding, str] = {}
        with self._guard("dismissals"):
            dismissed = {each: "dismissed" for _, each in found if self._is_dismissed(each, event)}
        found = [(name, each) for name, each in found if each not in dismissed]
        needed = permissions.matter_at(event, [finding for _, finding in found])
        with permissions.shared(context.store, context.session, needed=needed) as decision.permissions:
            if not (context.session.agent and isinstance(event, Prompt | TurnEnd)):
                decision.permissions.follow(event, context.ledger.reply)
            done = {finding: decision.finding(name, finding) for name, finding in found}
            decision.spend_permissions()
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
        return done | dismissed

    def _is_dismissed(self, finding: Finding, event: Event) -> bool:
        """Only the user's own file counts in a session, and not against a configured rule or the guard on our files."""
        is_asked = finding.probability is not None or finding.check in self.context.panel.detectors
        is_judged = is_asked and not (finding.rule and finding.rule.source == "configured")
        checks = [] if finding.action == "note" or not is_judged else dismissals.read(dismissals.own_file())
        if not (checks := [each for each in checks if finding.check.startswith(each.check or "\0")]):
            return False
        file = explain(finding, event, self.context.ledger, "", ()).file
        return any(each.covers("", finding.check, file, project_name(self.context.settings.root)) for each in checks)

    def record(self, outputs: Sequence[Output], done: Mapping[Finding, str], event: Event | None = None) -> None:
        store, key, project = self.context.store, self.context.session.key, self.context.settings.project
        if store is None or not outputs:
            return
        states = {id(each): each.observation.state(each.rubric.state) for each in outputs if isinstance(each, Verdict)}
        with store.transaction():
            for output in outputs:
                record = None
                if isinstance(output, Entry):
                    store.add_entry(output.kind, project, output.data, output.keep)
                elif isinstance(output, Excuse):
                    history.excuse(store, key, output.check, output.count)
                elif isinstance(output, Verdict):
                    about = (output.observation.line, output.rubric.name, states[id(output)])
                    record = history.add_record(store, key, project, *about, output.answers, output.hosted)
                for finding in findings_of(output):
                    kept = finding
                    if finding.action != "note":
                        kept = explain(finding, event or Event(), self.context.ledger, key, history.ids(store, key))
                    history.add_finding(store, key, project, kept, done.get(finding, "recorded"), record)

    def _look(self, work: Callable[[], None]) -> None:
        with self._guard("looking for changed files"):
            work()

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
