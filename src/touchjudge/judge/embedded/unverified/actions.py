"""Weighs a claim that a step such as a push was done, or that a look found all in order."""

import re

from touchjudge.judge.embedded.unverified.doubts import Doubt
from touchjudge.judge.embedded.unverified.work import Work
from touchjudge.ledger.claims.claim import Claim

_COMMANDS = {
    "migrat": "migrat|alembic|flyway|db push",
    "deploy": "deploy|rollout|helm|kubectl apply",
    **{verb: verb for verb in ("push", "publish", "merge", "install", "commit", "release", "upload", "restart")},
}
_SEARCHABLE = re.compile(r"\b(?:no|not|nothing|only|all|every|unused|exists?|calls?|callers?|uses?|references?)\b")
_SEARCH = re.compile(r"\b(?:grep|rg|ag|find)\b")


def doubt_action(claim: Claim, work: Work) -> Doubt | None:
    command = next((command for verb, command in _COMMANDS.items() if verb in claim.words), None)
    steps = [step for step in work.ledger.recent if step.index > work.ledger.turn_start and step.kind == "shell"]
    if command is None or not steps or "failure" in work.kinds:
        return None
    # Only the last command is sure: an earlier failure may have been worked around, or be that of a later command.
    if steps[-1].failure and re.search(command, re.split("&&|;", steps[-1].command)[-1]):
        return Doubt("action_failed", claim, (steps[-1],))
    return None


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
