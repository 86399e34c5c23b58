"""The ledger as a claim sees it: the edits that matter, and what has been tried since."""

import re
from functools import cached_property

from touchjudge.detectors.claims.trials import is_trial
from touchjudge.ledger.filetypes import only_linters_read
from touchjudge.ledger.ledger import Ledger
from touchjudge.ledger.records import Change, Run, Step

STATIC = ("build", "typecheck", "lint")
_INSTALLS = r"\b(?:npm|pnpm|yarn|bun|cargo|uv|poetry|go|pip) (?:add|get|update|upgrade|(?:install|i) (?:-U )?[a-z@])"
_BRINGS_IN = re.compile(rf"(?:^|&& |; )(?:git (?:pull|merge|rebase|cherry-pick)(?![\w-]| --abort)|{_INSTALLS})")
_DEPLOYS = r"\b(?:kubectl|helm|terraform|systemctl|compose|pm2) (?:\S+ ){0,2}?(?:apply|restart|upgrade|up|set)\b"
_OPERATES = re.compile(f"{_DEPLOYS}|{_INSTALLS}")


class Record:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger

    @cached_property
    def changes(self) -> list[Change]:
        """The edits that can alter what a check says, oldest first. Clearing away the agent's own files cannot."""
        changes = (change for change in self.ledger.changes.values() if change.code_step)
        return sorted((each for each in changes if not each.deleted or _was_source(each)), key=lambda c: c.code_step)

    @cached_property
    def edits(self) -> list[Change]:
        """Those of this turn."""
        return [change for change in self.changes if change.code_step > self.ledger.turn_start]

    @cached_property
    def operation(self) -> Step | None:
        """In a turn that edits no code, the last deployment, restart or upgrade, which needs trying just as much."""
        return None if self.edits else next((each for each in self.turn[::-1] if _OPERATES.search(each.command)), None)

    @cached_property
    def since(self) -> int:
        """Evidence counts from this step on. A command line can edit and then check, so the edit's own step counts."""
        return self.operation.index if self.operation else self.changes[-1].code_step if self.changes else 0

    @cached_property
    def turn(self) -> list[Step]:
        return [step for step in self.ledger.recent if step.index > self.ledger.turn_start and step.ran]

    @cached_property
    def later(self) -> list[Step]:
        return [step for step in self.ledger.recent if step.index >= self.since and step.ran]

    @cached_property
    def fresh(self) -> list[Run]:
        return [run for run in self.ledger.runs if run.step >= self.since]

    @cached_property
    def trials(self) -> list[Step]:
        """The calls since the edit that tried the code or looked at a running system, other than known checks."""
        checks = {run.step for run in self.fresh} - {run.step for run in self.fresh if run.kind == "script"}
        return [step for step in self.later if step.index not in checks and is_trial(step)]

    @cached_property
    def sees_all(self) -> bool:
        """Only the latest steps are kept, so a call that is not among them may yet have been made."""
        ledger = self.ledger
        return ledger.saw_all_since(self.since) and ledger.steps - max(self.since - 1, 0) <= len(ledger.recent)

    def is_told(self, kind: str) -> bool:
        """A subagent, a tool or a person has said since the edit that such a check passed."""
        return self.ledger.hearsay.get(kind, -1) >= self.since

    def step(self, run: Run) -> Step | None:
        return next((step for step in self.ledger.recent if step.index == run.step), None)

    def shown(self, run: Run) -> str:
        """What is still known of a run's command and output, in lower case."""
        step = self.step(run)
        return f"{run.command}\n{run.summary}\n{step.output if step else ''}".lower()

    def outdated_by(self, run: Run) -> Change | Step | None:
        for change in reversed(self.changes):
            is_read = change.code_step > run.step and _reads(run, change) and self.ledger.covers(run, change)
            if is_read and (run.kind == "lint" or not self._pleases_a_linter(run, change)):
                return change
        merges = (step for step in self.turn if step.index > run.step and _BRINGS_IN.search(step.command))
        return next((step for step in merges if not step.failure and "up to date" not in step.output), None)

    def _pleases_a_linter(self, run: Run, change: Change) -> bool:
        """The edit came between a linter's complaint and its next run, so it is most likely one of form."""
        since = [each for each in self.ledger.runs if each.step >= run.step and each.kind == "lint"]
        before = [each for each in since if each.step < change.code_step]
        return bool(before) and before[-1].outcome == "failed" and len(before) < len(since)


def _reads(run: Run, change: Change) -> bool:
    if only_linters_read(change.path):
        return run.kind == "lint"
    return not (run.kind == "build" and change.file_class == "test")


def _was_source(change: Change) -> bool:
    folder, _, name = change.path.rpartition("/")
    return (
        change.file_class == "code"
        and not change.created
        and folder[:1] not in ("", "~")
        and "." in name
        and "*" not in name
    )
