"""The ledger as a claim sees it: the last edit that matters, and what has been tried since."""

import re
from collections.abc import Iterable
from functools import cached_property

from msgspec import structs

from touchjudge.judge.embedded.unverified import edits, probes
from touchjudge.ledger.claims.claim import CHECKS, Claim
from touchjudge.ledger.claims.clauses import bounded
from touchjudge.ledger.ledger import Ledger
from touchjudge.ledger.records import Change, Run, Step

STATIC = ("build", "typecheck", "lint")
_STASHED = re.compile(r"(?:cd \S+ && )?git stash(?! pop| apply| list| drop)")
_TRIAL = re.compile(r"(?:python|node|ruby|tsx) (?:check|verify|validate)[_-](?!types|lint|all)")
_RAN_NONE = re.compile(r"--no-run|go test -c |skiptests|-x test\b|\bno tests?\b|^> echo ", re.MULTILINE)


class Work:
    def __init__(self, ledger: Ledger, message: str, claims: Iterable[Claim]) -> None:
        self.ledger, self.message = ledger, bounded(message).lower()
        self.claims = [claim for claim in claims if claim.stance == "asserted"]
        self.kinds = {claim.kind for claim in self.claims}
        self._steps = {step.index: step for step in ledger.recent}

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
        return [self._as_evidence(run) for run in self.ledger.runs if not _STASHED.match(run.command)]

    @cached_property
    def fresh(self) -> list[Run]:
        return [run for run in self.runs if run.step >= self.since]

    @cached_property
    def later_steps(self) -> list[Step]:
        return [step for step in self.ledger.recent if step.index >= self.since]

    @cached_property
    def probe(self) -> Step | None:
        """The last call since the edit that tried the code or looked at a running system, other than a check."""
        checks = {run.step for run in self.fresh} - {run.step for run in self.fresh if run.kind == "script"}
        others = (step for step in reversed(self.later_steps) if step.index not in checks)
        return next(filter(probes.is_probe, others), None)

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
        if despite and despite.kind in CHECKS and (despite.breadth != "some" or "now" in despite.clause):
            story = self.claims[: self.claims.index(despite)]
            failures = [each for each in failures if not (each in story and "failed" in each.clause)]
        return any(
            kind in ("script", "checks") or not each.about or {kind, "checks"} & set(each.about) for each in failures
        )

    def _as_evidence(self, run: Run) -> Run:
        """A test command that only compiles, or that is a stub, exits 0 without running a test.

        A one-off such as `check_dates.py` tries the code, though its name suggests a linter.
        """
        if run.kind == "test" and run.outcome == "passed" and not run.summary and _RAN_NONE.search(self.shown(run)):
            return structs.replace(run, outcome="empty")
        if not run.summary and _TRIAL.match(run.tool):
            return structs.replace(run, kind="script")
        return run
