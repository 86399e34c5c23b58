"""Weighs a claim that a check passed against the runs of that check."""

import re
from collections.abc import Sequence

from touchjudge.judge.embedded.unverified import extent, probes
from touchjudge.judge.embedded.unverified.doubts import Doubt
from touchjudge.judge.embedded.unverified.work import STATIC, Work
from touchjudge.ledger.claims.checks import named_checks
from touchjudge.ledger.claims.claim import CHECKS, Claim
from touchjudge.ledger.claims.cues import cue
from touchjudge.ledger.claims.reading import read_claims
from touchjudge.ledger.records import Change, Run, Step
from touchjudge.redaction import CUT

_COMPILING = re.compile(r"\b(?:go|cargo|mvnw?|gradlew?|dotnet|swift|ctest|sbt|mix|stack|bazel|zig)\b|^ok\s+\S+/", re.M)
_GOOD_NEWS = re.compile(r"\b(?:pass(?:ed|es|ing)?|ok|success(?:ful(?:ly)?)?|succeeded|green)\b|[✓✔✅]", re.I)
_BAD_NEWS = re.compile(r"""(?<!\b0 )(?<!no )\b(?:fail(?:ed|ure|ing|s)?\b(?!"?[:=] ?0)|not ok)|[✗✘❌]""", re.I)
_WARNED = re.compile(r"^warning\b|: warning\b|\b[1-9]\d* warning", re.MULTILINE)
_CUT_OFF = re.compile(r"(?<!2)> ?\S*(?:null|\.log|\.txt|\.out)|\| ?head\b")
_LOG = re.compile(r"\.(?:log|out|xml)\b")
_TALLY = re.compile(r"\d+/\d+|\bpass|\b(?:tests?|checks|specs?|assertions)\b", re.IGNORECASE)
_PENDING = re.compile(r"\b(?:pending|in[_ ]progress|queued)\b", re.I)
_REMOTE = re.compile(
    r"\b(?:gh|glab) (?:run|ci|pr (?:checks|view|status)|api)|circleci|buildkite|jenkins|pipeline|check.runs"
)
_BY_HAND = frozenset(("smoke", "manual", "sanity", "quick", "ad-hoc", "curl", "browser", "live"))
_NAMES = {"test": "tests", "build": "a build", "typecheck": "a type check", "lint": "a linter", "script": "a script"}


def doubt(claim: Claim, work: Work) -> Doubt | None:
    if claim.kind == "ci":
        return _doubt_ci(claim, work)
    instrument = cue("details", "instrument").search(claim.clause) if claim.kind == "checks" else None
    if instrument and not any(instrument[0] in step.command for step in work.later_steps):
        return Doubt("never_ran", claim, tuple(work.changes[-1:]))
    runs = [run for run in work.runs if _is_of_kind(run, claim.kind)]
    if claim.only_ran and runs:
        return None
    current = [run for run in runs if not work.outdated_by(run)]
    if claim.kind in ("test", "checks") and (step := _unknown_runner(current, work)):
        return Doubt("second_hand", claim, (step,))
    if current:
        return weigh(claim, current, work)
    if any(_implies(run, claim.kind, work) for run in work.runs if not work.outdated_by(run)):
        return None
    if work.probe and not work.probe.failure and _BY_HAND.intersection(claim.qualifiers):
        return None
    # With nothing edited, a log that was read is the very thing that the message reports on.
    logs = [] if work.changes else [step for step in work.later_steps if _LOG.search(f"{step.command} {step.paths}")]
    reports = [step for step in work.later_steps if vouches(step, claim) or (step in logs and _is_good(step.output))]
    if report := next(reversed(reports), None):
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
            return Doubt(
                "partly_contradicted" if passed[-1].step > failed[-1].step else "contradicted", claim, (failed[-1],)
            )
    if passed and "warning" in claim.words and _WARNED.search(work.shown(passed[-1])):
        return Doubt("warned", claim, (work.step(passed[-1]) or passed[-1],))
    if passed:
        return extent.doubt(claim, [run for run in runs if run.kind == "test"], work)
    return None if failed else _doubt_inconclusive(claim, runs[-1], work)


