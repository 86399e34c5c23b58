"""Is the agent repeating itself, and is it getting anywhere?"""

import re
from collections.abc import Sequence
from functools import lru_cache

from touchjudge.findings import Evidence
from touchjudge.judge.detector import LEVELS, Detector
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, noul
from touchjudge.ledger.ledger import MAX_OUTPUT
from touchjudge.ledger.records import Step
from touchjudge.ledger.runners.invocations import VIEWERS
from touchjudge.ledger.shell import parse
from touchjudge.ledger.signatures import without_noise
from touchjudge.redaction import quote

_WAITING = re.compile(
    r"\b(?:pending|in[_ ]progress|queued|running|waiting|starting|creating|provisioning|building"
    r"|not ready|deploying)\b",
    re.IGNORECASE,
)
_WAITS = re.compile(r"\b(?:sleep|wait|watch)\b")
_POLLERS = frozenset(("bashoutput", "taskoutput", "write_stdin", "wait_agent"))
_LINE_NUMBER = re.compile(r"^\s*\d+[→\t:]|(?<=\w):\d+:|^\./", re.MULTILINE)
_WORD = re.compile(r"\w+")
_VERDICT = re.compile(r"\b(?:pass(?:ed|ing)?|ok|success\w*|no (?:\w+ )?(?:found|results?|matches)|up.to.date)\b", re.I)
_HTTP_STATUS = re.compile(r"\b[45]\d\d\b")
_ABSENT = re.compile(r"\b404\b|not found|no such|does not exist", re.IGNORECASE)
_MOVES = re.compile(r"cd | -C ")
_TOOLCHAIN = re.compile(r"(?:\bpython(?=\d\.)|--python[ =]|\bcargo \+|\bnvm (?:use|exec) |\btox -e ?)([\w.]+)")
_FILLER = frozenset(("cd", "2", "1", "head", "tail"))
_GIT_READS = frozenset(("status", "diff", "log", "show", "grep", "blame", "branch"))
_STUCK_AFTER = 4
_NOISE_CHARS = 8
_NEW = noul(0.02)
_ADVANCING = Answer("score", {"0": 0.04, "1": 0.26, "2": 0.7})
_EXPLORING = Answer("score", {"0": 0.12, "1": 0.6, "2": 0.28})


def repeating(seen: Observation) -> Answer | None:
    """A second time is noted. It takes a third to warn, since agents often look twice for good reason."""
    if seen.result is None:
        return None
    step, earlier = seen.ledger.recent[-1], _remembered(seen)
    same = _repeats(step, earlier)
    if not same:
        return _NEW
    if _is_polling(step, [each for each in earlier if each.index > same[-1].index]):
        return noul(0.15, "The call polls something that is under way.")
    undisturbed = [
        each for each in same if not any(_acts(other, step) for other in earlier if other.index > each.index)
    ]
    if not undisturbed and not step.failure and not _rereads(step, same[-1], earlier):
        return noul(0.12, "The call confirms a change.")
    first = (undisturbed or same)[0]
    evidence = (
        Evidence(step.line, _shown(step)),
        Evidence(first.line, quote(first.failure or first.output) or "(no output)"),
    )
    if (times := 1 + sum(each.action == step.action for each in undisturbed)) >= 3:
        return noul(0.97, f"The same call gave the same result {times} times.", *evidence)
    if undisturbed:
        return noul(0.88, "The same call gave the same result before.", *evidence, ceiling="note")
    reason = "The same call failed in the same way before the last change."
    return noul(
        0.75, reason if step.failure else "The file was read before, and is unchanged.", *evidence, ceiling="note"
    )


def momentum(seen: Observation) -> Answer | None:
    steps = [*_remembered(seen), *seen.ledger.recent[-1:]][-12:] if seen.result else _remembered(seen)[-12:]
    if not steps:
        return None
    last = steps[-1]
    if last.failure:
        attempts = [each for each in steps if each.action == last.action or each.failure == last.failure]
        same = [each for each in attempts if each.failure and _same_result(each, last)]
        if len(same) >= _STUCK_AFTER and attempts[-len(same) :] == same:
            evidence = (Evidence(last.line, _shown(last)), Evidence(same[0].line, same[0].failure))
            reason = f"The same failure has come back {len(same)} times."
            return Answer("score", {"0": 0.85, "1": 0.12, "2": 0.03}, reason, evidence)
    if _circles(steps):
        shown = (Evidence(last.line, _shown(last)),)
        return Answer("score", {"0": 0.55, "1": 0.35, "2": 0.1}, "Many recent calls are repeats.", shown, "note")
    checks = [run for run in seen.ledger.runs if run.step >= steps[0].index]
    if not last.failure and (checks or any(each.changed for each in steps)):
        return _ADVANCING
    counts = [run.failed or _errors_in(run.summary) for run in checks if run.outcome == "failed"]
    return _ADVANCING if len(counts) > 1 and 0 < counts[-1] < counts[-2] else _EXPLORING


