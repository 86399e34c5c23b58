"""When two calls count as the same, and when two results do."""

import re
from collections.abc import Sequence
from functools import lru_cache

from touchjudge.ledger.ledger import MAX_OUTPUT
from touchjudge.ledger.places import is_inside
from touchjudge.ledger.records import Step
from touchjudge.ledger.secrets import WITHHELD
from touchjudge.ledger.shell import Command, parse
from touchjudge.ledger.shell.folders import is_absolute, resolve
from touchjudge.ledger.signatures import without_noise
from touchjudge.redaction import quote

_LINE_NUMBER = re.compile(r"^\s*\d+[→\t:]|(?<=\w):\d+:|^\./", re.MULTILINE)
_WORD = re.compile(r"\w+")
_VERDICT = re.compile(r"\b(?:pass(?:ed|ing)?|ok|success\w*|no (?:\w+ )?(?:found|results?|matches)|up.to.date)\b", re.I)
_HTTP_STATUS = re.compile(r"\b[45]\d\d\b")
_ABSENT = re.compile(r"\b404\b|not found|no such|does not exist", re.IGNORECASE)
_TOOLCHAIN = re.compile(r"(?:\bpython(?=\d\.)|--python[ =]|\bcargo \+|\bnvm (?:use|exec) |\btox -e ?)([\w.]+)")
_FILLER = frozenset(("cd", "2", "1", "head", "tail"))
_NOISE_CHARS, _NOTHING_FOUND = 8, 20
_PATH = re.compile(r"[\w.~@-]*(?:/[\w.@-]*)+")


def equivalents(step: Step, earlier: Sequence[Step]) -> list[Step]:
    """The equivalent calls with this result, oldest first."""
    same: list[Step] = []
    for other in reversed(earlier):
        if other.action == step.action:
            if same_result(other, step) and _same_target(other, step):
                same.insert(0, other)
        elif abs(other.size - step.size) <= _NOISE_CHARS and _is_respelling(other, step):
            same.insert(0, other)
    return same


def is_identical(one: Step, other: Step) -> bool:
    """The same paths, patterns, flags and folder. Wrappers such as `uv run` may differ."""
    if one.action != other.action or one.kind != other.kind:
        return False
    if one.kind != "shell":
        return (one.name, one.input) == (other.name, other.input)
    return _spelling(one) == _spelling(other) and one.command != WITHHELD


def _spelling(step: Step) -> list[tuple[object, ...]]:
    return [(each.program, each.arguments, resolve(step.folder, each.directory)) for each in _commands(step)]


def _commands(step: Step) -> list[Command]:
    return [each for each in parse(step.command).commands if each.program != "cd"]


def _is_respelling(one: Step, other: Step) -> bool:
    """Mostly the same words, where the shared result is too particular to be a coincidence."""
    if one.changed or other.changed or other.kind not in ("shell", "mcp", "other") or one.outcome != other.outcome:
        return False
    if _ABSENT.search(other.failure):
        return False
    if not other.failure and (len(set(_WORD.findall(other.output))) < 6 or _VERDICT.search(other.output)):
        return False
    first, second = (set(_WORD.findall(shown(step).lower())) - _FILLER for step in (one, other))
    return 2 * len(first & second) >= max(len(first), len(second), 2) and _same_target(one, other)


def _same_target(one: Step, other: Step) -> bool:
    """Equal results of two files with one name, or in two folders, or under two toolchains, are two pieces of news."""
    if one.kind == other.kind == "search" and _narrowing(one) != _narrowing(other) and one.size < _NOTHING_FOUND:
        return False
    first, second = _targets(one), _targets(other)
    if first and second and not any(_overlap(a, b) for a in first for b in second):
        return False
    here, there = _folders(one), _folders(other)
    if here and there and not (first and second) and not any(_is_same_place(a, b) for a in here for b in there):
        return False
    old, new = ("".join(_TOOLCHAIN.findall(step.command)) for step in (one, other))
    return old == new or not (old and new)


def _narrowing(search: Step) -> list[object]:
    return [search.input.get(key) for key in ("glob", "type", "include", "-i")]


def _targets(step: Step) -> list[str]:
    if step.kind != "shell":
        return [resolve(step.folder, path) for path in step.paths[:1]]
    named = ((each, word) for each in _commands(step) for word in each.operands if word != each.chosen)
    return [resolve(step.folder, each.resolve(word)) for each, word in named if _PATH.fullmatch(word)]


def _folders(step: Step) -> set[str]:
    return {resolve(step.folder, each.directory) for each in _commands(step)} - {"", "."}


def _overlap(one: str, other: str) -> bool:
    return (
        not {"", "."}.isdisjoint((one, other))
        or _is_same_place(one, other)
        or is_inside(one, other)
        or is_inside(other, one)
    )


def _is_same_place(one: str, other: str) -> bool:
    """Where the session's folder is not known, a relative path may be the end of an absolute one."""
    if is_absolute(one) and is_absolute(other):
        return one == other
    first, second = (f"/{path.lstrip('./~')}" for path in (one, other))
    return first.endswith(second) or second.endswith(first)


def same_result(one: Step, other: Step) -> bool:
    if bool(one.failure) != bool(other.failure):
        return False
    is_near = one.failure or abs(one.size - other.size) <= _NOISE_CHARS + one.size // 10
    if is_near and one.outcome == other.outcome:
        return True
    if WITHHELD in (one.failure, one.output):
        return False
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


def shown(step: Step) -> str:
    return quote(step.command or f"{step.name} {' '.join(str(value) for value in step.input.values())}")
