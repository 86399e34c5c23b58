"""What kind of check a command is, from its words alone."""

import re
from collections import defaultdict
from functools import cache
from itertools import chain, pairwise

from msgspec import Struct, structs

from touchjudge.ledger.records import RunKind
from touchjudge.ledger.runners.table import runners
from touchjudge.ledger.shell import Command

# Programs that show files or state. Whatever their output says about errors is content.
VIEWERS = frozenset(
    "cat head tail less more nl bat sed awk grep egrep fgrep rg ag ack find fd ls tree wc sort uniq cut tr jq "
    "yq diff cmp stat file du df xxd od strings column echo printf pwd which type whereis date ps pgrep lsof "
    "env printenv basename dirname realpath readlink git journalctl dmesg man comm base64 sha256sum shasum "
    "md5sum".split()
)
PLUMBING = frozenset(
    ": true false cd pushd popd set export unset source . test [ exit sleep wait read mkdir mktemp rm rmdir "
    "mv cp ln touch chmod chown tee kill pkill killall tar zip unzip gzip patch apply_patch truncate perl "
    "command open gh pip pip3 uv poetry apt apt-get brew gem bundle gofmt goimports gofumpt black isort "
    "prettier ruff biome rustfmt submit".split()
)
_TASK_RUNNERS = frozenset(
    "make gmake just task mise npm pnpm yarn bun rake composer turbo nx lerna mage invoke poe gradle gradlew".split()
)
_RUN_SEVERAL = ("make", "just", "turbo", "nx", "rake", "gradle", "gradlew")
_BEFORE_A_TASK = frozenset(("run", "run-script", "workspace", "workspaces", "exec"))
_NOT_TASKS = frozenset(
    "install i add remove uninstall update ls list view info why outdated audit pack init link x".split()
)
_TASK_WORDS: tuple[tuple[RunKind, frozenset[str]], ...] = (
    ("test", frozenset("test tests t spec specs e2e unit integration runtests pytest jest vitest coverage".split())),
    ("typecheck", frozenset("typecheck type types tsc mypy pyright".split())),
    ("lint", frozenset("lint eslint ktlint detekt clippy vet ruff".split())),
    ("build", frozenset("build compile assemble bundle package release all dist".split())),
)
_INTERPRETERS = frozenset("python node bash sh zsh ruby php tsx ts-node deno".split())
_VALUED = frozenset(
    "-C -c -p -n -j -w -F -f -o -W --prefix --filter --workspace --cwd --dir --config --tb -tags".split()
)
_FILTERS = ("-k", "-m", "-run", "-t", "-g", "-e", "--grep", "--filter", "--tests", "--testNamePattern", "-Dtest")
_WHOLE = frozenset(("run", "test", "tests", "spec", "src", ".", "", "./...", "...", "discover", "check"))
_NOT_NARROWING = frozenset(("", *"test tests t run runtests all ci coverage cov debug release app".split()))
_AMBIGUOUS = frozenset("t all package release dist cc prove".split())
_CHECKED: tuple[RunKind, ...] = ("lint", "test")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NOT_RUNS = frozenset(("--help", "--version", "--dry-run", "--list", "--listTests", "--init"))
_NO_TESTS = frozenset(("--no-run", "-DskipTests", "-DskipTests=true", "-Dmaven.test.skip", "-Dmaven.test.skip=true"))
# A script such as check_dates.py tries the code, though its name suggests a linter.
_ONE_OFF = re.compile(r"(?:check|verify|validate)[_-](?!types?$|lint|all$|style|format|tests?$)")


class Invocation(Struct, frozen=True):
    """`sure` is false for a check that a task may or may not run. A `vague` task, such as `make ci`, names no kind."""

    tool: str
    kind: RunKind
    scope: tuple[str, ...] = ()
    sure: bool = True
    vague: bool = False


def invocations(command: Command) -> list[Invocation]:
    if not _NOT_RUNS.isdisjoint(command.arguments):
        return []
    for words, tool in _by_program().get(command.program, ()):
        if all(word in command.arguments for word in words):
            kind = runners()[tool].kind
            numbers = tuple(filter(str.isdigit, command.operands[:3])) if command.program == "gh" else ()
            kind = "build" if kind == "test" and _only_builds(command) else kind
            return [Invocation(tool, kind, numbers or _scope(command, words))]
    is_own_test = (
        command.program == "test" and "/" in command.invoked and not command.invoked.startswith(("/usr", "/bin"))
    )
    if not is_own_test and (command.program in VIEWERS or command.program in PLUMBING):
        return []
    if is_task(command):
        return _tasks(command)
    if command.program in ("tox", "nox"):
        return _named(command, " ".join(command.operands)) or [Invocation(command.program, "test")]
    if command.program in ("go", "cargo", "dotnet") and "run" not in command.arguments[:1]:
        return []
    inline = command.stdin or not {"-c", "-e", "-p"}.isdisjoint(command.arguments[:2])
    script = command.operands[0] if command.program in _INTERPRETERS and command.operands and not inline else ""
    name = (script or command.program).rpartition("/")[2].partition(".")[0]
    named = [] if _ONE_OFF.match(name) else _named(command, name, script)
    return named or [Invocation(command.program, "script", (script,) if script else ())]