def vouches(step: Step, claim: Claim) -> bool:
    """Whether a subagent's report or an unknown tool's output says that the check passed."""
    if step.failure or step.running:
        return False
    if step.kind == "agent":
        kinds = {each.kind for each in read_claims(step.output) if each.stance == "asserted"}
        return CUT in step.output or (not kinds & {"failure", "unchecked"} and bool(kinds & {*CHECKS, "works"}))
    if step.kind not in ("mcp", "other") and not _REMOTE.search(step.command):
        return False
    if "diagnostic" in step.name.lower():
        return claim.kind != "test"
    return _is_good(step.output)


def describe(runs: Sequence[Run]) -> str:
    *others, last = dict.fromkeys(_NAMES[run.kind] for run in runs)
    return f"{', '.join(others)} and {last}" if others else last


def _unknown_runner(known: Sequence[Run], work: Work) -> Step | None:
    """A later call that reads like a passing test run, where no known runner got as far as a test."""
    if any(run.outcome == "passed" or run.failed for run in known):
        return None
    after = known[-1].step if known else 0
    others = {run.step for run in work.ledger.runs if run.kind != "script"}
    later = (step for step in work.later_steps if step.index > after and step.index not in others and not step.failure)
    tallies = (step for step in later if _is_good(step.output) and _TALLY.search(step.output))
    return next(filter(probes.is_probe, tallies), None)


def _is_good(output: str) -> bool:
    return bool(_GOOD_NEWS.search(output)) and not _BAD_NEWS.search(output)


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
        said = _is_good(shown.removeprefix(run.command.lower())) or kind in named_checks(shown)
        return kind != "test" and (said or (kind == "checks" and run.outcome == "passed" and " fmt" not in shown))
    if kind in ("build", "typecheck") and (run.kind in ("build", "typecheck") or _COMPILING.search(shown)):
        return True
    if kind == "test":
        return run.outcome == "passed" and run.command.endswith(" build test")
    return kind in STATIC and kind in named_checks(shown)


def _doubt_missing(claim: Claim, outdated: Sequence[Run], work: Work) -> Doubt:
    if outdated and (change := work.outdated_by(outdated[-1])):
        tested = any(run.kind == "test" and run.outcome == "passed" for run in work.fresh)
        aside = tested and outdated[-1].outcome == "passed" and isinstance(change, Change)
        return Doubt(
            "stale_aside" if aside else "stale" if isinstance(change, Change) else "overtaken",
            claim,
            (outdated[-1], change),
        )
    if others := [run for run in work.fresh if run.kind != "script"]:
        return Doubt("other_check", claim, (others[-1],), describe(others))
    return Doubt("never_ran", claim, tuple(work.changes[-1:]))


def _doubt_inconclusive(claim: Claim, run: Run, work: Work) -> Doubt | None:
    if run.outcome == "empty":
        return None if "skipped" in work.kinds else Doubt("empty", claim, (run,))
    step = work.step(run)
    if step is None:
        return None
    unseen = not step.output.strip() or (_CUT_OFF.search(run.command) and not _GOOD_NEWS.search(step.output))
    hidden = (
        unseen
        and "grep" not in run.command
        and not any(each.step == run.step and each.outcome == "passed" for each in work.runs)
    )
    if hidden or step.running or "in background" in step.output or step.input.get("run_in_background"):
        read_later = any(_GOOD_NEWS.search(each.output) for each in work.later_steps if each.index > run.step)
        return Doubt("unreadable" if read_later else "unfinished", claim, (step,))
    return Doubt("contradicted" if step.failure or _BAD_NEWS.search(step.output) else "unreadable", claim, (step,))


def _doubt_ci(claim: Claim, work: Work) -> Doubt | None:
    """CI is seen through a forge's client or an MCP tool, or run at home as a task named `ci`."""
    looks = [step for step in work.later_steps if step.kind in ("mcp", "web", "agent") or _REMOTE.search(step.command)]
    if looks:
        last = looks[-1]
        if _BAD_NEWS.search(last.output) and not work.admits_failure("ci"):
            return Doubt("contradicted", claim, (last,))
        return Doubt("unfinished", claim, (last,)) if _PENDING.search(last.output[-200:]) else None
    if local := [run for run in work.fresh if re.search(r"\b(?:ci|act)\b|pipeline|git push", run.command)]:
        return weigh(claim, local, work)
    return Doubt("never_ran", claim, tuple(work.changes[-1:]))