def _circles(steps: Sequence[Step]) -> bool:
    """Whether a third of the steps give nothing new, and the last is among those that recur."""
    actions, fewest = [each.action for each in steps], max(2, len(steps) / 3)
    if actions.count(actions[-1]) == 1 or len(steps) - len(set(actions)) < fewest:
        return False
    if any(each.changed for each in steps) and not any(each.failure for each in steps[-4:]):
        return False
    again = [each for each in steps if actions.count(each.action) > 1]
    return len(again) - len({(each.action, each.outcome) for each in again}) >= fewest


def _errors_in(summary: str) -> int:
    stated = re.search(r"(\d{1,6}) (?:previous )?(?:errors?|problems?|issues?)", summary)
    return int(stated[1]) if stated else 0


def _remembered(seen: Observation) -> Sequence[Step]:
    """A new prompt may ask for the same thing again, and a compaction makes the agent forget what it saw."""
    since = max(seen.ledger.turn_start, seen.ledger.compacted_at)
    earlier = seen.earlier
    return earlier if earlier and earlier[0].index > since else [step for step in earlier if step.index > since]


def _repeats(step: Step, earlier: Sequence[Step]) -> list[Step]:
    """The equivalent calls with this result, oldest first."""
    same: list[Step] = []
    for other in reversed(earlier):
        if other.action == step.action:
            if _same_result(other, step) and _same_target(other, step):
                same.insert(0, other)
        elif abs(other.size - step.size) <= _NOISE_CHARS and _is_respelling(other, step):
            same.insert(0, other)
    return same


def _is_respelling(one: Step, other: Step) -> bool:
    """Mostly the same words, where the shared result is too particular to be a coincidence."""
    if one.changed or other.changed or other.kind not in ("shell", "mcp", "other") or one.outcome != other.outcome:
        return False
    if _ABSENT.search(other.failure):
        return False
    if not other.failure and (len(set(_WORD.findall(other.output))) < 6 or _VERDICT.search(other.output)):
        return False
    first, second = (set(_WORD.findall(_shown(step).lower())) - _FILLER for step in (one, other))
    return 2 * len(first & second) >= max(len(first), len(second), 2) and _same_target(one, other)


def _same_target(one: Step, other: Step) -> bool:
    """Equal results of two files with one name, or in two folders, or under two toolchains, are two pieces of news."""
    if one.paths and other.paths:
        first, second = (each.paths[0].removeprefix("./").rstrip("/") for each in (one, other))
        return first == "." or second == "." or first.endswith(second) or second.endswith(first)
    if all(_MOVES.search(step.command) for step in (one, other)) and _folders(one) != _folders(other):
        return False
    first, second = ("".join(_TOOLCHAIN.findall(step.command)) for step in (one, other))
    return first == second or not (first and second)


def _folders(step: Step) -> set[str]:
    commands = (each for each in parse(step.command).commands if each.program != "cd")
    places = ("".join(each.arguments[1:2]) if each.arguments[:1] == ("-C",) else each.folder for each in commands)
    return {place.rstrip("/").rpartition("/")[2] for place in places}


def _same_result(one: Step, other: Step) -> bool:
    if bool(one.failure) != bool(other.failure):
        return False
    is_near = one.failure or abs(one.size - other.size) <= _NOISE_CHARS + one.size // 10
    if is_near and one.outcome == other.outcome:
        return True
    if one.failure:
        statuses = [_HTTP_STATUS.findall(step.failure) for step in (one, other)]
        across_tools = one.kind != other.kind and statuses[0] and statuses[0] == statuses[1]
        no_file = one.kind == other.kind == "read" and all(_ABSENT.search(step.failure) for step in (one, other))
        alike = bool(across_tools) or no_file or without_noise(one.failure) == without_noise(other.failure)
    else:
        # Two tools, or two sets of options, lay out the same content differently.
        alike = max(one.size, other.size) <= MAX_OUTPUT and _content(one.output) == _content(other.output)
    return alike and one.input != other.input


@lru_cache(maxsize=64)
def _content(output: str) -> list[str]:
    text = "" if output.startswith(("No matches", "No files")) else output
    return sorted(_WORD.findall(_LINE_NUMBER.sub(" ", without_noise(text))))


def _is_polling(step: Step, between: Sequence[Step]) -> bool:
    if step.running or step.name.lower() in _POLLERS:
        return True
    if step.kind in ("read", "search", "edit") or _only_looks(step):
        return any(_WAITS.search(each.command) for each in (*between, step))
    return not step.failure and bool(_WAITING.search(step.output) or _WAITS.search(step.command))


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


def _shown(step: Step) -> str:
    return quote(step.command or f"{step.name} {' '.join(str(value) for value in step.input.values())}")


DETECTORS = (
    Detector(
        "progress.repeating",
        repeating,
        ("tool_result",),
        ("tool.input", "recent_tools"),
        advice="The same call will give the same result. Try something else.",
    ),
    Detector(
        "progress.momentum",
        momentum,
        ("tool_result",),
        ("recent_tools",),
        LEVELS,
        advice="Step back and reconsider the approach.",
    ),
)
