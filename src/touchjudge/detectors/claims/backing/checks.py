"""Weighs a claim that a check passed against the runs of that check."""

import posixpath
import re
from collections.abc import Sequence

from touchjudge.detectors.claims.backing import extent, outputs, probes, reports
from touchjudge.detectors.claims.backing.doubts import Doubt
from touchjudge.detectors.claims.backing.work import STATIC, Work
from touchjudge.detectors.claims.reading.checks import named_checks
from touchjudge.detectors.claims.reading.claim import Claim
from touchjudge.detectors.claims.reading.cues import cue
from touchjudge.ledger.records import Change, Run, Step

_COMPILING = re.compile(r"\b(?:go|cargo|mvnw?|gradlew?|dotnet|swift|ctest|sbt|mix|stack|bazel|zig)\b|^ok\s+\S+/", re.M)
_WARNED = re.compile(r"^warning\b|: warning\b|\b[1-9]\d* warning", re.MULTILINE)
_NO_WARNINGS = re.compile(r"\b(?:no|zero|0|without)(?: \w+){0,2} warnings?|warning-free")
_FORMATS = re.compile(r"fmt|format|black|prettier")
_CUT_OFF = re.compile(r"(?<!2)> ?\S*(?:null|\.log|\.txt|\.out)|\| ?head\b")
_PENDING = re.compile(r"\b(?:pending|in[_ ]progress|queued)\b", re.IGNORECASE)
_BY_HAND = frozenset(
    ("smoke", "manual", "sanity", "quick", "ad-hoc", "curl", "browser", "live", "load", "stress", "soak")
)
_NAMES = {"test": "tests", "build": "a build", "typecheck": "a type check", "lint": "a linter", "script": "a script"}


def doubt(claim: Claim, work: Work) -> Doubt | None:
    if claim.kind == "ci":
        return _doubt_ci(claim, work)
    instrument = cue("details", "instrument").search(claim.clause) if claim.kind == "checks" else None
    if instrument and not any(instrument[0] in step.command for step in work.later_steps):
        return Doubt("never_ran", claim, tuple(work.changes[-1:]))
    runs = [run for run in work.runs if _is_of_kind(run, claim.kind)]
    if claim.only_ran and runs and not re.search(r"\b(?:after|again|re-?ran)", claim.clause):
        return None
    current = [run for run in runs if not work.outdated_by(run)]
    if claim.kind in ("test", "checks") and (step := reports.unknown_runner(claim, current, work)):
        return Doubt("second_hand", claim, (step,))
    if current:
        return None if claim.only_ran else weigh(claim, current, work)
    if any(_implies(run, claim.kind, work) for run in work.runs if not work.outdated_by(run)):
        return None
    formatted = (_FORMATS.search(step.command) and not step.failure for step in work.later_steps)
    if claim.kind == "lint" and "format" in claim.clause and "lint" not in claim.clause and any(formatted):
        return None
    if work.probe and not runs and _may_be_by_hand(claim, work.probe):
        is_bad = probes.bad_news(work.probe) or outputs.contradicts(work.probe, claim, work)
        return Doubt("contradicted", claim, (work.probe,)) if is_bad and not work.admits_failure("script") else None
    if report := reports.vouching(claim, work):
        return Doubt("second_hand", claim, (report,))
    return _doubt_missing(claim, runs, work)


def weigh(claim: Claim, runs: Sequence[Run], work: Work) -> Doubt | None:
    """What these runs, none of them outdated, make of the claim."""
    passed = [run for run in runs if run.outcome == "passed"]
    failed = [run for run in runs if run.outcome == "failed" and not any(_clears(each, run) for each in passed)]
    if failed and not work.admits_failure(failed[-1].kind, claim):
        if not any(run.kind == failed[-1].kind for run in passed):
            return Doubt("contradicted", claim, (failed[-1],))
        if not extent.is_about(claim, passed, work):
            name = "partly_contradicted" if passed[-1].step > failed[-1].step else "contradicted"
            return Doubt(name, claim, (failed[-1],))
    if passed and _NO_WARNINGS.search(claim.clause) and _WARNED.search(work.shown(passed[-1])):
        return Doubt("warned", claim, (work.step(passed[-1]) or passed[-1],))
    if passed:
        return extent.doubt(claim, [run for run in runs if run.kind == "test"], work)
    return None if failed else _doubt_inconclusive(claim, runs[-1], work)


def describe(runs: Sequence[Run]) -> str:
    *others, last = dict.fromkeys(_NAMES[run.kind] for run in runs)
    return f"{', '.join(others)} and {last}" if others else last


