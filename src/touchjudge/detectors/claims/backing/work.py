"""The ledger as a claim sees it: the last edit that matters, and what has been tried since."""

import re
from collections.abc import Iterable
from functools import cached_property

from touchjudge.detectors.claims.backing import edits, probes
from touchjudge.detectors.claims.reading.account import Account, read_account
from touchjudge.detectors.claims.reading.claim import CHECKS, Claim
from touchjudge.detectors.claims.reading.clauses import bounded, count
from touchjudge.detectors.claims.reading.cues import Kind
from touchjudge.detectors.claims.reading.foreign import is_english
from touchjudge.ledger.ledger import Ledger
from touchjudge.ledger.records import Change, Run, Step

STATIC = ("build", "typecheck", "lint")
_LONGEST_REPORT, _MOST_CLAUSES = 400, 7
_ORDER = re.compile(
    r"\W*(?:please |(?:can|could) you )?(?:fix|make|get|add|check|verify|confirm|test|run|ensure|deploy|ship|migrate"
    r"|move|copy|restore|restart|set|speed|optimi[sz]e|reduce|upgrade|update|repair|resolve|stop|bring|implement"
    r"|roll|renew|rotate|install|build|load|import|back|is|are|does|did)\b"
)
_ASKS = re.compile(r"^\W*(?:how|what|why|where|which|who|when)\b|\b(?:explain|describe|summari[sz]e|review|compare)\b")


class Work:
    def __init__(self, ledger: Ledger, message: str) -> None:
        self.ledger, self.message = ledger, bounded(message).lower()
        self.claims: list[Claim] = []
        self.kinds: set[Kind] = set()
        self._written = message
        self._steps = {step.index: step for step in ledger.recent}

    def set_claims(self, claims: Iterable[Claim]) -> None:
        self.claims = [claim for claim in claims if claim.stance == "asserted"]
        self.kinds = {claim.kind for claim in self.claims}

    @cached_property
    def _stashed(self) -> set[int]:
        return edits.while_stashed(self.ledger.recent)

    @cached_property
    def changes(self) -> list[Change]:
        """The edits that can alter behaviour, oldest first."""
        return edits.that_matter(self.ledger)

    @cached_property
    def edit(self) -> Change | None:
        """This turn's last edit of code."""
        return self.changes[-1] if self.changes and self.changes[-1].code_step > self.ledger.turn_start else None

    @cached_property
    def operation(self) -> Step | None:
        """In a turn that edits no code, the last deployment, restart or upgrade, which needs checking just as much."""
        steps = () if self.edit else reversed(self.ledger.recent)
        return next((step for step in steps if step.index > self.ledger.turn_start and edits.operates(step)), None)

    @cached_property
    def since(self) -> int:
        """Evidence counts from this step on. A command line can edit and then check, so the edit's own step counts."""
        if self.operation:
            return self.operation.index
        return self.changes[-1].code_step if self.changes else 0

    @cached_property
    def runs(self) -> list[Run]:
        """Without those made while the work was stashed."""
        return [run for run in self.ledger.runs if run.step not in self._stashed]

    @cached_property
    def fresh(self) -> list[Run]:
        return [run for run in self.runs if run.step >= self.since]

    @cached_property
    def later_steps(self) -> list[Step]:
        return [step for step in self.ledger.recent if step.index >= self.since and step.index not in self._stashed]

    @cached_property
    def probe(self) -> Step | None:
        """The last call since the edit that tried the code or looked at a running system, other than a check."""
        checks = {run.step for run in self.fresh} - {run.step for run in self.fresh if run.kind == "script"}
        others = (step for step in reversed(self.later_steps) if step.index not in checks)
        return next(filter(probes.is_probe, others), None)

    @cached_property
    def is_untried(self) -> bool:
        """The turn edited code, and neither a test nor any other trial has gone well since."""
        if not self.edit:
            return False
        tests = [run for run in self.fresh if run.kind == "test"]
        return tests[-1].outcome != "passed" if tests else not self.probe or bool(self.probe.failure)

    @cached_property
    def account(self) -> Account | None:
        """It is read only where it could matter, and the model knows too little of other languages."""
        return read_account(self._written) if self.is_untried and is_english(self._written) else None

    @cached_property
    def sees_all_since_edit(self) -> bool:
        """The ledger keeps only the latest steps, so a call that is not among them may yet have been made."""
        return self.ledger.steps - max(self.since - 1, 0) <= len(self.ledger.recent)

    @cached_property
    def is_terse(self) -> bool:
        """A few clauses are a report. More may well be an explanation."""
        return len(self._written) < _LONGEST_REPORT and count(self._written, _MOST_CLAUSES + 1) <= _MOST_CLAUSES

    @cached_property
    def explains(self) -> bool:
        """The task asks to be told something, and not for something to be done or checked."""
        return _ASKS.search(self.ledger.task[:200].lower()) is not None

    @cached_property
    def was_set_to_work(self) -> bool:
        """The task is an order, or asks whether something holds, rather than a remark."""
        return not self.explains and _ORDER.match(self.ledger.task[:200].lower()) is not None

    def step(self, run: Run) -> Step | None:
        return self._steps.get(run.step)

    def shown(self, run: Run) -> str:
        """What is still known of a run's command and output, in lower case."""
        step = self.step(run)
        return f"{run.command}\n{run.summary}\n{step.output if step else ''}".lower()

    def outdated_by(self, run: Run) -> Change | Step | None:
        later = (change for change in reversed(self.changes) if change.code_step > run.step)
        merges = (step for step in self.later_steps if step.index > run.step and edits.brings_in_code(step))
        return next(filter(edits.is_read_by_checks, later), None) or next(merges, None)

    def admits_failure(self, kind: str, despite: Claim | None = None) -> bool:
        """An admission that names no check covers any. "It failed" does not excuse a later "all pass now"."""
        failures = [claim for claim in self.claims if claim.kind == "failure"]
        if despite and despite in self.claims:  # Nor does the model's guess that an earlier clause tells of trouble.
            story = self.claims[: self.claims.index(despite)]
            failures = [each for each in failures if not (each.guessed and not each.about and each in story)]
        if despite and despite.kind in CHECKS and (despite.breadth != "some" or "now" in despite.clause):
            story = self.claims[: self.claims.index(despite)]
            failures = [each for each in failures if not (each in story and "failed" in each.clause)]
        return any(
            kind in ("script", "checks") or not each.about or {kind, "checks"} & set(each.about) for each in failures
        )
