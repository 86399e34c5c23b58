"""Matching what a command line runs against a banned command."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import takewhile

from msgspec import structs

from touchjudge.ledger.runners.invocations import invocations
from touchjudge.ledger.shell import Command, parse
from touchjudge.rules.vocabulary import vocabulary

_SAME_PROGRAM = {"pip3": "pip", "bash": "sh", "zsh": "sh", "py.test": "pytest"}
_SAME_VERB = {"npm": {"i": "install", "add": "install", "t": "test"}, "pnpm": {"i": "install"}}
_TAKES_VALUE = frozenset("-C -c --git-dir --work-tree --prefix --filter --cwd --namespace --context --profile".split())
_TAKES_TEXT = re.compile(r"-[a-z]*m|--message|--body|--title|--grep")
_WITH_VERBS = frozenset("git gh npm pnpm yarn bun pip uv poetry cargo go docker terraform helm dotnet".split())
_ONLY_PRINTS = frozenset(("echo", "printf", "grep", "rg"))
# These leave the thing undone, or undo it.
_NOT_THE_DEED = {
    "stash": ("list", "show", "pop", "apply", "drop", "clear", "branch"),
    "rebase": ("--abort", "--continue"),
    "merge": ("--abort", "--continue"),
    "push": ("--dry-run",),
    "commit": ("--dry-run",),
    "clean": ("-n", "--dry-run"),
}
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun", "turbo")
_TASK_RUNNERS = (*_SCRIPT_RUNNERS, "make", "just", "task")
_TASK = re.compile(r"(?:dev|build|start|watch|serve|deploy|release|preview)(?::[\w:-]+)?")
_INTERPRETERS = ("sh", "python", "node", "bun", "tsx", "source", ".")
_SAME_TASK = {"go fmt": ("gofmt", "gofumpt", "goimports"), "pre-commit run": ("prek",)}


def running(line: str, commands: Sequence[Command], spared: Sequence[str] = ()) -> bool:
    """Whether `commands` do what `line` does. Options may come in any order or spelling, among other arguments."""
    left = [each for each in commands if not any(_is(wanted, each) for text in spared for wanted in _wanted(text))]
    if line.startswith("-"):
        return any(_has_option(line, each) for each in left if each.program not in _ONLY_PRINTS)
    wanted = _wanted(line)
    return bool(wanted) and all(any(_is(one, each) for each in left) for one in wanted)


def covers(line: str, other: str) -> bool:
    """Whether a ban of `line` would take in `other`."""
    return running(line, _wanted(other))


def programs_of(commands: Sequence[Command]) -> set[str]:
    """Every name under which these commands could match a rule."""
    scripts = (word.rpartition("/")[2] for each in commands for word in each.operands[:2])
    return {*scripts, *(name for each in commands for name in (_program(each), *each.wrappers))}


def may_run(line: str, programs: set[str]) -> bool:
    """A quick look, for sessions with hundreds of rules."""
    return bool(programs) and (line.startswith("-") or all(_program(each) in programs for each in _wanted(line)))


def doing(line: str, commands: Sequence[Command]) -> bool:
    """Whether one of `commands` does the job that `line` is for, whatever its options, paths and package manager."""
    if line.startswith(":"):
        return any(each.kind == line[1:] for command in commands for each in invocations(command))
    if not (commands and (wanted := _wanted(line))):
        return False
    program, words = _job(wanted[-1], leading=True)
    for other, others in (_job(each) for each in commands):
        if other in _SAME_TASK.get(" ".join((program, *words[:1])), ()):
            return True
        if other == program and all(any(f"{each}:".startswith(f"{word}:") for each in others) for word in words):
            return True
    return False


def _job(command: Command, *, leading: bool = False) -> tuple[str, list[str]]:
    """With `leading`, only the words that name the task."""
    program, operands = _program(command), _words(command)[0]
    if program == "sh" and "-n" in command.arguments:
        return f"{command.program} -n", []
    if program in _INTERPRETERS and operands and re.search(r"/|\.\w+$", operands[0]):
        return operands[0].rpartition("/")[2], []
    if leading:
        first = list(takewhile(lambda word: not word.startswith("-"), command.arguments))
        named = [word for word in operands if word in first] or operands[: program in (*_WITH_VERBS, "make")]
        operands = list(takewhile(lambda word: re.fullmatch(r"[a-z][\w:-]*", word) is not None, named))
    return "npm" if program in _SCRIPT_RUNNERS else program, [word for word in operands if word != "run"]


def _has_option(option: str, command: Command) -> bool:
    """`-f` is `--force` to git, whose history people guard with "no --force". To `rm` it is a habit."""
    if command.program != "git" and option.startswith("--"):
        return any(word.partition("=")[0] == option for word in command.arguments)
    return _words(structs.replace(command, arguments=(option,)))[1] <= _words(command)[1]


@lru_cache(maxsize=2048)
def _wanted(line: str) -> tuple[Command, ...]:
    return parse(re.sub(r"<[\w ./-]+>|\[[\w ./-]+\]|(?<= )(?:\.\.\.|…)", "", line)).commands


def _is(wanted: Command, command: Command) -> bool:
    if wanted.invoked == "python3" and not wanted.arguments:
        # Named alone, it is meant as against `python`.
        return "python3" in (command.invoked, *command.wrappers)
    if wanted.arguments in ((), ("run",), ("exec",), ("dlx",)) and wanted.program in command.wrappers:
        return True
    if _program(wanted) != _program(command):
        return _runs_as_script(wanted, command) or _runs_as_task(wanted, command)
    if not set(wanted.wrappers) <= {"python", "python3", *command.wrappers} or (wanted.filters and not command.filters):
        return False
    (wanted_operands, wanted_options), (operands, options) = _words(wanted), _words(command)
    if not wanted_options <= options or (options & {"--help", "--version"} and wanted.program != "git"):
        return False
    if wanted_operands and _program(command) in _WITH_VERBS:
        harmless = set(_NOT_THE_DEED.get(wanted_operands[0], ())) - {*wanted_operands, *wanted_options}
        looks = harmless & {*operands[1:2], *options}
        if looks or not operands or not fnmatchcase(operands[0], wanted_operands[0]):
            return False
    rest = iter(operands)
    return all(any(_same_operand(word, want) for word in rest) for want in wanted_operands)


def _runs_as_script(wanted: Command, command: Command) -> bool:
    interpreted = _program(command) in _INTERPRETERS and ("." in wanted.program or "/" in wanted.invoked)
    return interpreted and any(word.rpartition("/")[2] == wanted.program for word in command.operands[:1])


def _runs_as_task(wanted: Command, command: Command) -> bool:
    is_task = not wanted.arguments and _TASK.fullmatch(wanted.program)
    return bool(is_task) and command.program in _TASK_RUNNERS and _words(command)[0][:1] == [wanted.program]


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
