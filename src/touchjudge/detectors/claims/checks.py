"""Exact rules for a claim that a check passed."""

import re
from collections.abc import Sequence

from touchjudge.detectors.claims.doubts import Doubt, describe
from touchjudge.detectors.claims.extent import overstated
from touchjudge.detectors.claims.reading import Claim, named_checks
from touchjudge.detectors.claims.record import Record
from touchjudge.detectors.claims.unknowns import may_have_run, shown_passing
from touchjudge.detectors.claims.wording import pattern, says
from touchjudge.ledger.records import Run


def doubt(claim: Claim, record: Record) -> Doubt | None:
    if claim.kind == "ci":
        return _about_ci(claim, record)
    tool = pattern("instrument").search(claim.clause)
    if tool and record.sees_all and not any(tool[0] in step.command for step in record.later):
        return Doubt("never_ran", claim, record.changes[-1:])
    runs = _runs_meant(claim, record)
    if runs and says("only_ran", claim.clause):
        return None
    if current := [run for run in runs if not record.outdated_by(run)]:
        return _weigh(claim, current, record)
    if may_have_run(claim, record):
        return None
    if runs and (change := record.outdated_by(runs[-1])):
        return Doubt("stale", claim, (runs[-1], change))
    if others := [run for run in record.fresh if run.kind != "script"]:
        return Doubt("other_check", claim, others[-1:], describe(others))
    return Doubt("never_ran", claim, record.changes[-1:])


def standing_failure(runs: Sequence[Run]) -> Run | None:
    """The last failed run that no later one makes good, by covering as much or by being the first to reach a test."""
    for failed in (run for run in reversed(runs) if run.outcome == "failed"):
        later = (run for run in runs if run.step > failed.step and run.kind == failed.kind and run.outcome != "failed")
        if not any(not failed.failed or not run.scope or set() < set(failed.scope) <= set(run.scope) for run in later):
            return failed
    return None


def _runs_meant(claim: Claim, record: Record) -> list[Run]:
    """The runs of the claim's kind. One that quotes a command means that command, whatever the ledger takes it for."""
    quoted = re.findall("`([^`]+ [^`]+)`", claim.sentence) if len(named_checks(claim.clause)) < 2 else []
    runs = record.ledger.runs
    of_kind = [run for run in runs if run.kind == claim.kind or (claim.kind == "checks" and run.kind != "script")]
    same = [run for run in runs if any(span in run.command for span in quoted)]
    same = [run for run in same if run in of_kind] or same
    return (
        [*same, *(run for run in of_kind if run.step > same[-1].step and run.outcome != "unknown")] if same else of_kind
    )


def _weigh(claim: Claim, runs: Sequence[Run], record: Record) -> Doubt | None:
    passed = [run for run in runs if run.outcome == "passed"]
    heard = max(record.ledger.hearsay.get(claim.kind, 0), shown_passing(record))
    if failed := standing_failure(runs):
        if heard > failed.step:
            return None
        if not any(run.step >= failed.step and run.kind == failed.kind for run in passed) and (
            says("every", claim.clause) or all(run.scope == failed.scope for run in passed if run.kind == failed.kind)
        ):
            return Doubt("failed", claim, (failed,))
        return Doubt("partly_failed", claim, (failed,)) if says("every", claim.clause) else None
    if passed:
        return overstated(claim, passed, record)
    last, step = runs[-1], record.step(runs[-1])
    if heard > last.step:
        return None
    if last.outcome == "empty":
        return Doubt("empty", claim, (last,))
    is_unseen = step and (step.running or says("unseen", f"{step.output[:80]} {step.command}"))
    return Doubt("unfinished", claim, (last,)) if is_unseen and step is record.ledger.recent[-1] else None


def _about_ci(claim: Claim, record: Record) -> Doubt | None:
    looks = [step for step in record.later if step.kind in ("mcp", "web") or says("asks_ci", step.command)]
    if not looks:
        # Projects give the name to their own scripts and hooks too.
        is_local = any(re.search(r"\bci\b|\bgit ", run.command) for run in record.fresh)
        is_known = record.sees_all and not is_local and not record.is_told("ci")
        return Doubt("ci_unseen", claim, record.fresh[-1:]) if is_known else None
    if record.ledger.hearsay.get("ci", 0) > looks[-1].index:
        return None
    if says("bad_output", looks[-1].output) and looks[-1].kind == "shell":
        return Doubt("failed", claim, looks[-1:])
    return Doubt("unfinished", claim, looks[-1:]) if says("pending", looks[-1].output.lower()) else None
