"""Matching what a command line runs against a banned command."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from msgspec import structs

from touchjudge.ledger.shell import Command, parse
from touchjudge.rules.vocabulary import vocabulary

_SAME_PROGRAM = {"pip3": "pip", "bash": "sh", "zsh": "sh", "py.test": "pytest"}
_SAME_VERB = {"npm": {"i": "install", "add": "install", "t": "test"}, "pnpm": {"i": "install"}}
_TAKES_VALUE = frozenset("-C -c --git-dir --work-tree --prefix --filter --cwd --namespace --context --profile".split())
_TAKES_TEXT = re.compile(r"-[a-z]*m|--message|--body|--title|--grep")
_WITH_VERBS = frozenset("git gh npm pnpm yarn bun pip uv poetry cargo go docker terraform helm dotnet".split())
_ONLY_PRINTS = frozenset(("echo", "printf", "grep", "rg"))
_LOOKS_ONLY = {"stash": ("list", "show")}


def running(line: str, commands: Sequence[Command], spared: Sequence[str] = ()) -> bool:
    """Whether `commands` do what `line` does. Options may come in any order or spelling, among other arguments."""
    left = [each for each in commands if not any(_is(wanted, each) for text in spared for wanted in _wanted(text))]
    if line.startswith("-"):
        programs = (each for each in left if each.program not in _ONLY_PRINTS)
        return any(_words(structs.replace(each, arguments=(line,)))[1] <= _words(each)[1] for each in programs)
    wanted = _wanted(line)
    return bool(wanted) and all(any(_is(one, each) for each in left) for one in wanted)


@lru_cache(maxsize=256)
def _wanted(line: str) -> tuple[Command, ...]:
    return parse(line).commands


def _is(wanted: Command, command: Command) -> bool:
    if not wanted.arguments and wanted.program in command.wrappers:
        return True
    if _program(wanted) != _program(command):
        return _runs_as_script(wanted, command)
    if not set(wanted.wrappers) <= {"python", *command.wrappers} or (wanted.filters and not command.filters):
        return False
    (wanted_operands, wanted_options), (operands, options) = _words(wanted), _words(command)
    if not wanted_options <= options:
        return False
    if wanted_operands and _program(command) in _WITH_VERBS:
        looks = len(wanted_operands) == 1 and set(operands[1:2]) & set(_LOOKS_ONLY.get(wanted_operands[0], ()))
        if looks or not operands or not fnmatchcase(operands[0], wanted_operands[0]):
            return False
    rest = iter(operands)
    return all(any(_same_operand(word, want) for word in rest) for want in wanted_operands)


def _runs_as_script(wanted: Command, command: Command) -> bool:
    interpreted = _program(command) in ("sh", "python", "node", "source", ".") and "." in wanted.program
    return interpreted and any(word.rpartition("/")[2] == wanted.program for word in command.operands[:1])


def _same_operand(word: str, want: str) -> bool:
    return fnmatchcase(word, want) or word.rpartition(":")[2].removeprefix("refs/heads/").lstrip("+") == want


def _program(command: Command) -> str:
    return _SAME_PROGRAM.get(command.program, command.program)


def _words(command: Command) -> tuple[list[str], set[str]]:
    """The operands in order, and the options in one spelling. A message's text is neither."""
    spellings = vocabulary().options.get(command.program, {})
    operands: list[str] = []
    options: set[str] = set()
    words = iter(command.arguments)
    for word in words:
        if not word.startswith("-"):
            operands.append(word)
            continue
        letters = [f"-{letter}" for letter in word[1:]] if re.fullmatch(r"-[A-Za-z]{2,4}", word) else []
        for option in letters or {word, word.partition("=")[0]}:
            options |= {spellings.get(option, option)}
        if (word in _TAKES_VALUE and not operands) or (
            command.program in ("git", "gh") and _TAKES_TEXT.fullmatch(word)
        ):
            next(words, None)
    if command.program == "git" and operands[:1] == ["push"] and any(word.startswith("+") for word in operands):
        options.add("-f")
    if command.program in ("npm", "pnpm", "yarn", "bun") and operands[:1] == ["run"] and operands[1:]:
        del operands[0]
    if operands:
        operands[0] = _SAME_VERB.get(command.program, {}).get(operands[0], operands[0])
    return operands, options
