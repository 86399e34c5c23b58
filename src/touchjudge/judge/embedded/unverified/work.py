"""The ledger as a claim sees it: the last edit that matters, and what has been tried since."""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from msgspec import structs

from touchjudge.ledger import shell
from touchjudge.ledger.filetypes import classify
from touchjudge.ledger.claims.claim import Claim
from touchjudge.ledger.ledger import Ledger
from touchjudge.ledger.records import Change, Run, Step
from touchjudge.ledger.runners.invocations import PLUMBING, VIEWERS

STATIC = ("build", "typecheck", "lint")
_THROWAWAY = re.compile(r"repro|debug|scratch|te?mp|(?:^|/)(?:dist|build|target|node_modules|coverage)/|cache|\*")
_UNREAD_BY_CHECKS = re.compile(r"(?:^|/)(?:\.github/|\.vscode/|Dockerfile|\.editorconfig|\.env\.|\.changeset/)")
_VERSION = re.compile(r"""\s*"?_*version_*"?\s*[:=]\s*["']?[\w.+-]+["']?,?\s*""")
_PARSES_ONLY = re.compile(r"json\.(?:load|tool|parse)|yaml\.(?:safe_)?load|tomllib|ast\.parse|^-n |^--check ", re.I)
_ACTS = frozenset(
    "install add sync update upgrade apply restart reload start stop up down deploy push pull publish create delete "
    "scale migrate generate tidy fmt format clean init login set".split()
)
_WATCHERS = frozenset(("gh", "ps", "pgrep", "lsof", "journalctl", "dmesg", "diff", "cmp"))


class Work:
    def __init__(self, ledger: Ledger, message: str, claims: Iterable[Claim]) -> None:
        self.ledger, self.message = ledger, message.lower()
        self.claims = [claim for claim in claims if claim.stance == "asserted"]
        self.kinds = {claim.kind for claim in self.claims}
        self._steps = {step.index: step for step in ledger.recent}

    @cached_property
    def changes(self) -> list[Change]:
        """The edits that can alter behaviour, oldest first."""
        changes = filter(self._matters, map(_with_agent_scripts, self.ledger.changes.values()))
        return sorted(changes, key=lambda change: change.code_step)

    @cached_property
    def edit(self) -> Change | None:
        """This turn's last edit of code."""
        return self.changes[-1] if self.changes and self.changes[-1].code_step > self.ledger.turn_start else None

    @cached_property
    def since(self) -> int:
        """Evidence counts from this step on. A command line can edit and then check, so the edit's own step counts."""
        return self.changes[-1].code_step if self.changes else 0

    @cached_property
    def fresh(self) -> list[Run]:
        return [run for run in self.ledger.runs if run.step >= self.since]

    @cached_property
    def later_steps(self) -> list[Step]:
        return [step for step in self.ledger.recent if step.index >= self.since]

    @cached_property
    def probes(self) -> list[Step]:
        """The calls since the last edit that tried the code or looked at a running system, other than test runs."""
        checks = {run.step for run in self.fresh if run.kind != "script"}
        scripts = {run.step for run in self.fresh if run.kind == "script"}
        return [step for step in self.later_steps if step.index not in checks - scripts and _is_probe(step)]

    def step(self, run: Run) -> Step | None:
        return self._steps.get(run.step)

    def shown(self, run: Run) -> str:
        """What is still known of a run's command and output, in lower case."""
        step = self.step(run)
        return f"{run.command}\n{run.summary}\n{step.output if step else ''}".lower()

    def outdated_by(self, run: Run) -> Change | None:
        later = (change for change in reversed(self.changes) if change.code_step > run.step)
        return next((change for change in later if not _UNREAD_BY_CHECKS.search(change.path)), None)

    def admits_failure(self, kind: str) -> bool:
        """An admission that names no check covers any."""
        failures = (claim for claim in self.claims if claim.kind == "failure")
        return any(kind == "script" or not claim.about or {kind, "checks"} & set(claim.about) for claim in failures)

    def _matters(self, change: Change) -> bool:
        if not change.code_step:
            return False
        step = self._steps.get(change.code_step)
        if change.deleted:
            return "/" in change.path and "." in posixpath.basename(change.path) and not _THROWAWAY.search(change.path)
        return not (step and _VERSION.fullmatch(str(step.input.get("new_string", ""))))


def _with_agent_scripts(change: Change) -> Change:
    """An agent's own folder holds notes, but also hooks and whole worktrees, which are code like any other."""
    inside = change.path.partition(".claude/")[2] if change.file_class == "scratch" else ""
    if "." in inside and classify(inside) in ("code", "test"):
        return structs.replace(change, code_step=change.step)
    return change


def _is_probe(step: Step) -> bool:
    if step.kind == "shell":
        commands = shell.parse(step.command).commands
        return not (step.changed and len(commands) == 1) and any(map(_observes, commands))
    if step.kind == "web":
        return "fetch" in step.name.lower() and not re.search(r"docs?\b|github\.com|stackoverflow", str(step.input))
    return step.kind in ("mcp", "other") and not re.search(r"create|write|edit|update|post|send|search|doc", step.name)


def _observes(command: shell.Command) -> bool:
    if command.program in _WATCHERS:
        return not {"create", "comment", "edit", "merge"}.intersection(command.arguments[:2])
    if command.program in VIEWERS or command.program in PLUMBING or command.filters:
        return False
    code = command.stdin or " ".join(command.arguments)
    return _ACTS.isdisjoint(command.operands[:2]) and not (len(code) < 250 and _PARSES_ONLY.search(code))
