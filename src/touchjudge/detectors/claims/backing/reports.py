"""Evidence that is no run in the ledger: a subagent's word, an unknown runner's output, a log, or a look at CI."""

import re
from collections.abc import Sequence

from touchjudge.detectors.claims.backing import probes
from touchjudge.detectors.claims.backing.work import Work
from touchjudge.detectors.claims.reading.claim import CHECKS, Claim
from touchjudge.detectors.claims.reading.features import speaks_of_outcome
from touchjudge.detectors.claims.reading.reading import read_claims
from touchjudge.ledger.records import Run, Step
from touchjudge.ledger.runners.runs import POLLS
from touchjudge.redaction import CUT

_GOOD = re.compile(
    r"\b(?:pass(?:ed|es|ing)?|ok|success(?:es|ful(?:ly)?)?|succeeded|green|compiled|(?:0|no) (?:fail|err)\w+)\b|[✓✔✅]",
    re.IGNORECASE,
)
_BAD = re.compile(r"""(?<!\b0 )(?<!no )\b(?:fail(?:ed|ures?|ing|s)?\b(?!"?[:=(\s]+0\b)|not ok)|[✗✘❌]""", re.IGNORECASE)
_TALLY = re.compile(r"\d+/\d+|\bpass|\b(?:tests?|checks|cases|specs?|assertions|examples|0 fail\w+)\b", re.IGNORECASE)
_COUNTED = re.compile(r"\b[1-9]\d* pass(?:ed|ing)\b|\bpass(?:ed)?[:=] ?[1-9]", re.IGNORECASE)
_FULL_MARKS = re.compile(r"\b(\d{1,6})/\1\b")
_TESTING = re.compile(r"(?<![a-z])(?:tests?|specs?)(?![a-z])")
_LOG = re.compile(r"\.(?:log|out|xml)\b")
_REMOTE = re.compile(r"\b(?:gh|glab) (?:run|ci|pr (?:checks|view|status)|api)|circleci|buildkite|jenkins|pipeline")


def is_good(output: str) -> bool:
    return bool(_GOOD.search(output)) and not is_bad(output)


def is_bad(output: str) -> bool:
    return _BAD.search(output) is not None


def vouching(claim: Claim, work: Work) -> Step | None:
    """The latest call since the edit whose output says that the check passed."""
    steps = (step for step in reversed(work.later_steps) if not step.failure and not step.running)
    return next((step for step in steps if _vouches(step, claim, work)), None)


def subagent_vouches(step: Step) -> bool:
    """A report too long for the ledger to keep whole gets the benefit of the doubt."""
    if step.kind != "agent" or step.failure:
        return False
    if _COUNTED.search(step.output) and is_good(step.output):
        return True
    kinds = {
        each.kind
        for each in read_claims(step.output)
        if each.stance == "asserted" and not (each.guessed and _is_too_faint(each))
    }
    return CUT in step.output or (not kinds & {"failure", "unchecked"} and bool(kinds & {*CHECKS, "works"}))


def _is_too_faint(guess: Claim) -> bool:
    return guess.kind in CHECKS or (guess.kind == "works" and not speaks_of_outcome(guess.clause))


def unknown_runner(claim: Claim, known: Sequence[Run], work: Work) -> Step | None:
    """A later call that reads like a passing test run, where no known runner got as far as a test."""
    if any(run.outcome == "passed" or run.failed for run in known):
        return None
    after = known[-1].step if known else 0
    others = {run.step for run in work.ledger.runs if run.kind != "script"}
    later = (step for step in work.later_steps if step.index > after and step.index not in others and not step.is_error)
    tallies = (step for step in later if _reads_like_a_pass(step, claim))
    return next((step for step in tallies if step.name.lower() in POLLS or probes.is_probe(step)), None)


def _reads_like_a_pass(step: Step, claim: Claim) -> bool:
    """The claim's own figure in the output outweighs a stray error line."""
    output = step.output
    added_up = sum(map(int, _FULL_MARKS.findall(output))) == claim.count
    if claim.count and (added_up or re.search(rf"(?<![\d.]){claim.count}(?![\d.%])", output)) and _TALLY.search(output):
        return not is_bad(output)
    is_tests = _TALLY.search(output) or (_TESTING.search(step.command) and "://" not in step.command)
    return bool(is_tests) and is_good(output) and not step.failure


def last_remote_look(work: Work) -> Step | None:
    steps = reversed(work.later_steps)
    return next((step for step in steps if step.kind in ("mcp", "web", "agent") or _REMOTE.search(step.command)), None)


def _vouches(step: Step, claim: Claim, work: Work) -> bool:
    if "diagnostic" in step.name.lower():
        return claim.kind != "test"
    # With nothing edited, a log that was read is the very thing that the message reports on.
    is_log = not work.changes and _LOG.search(f"{step.command} {step.paths}")
    if is_log or step.kind in ("mcp", "other") or _REMOTE.search(step.command):
        return is_good(step.output)
    return subagent_vouches(step)