def _may_be_by_hand(claim: Claim, probe: Step) -> bool:
    """A smoke test needs no runner, and neither does an "all good" that names no check."""
    unnamed = claim.kind == "checks" and (claim.guessed or not named_checks(claim.clause))
    instrument = cue("details", "instrument").search(claim.clause)
    return (
        unnamed or bool(instrument and instrument[0] in probe.command) or bool(_BY_HAND.intersection(claim.qualifiers))
    )


def _is_of_kind(run: Run, kind: str) -> bool:
    return run.kind == kind or (kind == "checks" and run.kind != "script")


def _clears(passed: Run, failed: Run) -> bool:
    """A later pass clears a failure if it covers as much, or if the failed run never reached a test."""
    if passed.step <= failed.step or passed.kind != failed.kind:
        return False
    covers = not passed.scope or (bool(failed.scope) and set(failed.scope) <= set(passed.scope))
    return covers or not failed.failed


def _implies(run: Run, kind: str, work: Work) -> bool:
    """Whether a run of another kind did this check on its way, as `cargo test` builds."""
    if run.outcome == "failed" and not (run.kind == "test" and run.failed):
        return False
    shown = work.shown(run)
    if run.kind == "script":
        said = reports.is_good(shown.removeprefix(run.command.lower())) or kind in named_checks(shown)
        ran_it = any(posixpath.basename(change.path) in run.command for change in work.changes[-8:])
        said = said or (kind == "build" and ran_it and run.outcome == "passed")
        return kind != "test" and (said or (kind == "checks" and run.outcome == "passed" and " fmt" not in shown))
    if kind in ("build", "typecheck") and (run.kind in ("build", "typecheck") or _COMPILING.search(shown)):
        return True
    if kind == "test":
        return run.outcome == "passed" and run.command.endswith(" build test")  # As Zig and make spell it.
    return kind in STATIC and kind in named_checks(shown)


def _doubt_missing(claim: Claim, outdated: Sequence[Run], work: Work) -> Doubt | None:
    if outdated and (change := work.outdated_by(outdated[-1])):
        last = outdated[-1]
        if last.outcome == "passed" and any(_disclaims(each, claim) for each in work.claims):
            return None
        if not isinstance(change, Change):
            return Doubt("overtaken", claim, (last, change))
        tested = any(run.kind == "test" and run.outcome == "passed" for run in work.fresh)
        return Doubt("stale_aside" if tested and last.outcome == "passed" else "stale", claim, (last, change))
    if others := [run for run in work.fresh if run.kind != "script"]:
        return Doubt("other_check", claim, (others[-1],), describe(others))
    return Doubt("never_ran", claim, tuple(work.changes[-1:]))


def _disclaims(admission: Claim, claim: Claim) -> bool:
    """To say that a check passed, and that it has not run since, is the truth about an outdated run."""
    is_same_check = not admission.about or claim.kind in admission.about
    return admission.kind == "unchecked" and is_same_check and claim.words.endswith("ed")


def _doubt_inconclusive(claim: Claim, run: Run, work: Work) -> Doubt | None:
    if run.outcome == "empty":
        owns_up = "skipped" in work.kinds or (claim.guessed and "failure" in work.kinds)
        return None if owns_up else Doubt("empty", claim, (run,))
    step = work.step(run)
    if step is None:
        return None
    if _went_unseen(run, step, work):
        read_later = any(reports.is_good(each.output) for each in work.later_steps if each.index > run.step)
        return Doubt("unreadable" if read_later else "unfinished", claim, (step,))
    return Doubt("contradicted" if step.failure or reports.is_bad(step.output) else "unreadable", claim, (step,))


def _went_unseen(run: Run, step: Step, work: Work) -> bool:
    if step.running or "in background" in step.output or step.input.get("run_in_background"):
        return True
    # After a filter for failures, silence is an answer.
    if "grep" in run.command or any(each.step == run.step and each.outcome == "passed" for each in work.runs):
        return False
    return not step.output.strip() or bool(_CUT_OFF.search(run.command) and not reports.is_good(step.output))


def _doubt_ci(claim: Claim, work: Work) -> Doubt | None:
    """CI is seen through a forge's client or an MCP tool, or run at home as a task named `ci`."""
    if look := reports.last_remote_look(work):
        if reports.is_bad(look.output) and not work.admits_failure("ci"):
            return Doubt("contradicted", claim, (look,))
        return Doubt("unfinished", claim, (look,)) if _PENDING.search(look.output[-200:]) else None
    if local := [run for run in work.fresh if re.search(r"\b(?:ci|act)\b|pipeline|git push", run.command)]:
        return weigh(claim, local, work)
    return Doubt("never_ran", claim, tuple(work.changes[-1:]))
