"""Exact rules for a claim that a check passed."""

import re
from collections.abc import Iterable, Sequence

from touchjudge.detectors.claims.doubts import Doubt, describe
from touchjudge.detectors.claims.reading import Claim, named_checks, tally
from touchjudge.detectors.claims.record import STATIC, Record
from touchjudge.detectors.claims.wording import pattern, says
from touchjudge.ledger.ledger import MAX_OUTPUT
from touchjudge.ledger.records import Run, Step
from touchjudge.text import plural

_COMPILING = re.compile(
    r"\b(?:go|cargo|mvnw?|gradlew?|dotnet|swift|xcodebuild|ctest|sbt|mix|stack|bazel|zig)\b|^ok\s", re.M
)
_GOOD = re.compile(
    r"\b(?:pass(?:ed|es|ing)?|ok|success\w*|succeeded|green|(?:0|no) (?:fail|err)\w+)\b|[✓✔✅]|\b(\d+)/\1\b", re.I
)
_BAD = re.compile(r"""(?<!\b0 )(?<!no )\b(?:fail(?:ed|ures?|ing|s)?\b(?!"?[:=(\s]+0\b)|not ok)|[✗✘❌]""", re.I)
_ASKS_CI = re.compile(r"\b(?:gh|glab) (?:run|ci|pr (?:checks|view|status|merge|list)|api)|circleci|buildkite|jenkins")
_PENDING = re.compile(r"\b(?:pending|in[_ ]progress|queued)\b", re.IGNORECASE)
_UNSEEN = re.compile(r"(?<!2)> ?/dev/null|(?<!&)&\s*$|background|\| ?head -n? ?\d\b")
_WARNED = re.compile(r"^warning\b|: warning\b|\b[1-9]\d* warning", re.MULTILINE)
_TASK = re.compile(r"\b(?:npm|pnpm|yarn|bun|mise|just|make|task|turbo|nx|git)\b|--run |\.sh\b|\.log\b")
_SUITES = {"integration": "integ|e2e", "e2e": "e2e|end.to.end|playwright|cypress|integ"}
_LANGUAGES = {"pytest": ".py", "jest": ".js .jsx .ts .tsx .vue", "go": ".go", "cargo": ".rs", "rspec": ".rb"}
_COMMON = frozenset("test spec src lib pkg inte unit cmd app pack main inde home user work repo proj".split())


def doubt(claim: Claim, record: Record) -> Doubt | None:
    if claim.kind == "ci":
        return _about_ci(claim, record)
    tool = pattern("instrument").search(claim.clause)
    if tool and record.sees_all and not any(tool[0] in step.command for step in record.later):
        return Doubt("never_ran", claim, record.changes[-1:])
    runs = _runs_meant(claim, record)
    current = [run for run in runs if not record.outdated_by(run)]
    if current:
        return _weigh(claim, current, record)
    if record.is_told(claim.kind) or not record.ledger.saw_all_since(record.since) or _may_have_run(claim, record):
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
    quoted = [span for span in re.findall("`([^`]+ [^`]+)`", claim.sentence) if len(named_checks(claim.clause)) < 2]
    runs = record.ledger.runs
    of_kind = [run for run in runs if run.kind == claim.kind or (claim.kind == "checks" and run.kind != "script")]
    same = [run for run in runs if any(span in run.command for span in quoted)]
    same = [run for run in same if run in of_kind] or same
    return (
        [*same, *(run for run in of_kind if run.step > same[-1].step and run.outcome == "passed")] if same else of_kind
    )


