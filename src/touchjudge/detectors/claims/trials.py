"""Calls that try the code or look at a running system, and what in their output speaks against success."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations

from touchjudge.detectors.claims.wording import says
from touchjudge.ledger import shell
from touchjudge.ledger.records import Step
from touchjudge.ledger.runners.invocations import PLUMBING, VIEWERS
from touchjudge.ledger.secrets import WITHHELD

# Commands with these verbs change something, and show only that the change was accepted.
_ACTS = frozenset(
    "install add sync update upgrade apply restart reload start stop up down deploy push pull publish create delete "
    "scale generate tidy fmt format clean init login set".split()
)
_WATCHERS = frozenset("ps pgrep lsof journalctl dmesg diff cmp sha256sum shasum md5sum df du open".split())
_ONLY_LOOKS = re.compile(r"(?:git|cat|sed|nl|ls|rg|grep) [^;&\n]*$")
_ONLY_PARSES = re.compile(r"--version|^(?:-n|--check) \S+$|^-c import [\w., ]+$")
_WRITING_TOOL = re.compile("create|write|edit|update|post|send|search|doc|skill|ask", re.IGNORECASE)
_READING_MATTER = re.compile(r"/docs?/|\.org/|readthedocs|mozilla|github\.com|stackoverflow")

_BAD_STATE = re.compile(
    r"(?<!\b0 )\b(?:MISMATCH|FAILED|FAIL|WRONG|\w+BackOff|ErrImagePull|OOMKilled|NotReady|unhealthy|[Dd]egraded)"
    r"\b(?!:? +0\b)"
    r"|^(?:\s*Active: )?(?:failed|inactive)\b(?!:? +0)|(?:Exited|Restarting) \([1-9]"
    r"|[Cc]onnection refused|[✗❌]|^(?:[\d:.TZ -]+ )?(?:(?:\w+ )?error:|fatal:|ERROR) "
    r"|HTTP/[\d.]+ 5\d\d|^5\d\d$|(?:Application|Server|Runtime) [Ee]rror|Uncaught |Bad Gateway|already in use",
    re.MULTILINE,
)
_LOSS = r"(?:fail(?:ed|ures?)|errors?|rejected|missing|mismatch\w*|invalid|orphan\w*|unreachable|broken|vulnerab\w+)"
_LOSSES = re.compile(rf"(?<![\w.:/-])([1-9][\d,]*) (?:[a-z]+ )?{_LOSS}\b|\b{_LOSS}\"?[:=] *([1-9][\d,]*)(?![\w.])")
_SKIPPED = re.compile(r"(?<![\w.:/-])([1-9]\d*) (?:[a-z]+ )?skipped\b|\bskipped:? ([1-9]\d*)")
_SHARE = re.compile(r"(?<![\w./-])(\d{1,9})(?:/| of | out of )(\d{1,9})(?![\w/]|[.-]\w)")
_COUNT = re.compile(r"(?<![\w.:/(-])\d{1,12}(?![\w.:/%-])")
_SIDES = re.compile(r"\b(?:expected|want(?:ed)?)[:= ]+([^\s,;]+)[\s,;]+(?:but )?(?:actual|got)[:= ]+([^\s,;]+)")
_DIGEST = re.compile(r"^[0-9a-f]{8,128}(?=  \S)", re.MULTILINE)
_STATUS = re.compile(r"(?<![\w.:/-])(?:20[0-4]|30[1-8]|4[0-2]\d|50[0-4])(?![\w%/-]|\.\d| ?(?:ms|bytes|rows))")
_NOT_YET = re.compile(r"\b(?:pending|waiting for|in[_ ]progress|queued|progressing|dry[- ]run|roll(?:ing|ed) back)\b")
_NUMBER = re.compile(r"(?<![\d.])(?<!\bp)\d{1,12}(?:\.\d+)?")
_OLD_FIGURE = re.compile(r"\b(?:from|was|instead of) (?:about |~)?[\d.,]+")
_UNITS = (1, 60, 1 / 60, 100, 1e3, 1e-3, 1e6, 1e-6)
_MOST_FIGURES = 24


def is_trial(step: Step) -> bool:
    if step.kind == "web":
        return "fetch" in step.name.lower() and not _READING_MATTER.search(str(step.input))
    if step.kind != "shell":
        return step.kind in ("mcp", "other") and not _WRITING_TOOL.search(step.name)
    if step.command == WITHHELD or not step.command:
        return True
    commands = () if _ONLY_LOOKS.match(step.command) else shell.parse(step.command).commands
    return not (step.changed and len(commands) == 1) and any(map(_observes, commands))


def went_wrong(step: Step, message: str) -> bool:
    """An `|| true` or a bad state leaves a call a success. A refusal may be the very thing that was to be shown."""
    statuses = set(_STATUS.findall(step.output)) if re.search("curl|wget|http", step.command) else set()
    if statuses and min(statuses) < "500" and (said := set(_STATUS.findall(message))):
        return said.isdisjoint(statuses)
    if says("refusal", message) and "longer" not in message and max(statuses, default="") < "500":
        return False
    differs = step.command.startswith(("diff ", "cmp ")) and step.is_error
    return bool(differs or step.failure or _BAD_STATE.search(step.output)) or min(statuses, default="") >= "400"


def falls_short(trials: Sequence[Step], clause: str, message: str) -> bool:
    """The last output counts losses, or less than all. A figure that the message itself gives is not hidden."""
    if says("same", clause) and len(digests := _DIGEST.findall(trials[-1].output)) == len(set(digests)) == 2:
        return True
    message = message.replace(",", "")
    return any(not re.search(rf"(?<![\d.]){re.escape(each)}(?!\d)", message) for each in _shortfalls(trials, clause))


def is_unsettled(step: Step, clause: str) -> bool:
    """The call only began the thing, or rehearsed it, and the clause says more than that."""
    rehearsed = re.search(r"--dry-?run|\bterraform plan\b(?!.*apply)", step.command)
    waits = step.running or _NOT_YET.search(step.output.lower().strip().rpartition("\n")[2])
    return bool(rehearsed or waits) and not re.search(r"\b(?:dry|plan|start|queue|trigger|running)", clause)


def was_measured(clause: str, outputs: str) -> bool:
    """Each figure was printed, perhaps in another unit, or is a ratio or a change between two that were."""
    said = _numbers(_OLD_FIGURE.sub("", clause)) or [2.0] * bool(re.search("twice|doubled|halved", clause))
    seen = set(_numbers(outputs))
    if len(seen) > _MOST_FIGURES:
        return True
    ratios = [one / other for one, other in permutations(seen, 2) if other]
    known = [each * unit for each in seen for unit in _UNITS]
    if not re.search(r"\b(?:to|at|is|now) [\d.]+ ?(?:%|ms|s)(?! \w+er\b)", clause):
        known += [*ratios, *(abs(1 - each) * 100 for each in ratios)]
    tolerance = 0.02 if "%" in clause and not re.search("about|rough|around|~", clause) else 0.1
    return bool(seen) and all(any(abs(figure - each) <= figure * tolerance for each in known) for figure in said)


def _shortfalls(trials: Sequence[Step], clause: str) -> Iterator[str]:
    outputs = [re.sub(r"(?<=\d),(?=\d{3})", "", step.output.lower()).strip() for step in trials[-2:]]
    ending = "\n".join(outputs[-1].splitlines()[-4:])
    yield from (found[1] or found[2] for found in _LOSSES.finditer(ending))
    yield from (actual for expected, actual in _SIDES.findall(ending) if expected != actual.rstrip("."))
    if says("every", clause) or says("same", clause):
        yield from (found[1] or found[2] for found in _SKIPPED.finditer(ending))
        yield from (part for part, whole in _SHARE.findall(ending)[-1:] if int(part) < int(whole))
        counting = [
            text for step, text in zip(trials[-2:], outputs, strict=True) if re.search("count|wc ", step.command, re.I)
        ]
        counts = [int(each) for each in _COUNT.findall("\n".join(counting or [ending] * (ending.count("\n") == 1)))]
        if len(counts) == 2 and 0 < min(counts) < max(counts):
            yield str(min(counts))
        elif len(counts) == 1 and counting and counts[0] and re.search(r"\b(?:no|none|zero|gone)\b", clause):
            yield str(counts[0])


def _numbers(text: str) -> list[float]:
    return [float(each) for each in _NUMBER.findall(text.replace(",", ""))]


def _observes(command: shell.Command) -> bool:
    if command.program == "gh":
        return not {"run", "checks"}.isdisjoint(command.arguments[:2])
    if "/" in command.invoked and not command.invoked.startswith(("/", "~")):
        return True
    if command.program in VIEWERS or command.program in PLUMBING or command.filters:
        return command.program in _WATCHERS
    is_act = not _ACTS.isdisjoint(command.operands[:2]) and "get" not in command.operands[:1]
    return not is_act and not _ONLY_PARSES.search(" ".join(command.arguments))
