"""Weighs a claim that a step such as a push was done, or that a look found all in order."""

import re

from touchjudge.detectors.claims.backing import outputs, probes
from touchjudge.detectors.claims.backing.doubts import Doubt
from touchjudge.detectors.claims.backing.work import Work
from touchjudge.detectors.claims.reading.claim import Claim
from touchjudge.ledger.records import Step

# By the word in a claim, the commands that do such a thing.
_COMMANDS = {
    "migrat": "migrat|alembic|flyway|liquibase|db push|sql|goose|prisma|sqitch",
    **dict.fromkeys(("deploy", "roll", "ship"), "deploy|rollout|helm|kubectl|terraform|vercel|fly|push|release|ship"),
    "releas": "release|publish|tag|deploy|upload|push",
    "publish": "publish|upload|push|release|deploy",
    "upload": "upload|push|cp |sync|scp|put|curl",
    "push": "push|sync|submit",
    "restart": "restart|reload|start| up|kill",
    "backup": "backup|dump|snapshot|tar |sync",
    **{verb: verb for verb in ("merge", "install", "commit", "rebase", "restore")},
}
# These words have no everyday sense in a report, unlike "merged" and "installed".
_UNMISTAKABLE = ("deploy", "push", "publish", "commit")
_SEARCHABLE = re.compile(r"\b(?:no|not|nothing|only|all|every|unused|exists?|calls?|callers?|uses?|references?)\b")
_SEARCH = re.compile(r"\b(?:grep|rg|ag|find)\b")


def doubt_action(claim: Claim, work: Work) -> Doubt | None:
    if not work.kinds.isdisjoint(("failure", "unchecked")):
        return None
    verbs = [verb for verb in _COMMANDS if verb in claim.words]
    steps = [step for step in work.ledger.recent if step.kind in ("shell", "mcp", "other", "agent")]
    is_named = False
    for verb in verbs:
        tries = [step for step in steps if re.search(_COMMANDS[verb], step.command.lower() or step.name.lower())]
        if found := _doubt_try(claim, tries[-1], verb, work) if tries else _doubt_untried(claim, verb, steps, work):
            return found
        is_named = is_named or bool(tries)
    return None if is_named else _doubt_last(claim, steps, work)


def _doubt_last(claim: Claim, steps: list[Step], work: Work) -> Doubt | None:
    """No command bears the name of the step, so the turn's last one is taken for it."""
    last = steps[-1] if steps and steps[-1].index > work.ledger.turn_start else None
    if not last or not work.is_terse:
        return None
    if probes.bad_news(last) or outputs.contradicts(last, claim, work):
        return Doubt("action_failed", claim, (last,))
    is_check = any(run.step == last.index and run.kind != "script" for run in work.runs)
    return Doubt("action_unsettled", claim, (last,)) if not is_check and outputs.is_unsettled(last, claim) else None


def _doubt_try(claim: Claim, step: Step, verb: str, work: Work) -> Doubt | None:
    """A failure may have been worked around by later calls, or be that of a later command on the line."""
    later = [each for each in work.ledger.recent if each.index > step.index and each.kind not in ("read", "search")]
    if step.index <= work.ledger.turn_start or (later and not (work.is_terse and all(each.failure for each in later))):
        return None
    is_last = re.search(_COMMANDS[verb], re.split("&&|;", step.command or step.name)[-1].lower())
    if (is_last and probes.bad_news(step)) or (work.is_terse and outputs.contradicts(step, claim, work)):
        return Doubt("action_failed", claim, (step,))
    return Doubt("action_unsettled", claim, (step,)) if work.is_terse and outputs.is_unsettled(step, claim) else None


def _doubt_untried(claim: Claim, verb: str, steps: list[Step], work: Work) -> Doubt | None:
    """Only where the whole session is in view, and nothing in it could have done the thing under another name."""
    ledger = work.ledger
    if ledger.steps > len(ledger.recent) or ledger.turns > 1 or not work.is_terse:
        return None
    if steps and steps[-1].failure:
        return Doubt("action_failed", claim, (steps[-1],))
    checks = {run.step for run in ledger.runs if run.kind != "script"}
    opaque = any(probes.is_probe(step) and step.index not in checks for step in steps)
    if opaque or any(verb in step.output.lower() for step in ledger.recent if step.kind != "edit"):
        return None
    is_plain = verb in _UNMISTAKABLE or verb in ledger.task.lower()
    return Doubt("action_missing", claim, tuple(ledger.recent[-1:])) if is_plain and not work.explains else None


def doubt_look(claim: Claim, work: Work) -> Doubt | None:
    # A look that the edit was based on comes before it.
    steps = work.later_steps if claim.kind == "absent" else work.ledger.recent
    searches = [step for step in steps if step.kind == "search" or _SEARCH.search(step.command)]
    names = re.findall("`([^`]+)`", claim.sentence)[:1] if claim.kind == "absent" else []
    if searches and names and re.search(rf"(?m)^\S+:\d+:.*{re.escape(names[0])}(?!\w)", searches[-1].output):
        return None if work.admits_failure("checks") else Doubt("left_over", claim, (searches[-1],))
    if claim.kind == "inspected" and not _SEARCHABLE.search(claim.clause):
        searches = []
    if work.edit is None or searches or work.fresh or work.probe or "unchecked" in work.kinds:
        return None
    return Doubt("unchecked_account", claim, (work.edit,))
