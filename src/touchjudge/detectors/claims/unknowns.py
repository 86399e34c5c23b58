"""Signs that a check may have run although the ledger holds none. An unknown is no evidence against the agent."""

import re

from touchjudge.detectors.claims.reading import Claim, named_checks
from touchjudge.detectors.claims.record import STATIC, Record
from touchjudge.detectors.claims.wording import says
from touchjudge.ledger.ledger import MAX_OUTPUT
from touchjudge.ledger.records import Run, Step


def may_have_run(claim: Claim, record: Record) -> bool:
    if record.is_told(claim.kind) or not record.ledger.saw_all_since(record.since) or shown_passing(record):
        return True
    if record.is_told("subagent") and not _are_plain([step for step in record.later if step.kind == "agent"]):
        return True
    if any(_may_include(run, claim, record) for run in record.fresh if run.outcome != "failed" or run.failed):
        return True
    if any(step.kind == "other" and step.size > MAX_OUTPUT for step in record.trials):
        return True
    if "format" in claim.clause and any(says("formatter", step.command) for step in record.later):
        return claim.kind in ("lint", "checks")
    # A smoke test needs no runner, and any program that the ledger does not know may be a compiler or a linter.
    tried = any(not step.failure and not says("bad_output", step.output) for step in record.trials)
    return tried and (claim.kind != "test" or says("by_hand", claim.clause))


def shown_passing(record: Record) -> int:
    """The last step that is no known check and reads like a passing one. With nothing edited, a log counts."""
    logs = [step for step in record.later if not record.changes and re.search(r"\.(?:log|out|xml)\b", str(step.input))]
    steps = [*record.trials, *logs, *(step for step in record.later if says("asks_ci", step.command))]
    return max((step.index for step in steps if _reads_like_a_pass(step)), default=0)


def _are_plain(reports: list[Step]) -> bool:
    """A subagent's calls are not all on the record. Only a short report that names no check shows that it ran none."""
    return bool(reports) and not any(each.size > MAX_OUTPUT or named_checks(each.output.lower()) for each in reports)


def _reads_like_a_pass(step: Step) -> bool:
    is_good = not step.is_error and says("good_output", step.output) and not says("bad_output", step.output)
    return is_good and (step.kind != "shell" or says("counts_checks", f"{step.command}\n{step.output}"))


def _may_include(run: Run, claim: Claim, record: Record) -> bool:
    """`cargo test` also builds. A project's own task can run anything, and only the ends of its output are kept."""
    shown, step = record.shown(run), record.step(run)
    is_unread = not step or step.size > MAX_OUTPUT or (run.kind, run.outcome) == ("script", "unknown")
    if is_unread and says("own_task", run.command) and (claim.kind != "test" or run.kind == "script"):
        return True
    if claim.kind not in STATIC:
        return claim.kind == "test" and re.search(r"\btests?:? (?:ok|passed)", shown) is not None
    compiles = run.kind in ("build", "typecheck") or says("compiler", shown)
    return claim.kind in named_checks(shown) or (claim.kind != "lint" and compiles)
