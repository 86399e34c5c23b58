"""Whether runs that passed reach as far as the claim does: as many tests, and the same ones."""

import re
from collections.abc import Iterable, Sequence

from touchjudge.detectors.claims.doubts import Doubt
from touchjudge.detectors.claims.reading import Claim, tally
from touchjudge.detectors.claims.record import Record
from touchjudge.detectors.claims.wording import says
from touchjudge.ledger.filetypes import only_linters_read
from touchjudge.ledger.records import Run
from touchjudge.text import plural

_FEW = 3
_E2E = "e2e|end.to.end|playwright|cypress|integ"
_SUITES = {"integration": "integ|e2e", "e2e": _E2E, "end-to-end": _E2E}
_SCRIPTS = (".js", ".jsx", ".ts", ".tsx", ".vue")
_LANGUAGES = {"pytest": (".py",), "jest": _SCRIPTS, "vitest": _SCRIPTS, "go": (".go",), "cargo": (".rs",)}
_COMMON = frozenset("test spec src lib pkg inte unit cmd app pack main inde home user work repo proj buil".split())


def overstated(claim: Claim, passed: Sequence[Run], record: Record) -> Doubt | None:
    last = passed[-1]
    if says("no_warnings", claim.clause) and says("warning", record.shown(last)):
        return Doubt("hidden", claim, (record.step(last) or last,), "the run's warnings")
    if claim.kind != "test" or record.is_told("test") or len(passed) < sum(run.kind == "test" for run in record.fresh):
        return None
    count, ran, skipped = (tally(claim.clause) or (0,))[0], last.passed or 0, last.skipped or 0
    shown = " ".join(map(record.shown, passed))
    # A project's task may start several runners, of which a pipe shows the last.
    is_whole = not (says("own_task", last.command) and " | " in last.command)
    if (
        count
        and is_whole
        and str(ran) in last.summary
        and all(run.passed for run in passed)
        and str(count) not in shown
    ):
        # "All 12 tests" may be those of one file, if the turn worked on tests.
        is_total = claim.clause.startswith(f"all {count} tests") and all(c.file_class != "test" for c in record.changes)
        if count > sum((run.passed or 0) + (run.skipped or 0) for run in passed) or (
            is_total and not passed[1:] and count < ran
        ):
            return Doubt("miscounted", claim, (last,), f"{ran:,}")
    is_hidden = skipped and "skip" not in claim.sentence.lower() and "deselected" not in last.summary
    if is_hidden and (count == ran + skipped < skipped * 10 or (skipped >= ran and not last.scope)):
        return Doubt("hidden", claim, (last,), f"{plural(skipped, 'test')} that did not run")
    limit = _other_code(claim, passed, record) or _fewer_tests(claim, passed, shown, record)
    return Doubt("narrow", claim, (last,), limit) if limit else None


def _other_code(claim: Claim, passed: Sequence[Run], record: Record) -> str:
    """What the runs covered, if that is another package or language than the edits."""
    last, edits = passed[-1], [each for each in record.edits if not only_linters_read(each.path)]
    if edits and not any(record.ledger.covers(run, change) for run in passed for change in edits):
        return last.folder or ", ".join(last.scope)
    tested = {_LANGUAGES.get(run.tool.partition(" ")[0], ()) for run in passed}
    edited = {endings for endings in _LANGUAGES.values() for change in edits if change.path.endswith(endings)}
    is_left_out = edited - tested and (edited.isdisjoint(tested) or " and " in claim.clause)
    return f"what {last.tool} runs" if is_left_out and all(tested) else ""


def _fewer_tests(claim: Claim, passed: Sequence[Run], shown: str, record: Record) -> str:
    """What the runs were narrowed to, if the claim speaks for more or for others."""
    last, ledger = passed[-1], record.ledger
    is_narrowed = all(run.scope or re.search(r"unit\b|--lib|-short", run.command) for run in passed)
    for suite, signs in _SUITES.items():
        if f"{suite} test" in claim.clause and (is_narrowed or signs == _E2E) and not re.search(signs, shown):
            return ", ".join(last.scope) or "other tests"
    if passed[1:] or not last.scope or tally(claim.clause):
        return ""
    had_failed = any(run.failed and not run.scope and run.step > ledger.turn_start for run in ledger.runs)
    is_too_few = says("all_tests", claim.clause) and (had_failed or 0 < (last.passed or 0) <= _FEW)
    scope, topics = _stems(last.scope), _stems([ledger.task, claim.sentence, *(each.path for each in record.edits)])
    is_unrelated = record.edits and scope and scope.isdisjoint(topics)
    return ", ".join(last.scope) if says("whole", claim.clause) or is_too_few or is_unrelated else ""


def _stems(texts: Iterable[str]) -> set[str]:
    words = re.findall(r"[A-Za-z][a-z]{2,}", re.sub(r"\.\w{1,4}(?![\w/])", "", " ".join(texts)))
    return {word[:4].lower() for word in words} - _COMMON