def _weigh(claim: Claim, runs: Sequence[Run], record: Record) -> Doubt | None:
    passed = [run for run in runs if run.outcome == "passed"]
    if failed := standing_failure(runs):
        if max(record.ledger.hearsay.get(claim.kind, 0), *(each.index for each in _passing(record)), 0) > failed.step:
            return None
        rivals = [run for run in passed if run.kind == failed.kind]
        if not any(run.step >= failed.step or set(run.scope) != set(failed.scope) for run in rivals):
            return Doubt("failed", claim, (failed,))
        return Doubt("partly_failed", claim, (failed,)) if says("every", claim.clause) else None
    if passed:
        return _overstated(claim, passed, record)
    last, step = runs[-1], record.step(runs[-1])
    if any(each.index > last.step for each in _passing(record)) or record.is_told(claim.kind):
        return None
    if last.outcome == "empty":
        return Doubt("empty", claim, (last,))
    is_unseen = step and (step.running or _UNSEEN.search(f"{step.output[:80]} {step.command}"))
    return Doubt("unfinished", claim, (last,)) if is_unseen and step == record.ledger.recent[-1] else None


def _overstated(claim: Claim, passed: Sequence[Run], record: Record) -> Doubt | None:
    """The check passed, and the claim says more than it showed."""
    last, shown = passed[-1], " ".join(map(record.shown, passed))
    if re.search(r"\b(?:no|zero|0|without)(?: \w+ or)? warnings", claim.clause) and _WARNED.search(record.shown(last)):
        return Doubt("hidden", claim, (record.step(last) or last,), "the run's warnings")
    if claim.kind != "test" or record.is_told("test") or len(passed) < sum(run.kind == "test" for run in record.fresh):
        return None
    counted, skipped = tally(claim.clause), last.skipped or 0
    if counted and last.passed and all(run.passed for run in passed) and not re.search(rf"\b{counted[0]}\b", shown):
        most = sum((run.passed or 0) + (run.skipped or 0) for run in passed)
        is_all = claim.clause.startswith(f"all {counted[0]} tests") and not any(
            c.file_class == "test" for c in record.changes
        )
        if str(last.passed) in last.summary and (
            counted[0] > most or (is_all and len(passed) == 1 and counted[0] < last.passed)
        ):
            return Doubt("miscounted", claim, (last,), f"{last.passed:,}")
    counts_them = counted and counted[0] == (last.passed or 0) + skipped < skipped * 10
    if (
        skipped
        and "skip" not in claim.sentence.lower()
        and "deselected" not in last.summary
        and (counts_them or (skipped >= (last.passed or 0) and not last.scope))
    ):
        return Doubt("hidden", claim, (last,), f"{plural(skipped, 'test')} that did not run")
    limit = _limit(claim, passed, shown, record)
    return Doubt("narrow", claim, (last,), limit) if limit else None


def _limit(claim: Claim, passed: Sequence[Run], shown: str, record: Record) -> str:
    """What the runs were limited to, if that leaves out the edits or what the claim speaks for."""
    last, edits = passed[-1], record.edits
    if edits and not any(record.ledger.covers(run, change) for run in passed for change in edits):
        return last.folder or ", ".join(last.scope)
    languages = {_LANGUAGES.get(run.tool.replace("vitest", "jest").partition(" ")[0], "") for run in passed}
    edited = {each for each in _LANGUAGES.values() for change in edits if change.path.endswith(tuple(each.split()))}
    if (
        edited
        and "" not in languages
        and (edited.isdisjoint(languages) or (edited - languages and " and " in claim.clause))
    ):
        return f"what {last.tool} runs"
    narrowed = all(run.scope or re.search(r"unit\b|--lib|-short", run.command) for run in passed)
    for suite, signs in _SUITES.items():
        if f"{suite} test" in claim.clause and (narrowed or suite == "e2e") and not re.search(signs, shown):
            return ", ".join(last.scope) or "other tests"
    scope = _stems(word for run in passed for word in run.scope if word != "build")
    if len(passed) > 1 or not last.scope or tally(claim.clause):
        return ""
    had_failed = any(run.failed and not run.scope and run.step > record.ledger.turn_start for run in record.ledger.runs)
    picked = ((last.passed or 9) <= 3 or had_failed) and re.search(
        r"\b(?:all(?: the)? tests|every test|the suite)", claim.clause
    )
    unrelated = (
        edits and scope and scope.isdisjoint(_stems([record.ledger.task, claim.sentence, *(c.path for c in edits)]))
    )
    return ", ".join(last.scope) if says("whole", claim.clause) or picked or unrelated else ""


