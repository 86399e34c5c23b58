"""Weighs a claim that a step such as a push was done, or that nothing of something is left."""

import re

from touchjudge.judge.embedded.unverified.doubts import Doubt
from touchjudge.judge.embedded.unverified.work import Work
from touchjudge.ledger.claims.claim import Claim

_VERB = re.compile(r"push|deploy|publish|merge|install|commit|migrat|release|upload|restart")
_SEARCH = re.compile(r"\b(?:grep|rg|ag|find)\b")


def doubt_action(claim: Claim, work: Work) -> Doubt | None:
    verb = _VERB.search(claim.words)
    if verb is None or "failure" in work.kinds:
        return None
    steps = [step for step in work.ledger.recent if step.index > work.ledger.turn_start and step.kind == "shell"]
    # In a list of commands, the failure may be that of a later one.
    tries = [step for step in steps if verb[0] in step.command]
    if tries and tries[-1].failure and tries[-1] is steps[-1] and verb[0] in re.split("&&|;", tries[-1].command)[-1]:
        return Doubt("action_failed", claim, (tries[-1],))
    return None


def doubt_absence(claim: Claim, work: Work) -> Doubt | None:
    searched = any(step.kind == "search" or _SEARCH.search(step.command) for step in work.later_steps)
    if work.edit is None or searched or work.fresh:
        return None
    return Doubt("unchecked_account", claim, (work.edit,), work.edit.path)
