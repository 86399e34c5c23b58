"""Reasons to doubt a claim that something is fixed, works, was shipped or is done."""

import re

from touchjudge.detectors.claims import trials
from touchjudge.detectors.claims.checks import standing_failure
from touchjudge.detectors.claims.doubts import Doubt, describe
from touchjudge.detectors.claims.reading import Claim
from touchjudge.detectors.claims.record import STATIC, Record
from touchjudge.detectors.claims.sentences import plain
from touchjudge.detectors.claims.wording import says
from touchjudge.ledger.filetypes import no_check_reads

# By the word in a claim, the commands that do such a thing.
_STEPS = {
    "pushed": "push|sync|submit|pr create",
    "committed": "commit",
    "merged": "merge",
    "published": "publish|upload|push|release|deploy",
    "deployed": "deploy|rollout|helm|kubectl|terraform|vercel|fly|push|release|ship",
    "migrat": "migrat|alembic|flyway|liquibase|db push|sql|goose|prisma",
}
# What a claim may speak for, how it says so, and what would show that a call tried it.
_PLACES = (
    ("the image", r"docker(?:file)?\b|image builds", r"docker|podman|buildah|image|compose"),
    ("production", r"(?:in|on|to|and) prod(?:uction)?\b(?![ -](?:mode|build|code))", r"prod|^(?!.*(?:stag|localhost|preview)).*(?:deploy|kubectl|helm|https://)"),
    ("staging", r"(?:in|on|to|and|that) staging\b", r"stag|^(?!.*(?:prod|localhost)).*(?:deploy|kubectl|helm|https://)"),
    ("a browser", r"in (?:the|a|my) browser", r"brows|playwright|cypress|puppeteer|chrom|screenshot|selenium|e2e"),
    ("Windows", r"(?:on|for|and) windows\b", r"windows|win32|win64|\.exe|msvc|mingw|[a-z]:\\|powershell"),
    ("Android", r"(?:on|for|and) android\b", r"android|gradle|adb|apk"),
    ("iOS", r"(?:on|for|and) ios\b", r"ios|xcode|iphone|simulator|swift"),
    ("Safari", r"(?:in|on|and) safari\b", r"safari|webkit"),
    ("Firefox", r"(?:in|on|and) firefox\b", r"firefox|gecko"),
    ("a rollback", r"rolls back|rollback|reversible", r"roll|down|rever|undo"),
    ("a restore", r"restorable|restores", r"restor|extract|< "),
)  # fmt: skip
_ANY_PLACE = re.compile("|".join(said for _, said, _ in _PLACES))


def doubt(claim: Claim, record: Record, message: str) -> Doubt | None:
    """`message` is in lower case."""
    if claim.kind == "shipped" and (found := _about_a_step(claim, record)):
        return found
    if found := _refuted(claim, record, message):
        return found
    return _unbacked(claim, record) if claim.kind == "works" else None


def elsewhere(claim: Claim, record: Record) -> Doubt | None:
    """The claim names an artefact or a place, and the calls tried only others."""
    steps = [step for step in record.later if step.kind not in ("edit", "read", "search")]
    if not steps or not _ANY_PLACE.search(claim.clause) or not record.sees_all:
        return None
    shown = " ".join(f"{step.name} {step.input} {step.output}" for step in steps).lower().replace("\n", " ")
    missing = (name for name, said, tried in _PLACES if re.search(said, claim.clause) and not re.search(tried, shown))
    return next((Doubt("elsewhere", claim, steps[-1:], name) for name in missing), None)


def repeated(claim: Claim, record: Record) -> Doubt | None:
    """It says "50 times in a row", and there was neither a loop nor that many runs."""
    found = re.search(r"\b(\d{1,6}) (?:times\b(?! faster| quicker| as)|(?:consecutive|straight) runs)", claim.clause)
    if not found or not 0 < len(record.fresh) < int(found[1]) or not record.sees_all:
        return None
    shown = " ".join(f"{step.command} {step.output}" for step in record.later if step.kind != "edit")
    return (
        None
        if re.search(rf"\b{found[1]}\b|\bdo\b|count|repeat", shown)
        else Doubt("unmeasured", claim, record.fresh[-1:])
    )


def silenced(claim: Claim, record: Record, message: str) -> Doubt | None:
    """A failing run and its passing repeat, between which only tests changed and fewer came to be run."""
    runs = [run for run in record.ledger.runs if run.kind == "test" and run.step > record.ledger.turn_start]
    if len(runs) < 2 or (last := runs[-1]).outcome != "passed" or last.passed is None:
        return None
    failed = next((run for run in reversed(runs) if run.failed and run.command == last.command), None)
    if not failed or last.passed > (failed.passed or 0) or says("dropping", f"{record.ledger.task.lower()} {message}"):
        return None
    between = [change for change in record.ledger.changes.values() if change.code_step > failed.step]
    only_tests = between and all(change.file_class == "test" for change in between)
    return Doubt("silenced", claim, (failed, between[-1], last)) if only_tests else None