def is_task(command: Command) -> bool:
    return command.program in _TASK_RUNNERS or (command.program == "node" and "--run" in command.arguments[:1])


def task_names(command: Command) -> list[str]:
    names = [word for word in _plain(command.arguments) if word not in _BEFORE_A_TASK]
    return names if command.program in _RUN_SEVERAL else names[:1]


def kind_named(title: str) -> RunKind | None:
    """The kind of check that a title such as "unit tests" or "phpstan" names."""
    words = _words(title)
    tools = (
        tool for word in words if word not in _AMBIGUOUS for needed, tool in _by_program().get(word, ()) if not needed
    )
    named = (kind for kind, names in _TASK_WORDS if not names.isdisjoint(set(words) - _AMBIGUOUS))
    return next(chain((runners()[tool].kind for tool in tools), named), None)


def _words(name: str) -> list[str]:
    return re.split(r"[^a-z0-9]+", _HUMP.sub(" ", name).lower())


def _only_builds(command: Command) -> bool:
    arguments = command.arguments
    excluded = ("-x", "test") in pairwise(arguments) and command.program.startswith("gradle")
    return excluded or not _NO_TESTS.isdisjoint(arguments) or (command.program == "go" and "-c" in arguments)


def _tasks(command: Command) -> list[Invocation]:
    names = [word for word in _plain(command.arguments) if word not in _BEFORE_A_TASK]
    if names and command.program in ("yarn", "pnpm", "bun", "npm") and _is_a_program(names[0]):
        rest = command.arguments[command.arguments.index(names[0]) + 1 :]
        if found := invocations(structs.replace(command, program=names[0], arguments=rest)):
            return found
    installs = command.arguments[:1] == ("ci",) and command.program in ("npm", "bun")
    if installs or (names and names[0] in _NOT_TASKS and command.program != "make"):
        return []
    if names and names[0].startswith(("fmt", "format", "clean")) and len(names) == 1:
        return [Invocation(f"{command.program} {names[0]}", "lint")] if "check" in names[0] else []
    found = [each for name in task_names(command) for each in _named(command, name, name)]
    return found or [Invocation(command.program, "build" if command.program == "make" and not names else "script")]


def _is_a_program(name: str) -> bool:
    """A JavaScript package manager runs an installed program as it would a task: `yarn vitest`."""
    return name in ("turbo", "nx") or (name != "build" and name in _by_program())


def _named(command: Command, name: str, *known: str) -> list[Invocation]:
    words = set(_words(name))
    tool = f"{command.program} {name}" if known and known[0] else command.program
    for kind, names in _TASK_WORDS:
        if words & names:
            narrowed = (name,) if kind == "test" and words - _NOT_NARROWING else ()
            return [Invocation(tool, kind, narrowed + _scope(command, known))]
    if words & {"ci", "verify", "validate", "precommit", "preflight", "check", "checks"}:
        may_test = len(words) == 1 and ("check" not in words or command.program in ("make", "just", "mise", "task"))
        return [Invocation(tool, kind, (), kind == "lint", True) for kind in _CHECKED[: 1 + may_test]]
    return []


def _scope(command: Command, known: tuple[str, ...]) -> tuple[str, ...]:
    arguments = command.arguments
    values = [value for option, value in pairwise(arguments) if option in _FILTERS]
    values += [word.partition("=")[2] for word in arguments if "=" in word and word.partition("=")[0] in _FILTERS]
    values += [word for word in _plain(arguments) if word not in known and not word.rstrip("ms").isdigit()]
    return tuple(word for word in dict.fromkeys(values) if word.rstrip("/") not in _WHOLE)[:8]


def _plain(arguments: tuple[str, ...]) -> list[str]:
    """The words that are neither options nor their values."""
    pairs = pairwise(("", *arguments))
    return [word for before, word in pairs if before not in _VALUED and not word.startswith("-") and "=" not in word]


@cache
def _by_program() -> dict[str, list[tuple[tuple[str, ...], str]]]:
    index = defaultdict(list)
    for tool, runner in runners().items():
        for program, *words in map(str.split, runner.commands):
            index[program].append((tuple(words), tool))
    return index
