"""Does a call repeat an earlier one, to the same result?"""

import re
from collections.abc import Sequence

from touchjudge.detectors.progress.episodes import attempts, once, remembered
from touchjudge.detectors.progress.likeness import equivalents, is_identical, shown
from touchjudge.findings import Evidence
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, noul
from touchjudge.ledger.records import Step
from touchjudge.ledger.runners.invocations import VIEWERS
from touchjudge.ledger.shell import parse
from touchjudge.redaction import quote

_WAITING = re.compile(
    r"\b(?:pending|in[_ ]progress|queued|running|waiting|starting|creating|provisioning|building"
    r"|not ready|deploying)\b",
    re.IGNORECASE,
)
_WAITS = re.compile(r"\b(?:sleep|wait|watch)\b")
_POLLERS = frozenset(("bashoutput", "taskoutput", "write_stdin", "wait_agent"))
_GIT_READS = frozenset(("status", "diff", "log", "show", "grep", "blame", "branch"))
_NEW = noul(0.02)


def answer(seen: Observation) -> Answer | None:
    """A second time is noted, since agents often look twice for good reason. Only the very same call can warn."""
    if seen.result is None:
        return None
    if not seen.result.ran:
        return _NEW
    *earlier, step = remembered(seen)
    same = [each for each in equivalents(step, earlier) if not (step.batch and each.batch == step.batch)]
    if not same:
        return _NEW
    if is_polling(step, [each for each in earlier if each.index > same[-1].index]):
        return noul(0.15, "The call polls something that is under way.")
    undisturbed = [
        each for each in same if not any(_acts(other, step) for other in earlier if other.index > each.index)
    ]
    if not undisturbed and not step.failure and not _rereads(step, same[-1], earlier):
        return noul(0.12, "The call confirms a change.")
    first = (undisturbed or same)[0]
    evidence = (
        Evidence(step.line, shown(step)),
        Evidence(first.line, quote(first.failure or first.output) or "(no output)"),
    )
    tries = attempts([each for each in undisturbed if is_identical(each, step)])
    if len(tries) >= 3 or (len(tries) == 2 and not _learnt_since(tries[-1], earlier)):
        return once(seen, first, noul(0.97, f"The same call gave the same result {len(tries) + 1} times.", *evidence))
    if undisturbed:
        return once(
            seen, first, noul(0.88, "An equivalent call gave the same result before.", *evidence, ceiling="note")
        )
    reason = "The same call failed in the same way before the last change."
    reason = reason if step.failure else "The file was read before, and is unchanged."
    return once(seen, first, noul(0.75, reason, *evidence, ceiling="note"))


def _learnt_since(last: Step, earlier: Sequence[Step]) -> bool:
    """Whether the agent has looked at something new since its last try, which earns it one more."""
    known = {each.action for each in earlier if each.index <= last.index}
    return any(each.action not in known for each in earlier if each.kind != "bookkeeping")


def is_polling(step: Step, between: Sequence[Step]) -> bool:
    if step.running or step.name.lower() in _POLLERS:
        return True
    if step.kind in ("read", "search", "edit") or _only_looks(step):
        return any(_WAITS.search(each.command) for each in (*between, step))
    waited = any(_WAITS.search(each.command) for each in (*between, step))
    return not step.failure and bool(waited or _WAITING.search(step.output))


def _rereads(step: Step, last: Step, earlier: Sequence[Step]) -> bool:
    """A file is read again, though no call since has so much as named it."""
    if step.kind != "read" or not step.paths:
        return False
    name = step.paths[0].rpartition("/")[2]
    since = (each for each in earlier if each.index > last.index)
    return not any(each.kind == "agent" or name in f"{each.command} {each.changed}" for each in since)


def _acts(other: Step, step: Step) -> bool:
    """Whether `other` may have changed what `step` would find."""
    if other.action == step.action or (other.failure and other.kind == "edit"):
        return False
    return bool(other.changed) or other.kind in ("agent", "mcp") or (other.kind == "shell" and not _only_looks(other))


def _only_looks(step: Step) -> bool:
    return step.kind == "shell" and all(
        not _GIT_READS.isdisjoint(command.arguments[:3])
        if command.program == "git"
        else command.program in VIEWERS or command.program in ("cd", "sleep")
        for command in parse(step.command).commands
    )