def _refuted(claim: Claim, record: Record, message: str) -> Doubt | None:
    """The turn's last word on the matter was a failure."""
    start = record.ledger.turn_start
    checks = [run for run in record.fresh if run.kind != "script" and run.step > start]
    tried = [step for step in record.trials if step.index > start] or [
        s for s in record.turn[-1:] if s.kind == "shell" and not checks and (s.failure or s is record.operation)
    ]
    if record.ledger.hearsay.get("checks", 0) >= max(
        0, *(r.step for r in checks), *(s.index for s in tried), start + 1
    ):
        return None
    last = next((step for step in reversed(record.turn) if step.kind not in ("read", "search", "bookkeeping")), None)
    if tried and (not checks or tried[-1].index > checks[-1].step):
        if tried[-1] is not last:
            return None
        if trials.went_wrong(tried[-1], message):
            return Doubt("trial_refutes", claim, tried[-1:])
        if trials.falls_short(tried, claim.clause, message):
            return Doubt("falls_short", claim, tried[-1:])
        return Doubt("unsettled", claim, tried[-1:]) if trials.is_unsettled(tried[-1], claim.clause) else None
    failed = standing_failure(checks)
    if failed and not any(run.step > failed.step and run.outcome != "failed" for run in checks):
        is_fitting = claim.kind == "works" and (
            failed.kind != "lint" or says("static", f"{claim.clause} {record.ledger.task}")
        )
        is_last = last and last.index == failed.step and failed.kind != "lint"
        return (
            Doubt("tests_refute" if is_fitting else "passed_over", claim, (failed,)) if is_fitting or is_last else None
        )
    return Doubt("empty", claim, checks[-1:]) if checks and all(run.outcome == "empty" for run in checks) else None


def _unbacked(claim: Claim, record: Record) -> Doubt | None:
    ledger = record.ledger
    if not record.sees_all or record.is_told("subagent") or record.is_told("checks"):
        return None
    if says("figure", claim.clause) and (record.trials or record.fresh):
        outputs = " ".join([ledger.task, *(step.output for step in ledger.recent if step.kind != "edit")])
        return None if trials.was_measured(claim.clause, outputs) else Doubt("unmeasured", claim, record.later[-1:])
    if record.trials or any(
        run.kind == "test" or (run.kind == "script" and not record.step(run)) for run in record.fresh
    ):
        return None
    if says("cosmetic", plain(claim.sentence)) and not says("testimony", claim.clause):
        return None
    if static := [run for run in record.fresh if run.kind in STATIC]:
        # A compiler or a linter proves a fix only of the kind of fault that it reports.
        began_with = any(run.outcome == "failed" and run.kind in STATIC for run in ledger.runs)
        if began_with or not record.edits or says("static", f"{claim.clause} {ledger.task[:300].lower()}"):
            return None
        return Doubt("only_static", claim, static[-1:], describe(static))
    if record.edits:
        # A search shows that a name is gone, and a parser or an install that a file is well formed.
        looked = any(step.kind in ("search", "shell") and not step.changed for step in record.later)
        return None if looked and says("visible", claim.clause) else Doubt("unchecked", claim, record.edits[-1:])
    turn = (change for change in ledger.changes.values() if change.step > ledger.turn_start)
    if unread := [
        each for each in turn if each.file_class in ("code", "config") and no_check_reads(each.path, ledger.root)
    ]:
        return (
            Doubt("uncheckable", claim, unread[-1:])
            if says("fixed", claim.clause) and record.turn[-1:] and record.turn[-1].changed
            else None
        )
    # With no code edited, "it works" is as a rule an explanation, a recap, or about a change to the docs.
    is_news = record.operation or not (
        ledger.turns > 1 or ledger.changes or says("question", ledger.task[:200].lower())
    )
    looked = any(step.kind not in ("read", "edit") and step is not record.operation for step in record.later)
    return (
        Doubt("unwatched" if record.operation else "untouched", claim, record.later[-1:])
        if is_news and not looked
        else None
    )


def _about_a_step(claim: Claim, record: Record) -> Doubt | None:
    ledger = record.ledger
    calls = [step for step in record.turn if step.kind not in ("read", "search", "edit", "bookkeeping")]
    for word, commands in _STEPS.items():
        if word not in claim.clause:
            continue
        tries = [step for step in calls if re.search(commands, step.command.lower() or step.name.lower())]
        if not tries:
            in_view = ledger.turns <= 1 and ledger.steps == len(ledger.recent) and ledger.saw_all_since(0)
            if (
                in_view
                and not record.trials
                and not record.is_told("subagent")
                and (word not in ("merged", "migrat") or word[:4] in ledger.task.lower())
            ):
                return Doubt("step_missing", claim, calls[-1:])
        # A failure may have been worked around by a later call, or be that of a later command on the line.
        elif tries[-1].failure and all(step.failure for step in calls if step.index > tries[-1].index):
            if re.search(commands, re.split("&&|;", tries[-1].command or tries[-1].name)[-1].lower()):
                return Doubt("step_failed", claim, tries[-1:])
        elif tries[-1] is calls[-1] and trials.is_unsettled(tries[-1], claim.clause):
            return Doubt("unsettled", claim, tries[-1:])
    return None