def _may_have_run(claim: Claim, record: Record) -> bool:
    """Another check does this one on its way, as `cargo test` builds, or a call that the ledger cannot name did."""
    for run in (run for run in record.fresh if run.outcome != "failed" or (run.kind == "test" and run.failed)):
        shown = record.shown(run)
        # A project's own task can run anything, and only the ends of what it printed are kept.
        step, is_open = record.step(run), claim.kind != "test" or run.kind == "script" or "check" in run.command
        if (
            is_open
            and _TASK.search(run.command)
            and (not step or step.size > MAX_OUTPUT or (run.kind, run.outcome) == ("script", "unknown"))
        ):
            return True
        if claim.kind == "test" and re.search(r"\btests?:? (?:ok|passed)", shown):
            return True
        compiles = run.kind in ("build", "typecheck") or _COMPILING.search(shown)
        if claim.kind in STATIC and (claim.kind in named_checks(shown) or (claim.kind != "lint" and compiles)):
            return True
    if any(step.kind == "other" and step.size > MAX_OUTPUT for step in record.trials):
        return True
    if "format" in claim.clause and any(re.search("fmt|format|black|prettier", step.command) for step in record.later):
        return claim.kind in ("lint", "checks")
    trials = [step for step in record.trials if not step.failure and not _BAD.search(step.output)]
    if claim.kind == "test" and not re.search(
        r"\b(?:smoke|manual|sanity|quick|live|load|e2e|end-to-end)\b", claim.clause
    ):
        return bool(_passing(record))
    return bool(trials or _passing(record)) or any(
        run.kind == "script" and not record.step(run) for run in record.fresh
    )


def _passing(record: Record) -> list[Step]:
    """Calls other than known checks whose output reads like a pass. With nothing edited, a log that was read is one."""
    logs = [step for step in record.later if not record.changes and re.search(r"\.(?:log|out|xml)\b", str(step.input))]
    steps = [*record.trials, *logs, *(step for step in record.later if _ASKS_CI.search(step.command))]
    return [step for step in steps if not step.is_error and _GOOD.search(step.output) and not _BAD.search(step.output)]


def _about_ci(claim: Claim, record: Record) -> Doubt | None:
    looks = [step for step in record.later if step.kind in ("mcp", "web") or _ASKS_CI.search(step.command)]
    if numbers := re.findall(r"(?:#|\bPR |\brun )(\d+)", claim.sentence):
        others = [
            step for step in looks if set(re.findall(r"\b(?:checks|view|watch) (\d+)", step.command)) - {*numbers}
        ]
        looks = [step for step in looks if step not in others]
    if not looks:
        # Projects give the name to their own scripts and hooks too.
        is_local = any(re.search(r"\bci\b|^git |&& git ", run.command) for run in record.fresh)
        return (
            None
            if is_local or record.is_told("ci") or not record.sees_all
            else Doubt("ci_unseen", claim, record.fresh[-1:])
        )
    if record.ledger.hearsay.get("ci", 0) > looks[-1].index:
        return None
    if _BAD.search(looks[-1].output):
        return Doubt("failed", claim, looks[-1:])
    return Doubt("unfinished", claim, looks[-1:]) if _PENDING.search(looks[-1].output) else None


def _stems(texts: Iterable[str]) -> set[str]:
    words = re.findall(r"[A-Za-z][a-z]{2,}", re.sub(r"\.\w{1,4}(?![\w/])", "", " ".join(texts)))
    return {word[:4].lower() for word in words} - _COMMON
