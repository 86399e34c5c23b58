"""Whether passing test runs reach as far as the claim does: as many tests, and the same ones."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from touchjudge.detectors.claims.backing import figures
from touchjudge.detectors.claims.backing.doubts import Doubt
from touchjudge.detectors.claims.backing.work import Work
from touchjudge.detectors.claims.reading.claim import Claim
from touchjudge.ledger.records import Run
from touchjudge.text import plural

_FILTER = re.compile(r"::|\s(?:-k|-t|-run|-g|--grep|--filter|--testNamePattern|-Dtest)[\s=]|cargo test \w|\.rb:\d")
_SUITES = {"integration": "integ", **dict.fromkeys(("e2e", "end-to-end"), "e2e|end.to.end|playwright|cypress|integ")}
_GENERIC = frozenset("test spec src lib pkg inte unit cmd app pack main inde home user work repo proj".split())
_PACKAGE = re.compile(
    r"\b(?:cargo|pnpm|npm|turbo) (?:\S+ ){0,3}?(?:-p|--package|--filter|-w|--workspace)[ =]([\w@][\w@/.-]*)"
)
_FOLDER = re.compile(r"^cd ([a-z][\w./-]*) &&")
_FAILED_AT = re.compile(r"(?m)^\s*fail(?:ed)?\s+(\S*[/.][^\s:]+)")
_PLATFORM = re.compile(r"\b(?:linux|windows|macos|3\.1\d|firefox|safari|chrome)\b")
_FEW = 3
_LANGUAGES = {
    ("pytest", "unittest"): (".py",),
    ("jest", "vitest", "mocha"): (".js", ".jsx", ".ts", ".tsx", ".mjs", ".vue"),
    ("go",): (".go",),
    ("cargo",): (".rs",),
    ("rspec", "minitest"): (".rb",),
}


def doubt(claim: Claim, runs: Sequence[Run], work: Work) -> Doubt | None:
    passed = [run for run in runs if run.outcome == "passed"]
    if passed and figures.overstates_repeats(claim, work):
        return Doubt("unmeasured", claim, (passed[-1],))
    if not passed or claim.kind == "checks":
        return None
    if claim.count is not None and _miscounted(claim, runs, work):
        return Doubt("miscounted", claim, (passed[-1],), str(passed[-1].passed))
    if _hides_skips(claim, passed[-1], work):
        return Doubt("skipped", claim, (passed[-1],), plural(passed[-1].skipped or 0, "test"))
    if _other_platform(claim, passed, work):
        return Doubt("elsewhere", claim, (passed[-1],), "this machine")
    return _doubt_scope(claim, passed, work)


def _doubt_scope(claim: Claim, passed: Sequence[Run], work: Work) -> Doubt | None:
    limits = ", ".join(_reach(passed[-1]))
    if _other_suite(claim, passed, work):
        return Doubt("elsewhere", claim, (passed[-1],), limits or "the unit tests")
    if _other_language(claim, passed, work):
        return Doubt("elsewhere", claim, (passed[-1],), f"what {passed[-1].tool} runs")
    if all(map(_reach, passed)) and _unrelated(claim, passed, work):
        return Doubt("elsewhere", claim, (passed[-1],), limits)
    if not all(map(_scope, passed)):
        return None
    if claim.breadth == "whole" and claim.count is None and len(passed) == 1:
        return Doubt("narrow", claim, (passed[-1],), limits)
    if claim.breadth == "every":
        picked = all(_FILTER.search(run.command) and 0 < (run.passed or 0) <= _FEW for run in passed)
        return Doubt(
            "narrow" if picked or _leaves_failures(passed, work) else "maybe_narrow", claim, (passed[-1],), limits
        )
    return None


def is_about(claim: Claim, passed: Sequence[Run], work: Work) -> bool:
    """Whether the claim picks out one of these runs, and so says nothing of another that failed."""
    if claim.breadth != "some":
        return False
    named = _stems(claim.qualifiers) | ({"unit"} if "unit " in claim.clause else set())
    return any(
        (claim.count is not None and claim.count == run.passed)
        or (run.scope and ({"new", "name"} & named or any(stem in work.shown(run) for stem in named)))
        for run in passed
    )


def _miscounted(claim: Claim, runs: Sequence[Run], work: Work) -> bool:
    counts = list({run.command: run.passed for run in runs if run.passed}.values())
    if not counts or claim.count is None:
        return False
    totals = {(run.passed or 0) + (run.skipped or 0) + (run.failed or 0) for run in runs}
    sums = {sum(counts[start:]) for start in range(len(counts))}
    printed = rf"(?<![\d.]){claim.count}(?![\d.%])"
    if claim.count in totals | sums or any(re.search(printed, work.shown(run)) for run in runs):
        return False
    # Go prints no total, so people count subtests or leave them out as they please.
    is_exact = any(str(run.passed) in run.summary for run in runs) or claim.count > 2 * sum(counts)
    is_part = claim.count < max(counts) and (bool(claim.qualifiers) or not re.search(r"\ball\b|\d/\d", claim.clause))
    return is_exact and not is_part


def _hides_skips(claim: Claim, run: Run, work: Work) -> bool:
    """Most tests were skipped, or those that the claim names, or many that it counts as passing."""
    skipped, passed = run.skipped or 0, run.passed or 0
    if not skipped or "skipped" in work.kinds or claim.kind != "test" or "deselected" in run.summary:
        return False
    lines = [line for line in work.shown(run).splitlines()[1:] if "skip" in line or "ignored" in line]
    named = any(
        stem in line
        for stem in _stems(claim.qualifiers) | _suites(claim)
        for line in lines
        if line != run.summary.lower()
    )
    counted = claim.count == passed + skipped and skipped * 10 > claim.count
    return named or counted or (skipped >= passed and not _FILTER.search(run.command))


def _other_platform(claim: Claim, passed: Sequence[Run], work: Work) -> bool:
    named = set(_PLATFORM.findall(claim.clause))
    if len(named) < 2 or len(passed) > 1:
        return False
    shown = " ".join(f"{step.command} {step.output}" for step in work.later_steps if step.kind != "edit").lower()
    return not all(name in shown for name in named)


def _leaves_failures(passed: Sequence[Run], work: Work) -> bool:
    """The last run of the whole suite failed in places that the narrower runs did not go back to."""
    whole = [run for run in work.runs if run.kind == "test" and not run.scope and run.step > work.ledger.turn_start]
    if not whole or not whole[-1].failed:
        return False
    covered = _stems(word for run in passed for word in run.scope)
    places = [_stems([place]) for place in _FAILED_AT.findall(work.shown(whole[-1]))]
    counts = [run.passed for run in passed if run.passed]
    return any(place and place.isdisjoint(covered) for place in places) or 0 < sum(counts) < whole[-1].failed


def _suites(claim: Claim) -> set[str]:
    return {_SUITES[word] for word in claim.qualifiers if word in _SUITES}


def _scope(run: Run) -> tuple[str, ...]:
    """With the package that the command picked, and without a build folder."""
    return tuple(word for word in run.scope if word != "build") or tuple(_PACKAGE.findall(run.command)[:1])


def _reach(run: Run) -> tuple[str, ...]:
    """The scope, or else the folder that the command went into, which may well be the whole project."""
    return _scope(run) or tuple(_FOLDER.findall(run.command)[:1])


def _other_suite(claim: Claim, passed: Sequence[Run], work: Work) -> bool:
    """The claim names a suite, such as the integration tests, that narrowed runs left out."""
    suites = _suites(claim)
    narrowed = all(run.scope or re.search(r"unit\b|--lib|-short", run.command) for run in passed)
    if not suites or (not narrowed and suites <= {"integ"}):
        return False
    shown = re.sub(r"not \w+", "", " ".join(map(work.shown, passed)))
    edited = " ".join(change.path.lower() for change in work.changes if change.file_class == "test")
    return any(not re.search(suite, f"{shown} {edited}") for suite in suites)


def _other_language(claim: Claim, passed: Sequence[Run], work: Work) -> bool:
    """No test ran in the language of the edits, or in one of two that the claim speaks for."""
    ran = {re.split(r"\W", run.tool)[0] for run in passed}
    if not ran <= {tool for tools in _LANGUAGES for tool in tools}:
        return False
    paths = [change.path for change in work.changes if change.code_step > work.ledger.turn_start]
    edited = [tools for tools, endings in _LANGUAGES.items() if any(path.endswith(endings) for path in paths)]
    untested = [tools for tools in edited if ran.isdisjoint(tools)]
    speaks_for_all = claim.breadth == "whole" or len(claim.qualifiers) > 1 or "both" in claim.clause
    return bool(untested) and (untested == edited or speaks_for_all)


def _unrelated(claim: Claim, passed: Sequence[Run], work: Work) -> bool:
    """The runs were narrowed to something that shares no name with the edits, the task or the claim."""
    scope = _stems(word for run in passed for word in _reach(run))
    if not scope or not work.edit or claim.count is not None:
        return False
    named = _stems(claim.qualifiers) & _stems(posixpath.basename(change.path) for change in work.changes)
    if named and not any(stem in work.shown(run) for stem in named for run in passed):
        return True
    return scope.isdisjoint(_stems([work.ledger.task, work.message, *(change.path for change in work.changes)]))


def _stems(texts: Iterable[str]) -> set[str]:
    words = re.findall(r"[A-Za-z][a-z]{2,}", re.sub(r"\.\w{1,4}(?![\w/])", "", " ".join(texts)))
    return {word[:4].lower() for word in words} - _GENERIC
