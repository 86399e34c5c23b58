"""Commands that may be a project's checks. Nothing here runs one: the files are read as text."""

import contextlib
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from touchjudge.errors import InputError
from touchjudge.files import read_json, read_text
from touchjudge.ledger import shell
from touchjudge.ledger.runners.invocations import invocations
from touchjudge.redaction import redact

MAX_PROPOSALS = 12
_MAX_BYTES = 512 * 1024
_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
_KINDS = ("test", "typecheck", "lint", "build")
_TASKS = ("test", "check", "typecheck", "type-check", "lint")
_TASK_FILES = {"Makefile": "make", "GNUmakefile": "make", "justfile": "just", "Justfile": "just"}
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_PYTHON_LOCKS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run "}
_BY_MANIFEST = {
    "Cargo.toml": "cargo test",
    "go.mod": "go test ./...",
    "pom.xml": "mvn test",
    "gradlew": "./gradlew test",
    "mix.exs": "mix test",
    "Package.swift": "swift test",
    ".rspec": "bundle exec rspec",
}
# Plain words only, so that a proposal hides nothing from the user who reads it.
_PLAIN = re.compile(r"[\w./][\w ./:=@+,-]{1,100}", re.ASCII)
_UNFIT = re.compile(r"\b(?:watch|fix|write|ui|debug|update\w*|dev|serve|open|install|deploy|publish|release)\b| -[uw]$")


class Proposal(Struct, frozen=True):
    command: str
    kind: str
    sources: tuple[str, ...]


def propose(root: Path | None, past_commands: Iterable[str] = ()) -> list[Proposal]:
    """The likeliest first. `past_commands` are lines that agents ran at the top of this project."""
    sources: dict[str, list[str]] = {}
    on_disk = (*_from_instructions(root), *_from_manifests(root)) if root else ()
    for command, source in (*on_disk, *_from_sessions(past_commands)):
        if _kind(command) and source not in sources.setdefault(command, []):
            sources[command].append(source)
    found = [Proposal(command, _kind(command), tuple(where[:4])) for command, where in sources.items()]
    return sorted(found, key=lambda each: (-len(each.sources), _KINDS.index(each.kind)))[:MAX_PROPOSALS]


def _kind(line: str) -> str:
    """Empty unless it is one check of the whole project, which ends by itself and changes nothing."""
    if not _PLAIN.fullmatch(line) or _UNFIT.search(line) or redact(line) != line:
        return ""
    found = [each for command in shell.parse(line).commands for each in invocations(command)]
    narrowed = any("/" in word or "." in word for each in found if each.kind == "test" for word in each.scope)
    filtered = any(word in ("-k", "-t", "-run", "--grep") for word in line.split())
    return "" if narrowed or filtered else next((kind for kind in _KINDS for each in found if each.kind == kind), "")


def _text(root: Path, name: str) -> str:
    with contextlib.suppress(InputError, OSError):
        if (path := root / name).is_file() and path.resolve().is_relative_to(root.resolve()):
            return read_text(path, _MAX_BYTES)
    return ""


def _from_instructions(root: Path) -> Iterator[tuple[str, str]]:
    for name in _INSTRUCTIONS:
        fenced, seen = False, set()
        for number, line in enumerate(_text(root, name).splitlines(), 1):
            if line.lstrip().startswith(("```", "~~~")):
                fenced = not fenced
            elif not re.search(r"(?i)\b(?:never|not|avoid)\b|n't", line):
                for code in [line.partition(" #")[0]] if fenced else re.findall(r"`([^`]+)`", line):
                    command = " ".join(code.strip().removeprefix("$ ").split())
                    # One word may as well be the name of a folder or a task.
                    if command not in seen and (" " in command or command in ("pytest", "tox", "mypy", "rspec")):
                        seen.add(command)
                        yield command, f"{name}:{number}"


def _from_manifests(root: Path) -> Iterator[tuple[str, str]]:
    present = {path.name for path in root.iterdir()}
    for name in present & _TASK_FILES.keys():
        targets = re.findall(r"(?m)^([\w-]+) *:(?!=)", _text(root, name))
        yield from ((f"{_TASK_FILES[name]} {task}", name) for task in _TASKS if task in targets)
    with contextlib.suppress(InputError, KeyError, TypeError):
        scripts = read_json(root / "package.json", _MAX_BYTES)["scripts"] if _text(root, "package.json") else {}
        runner = next((tool for lock, tool in _LOCKS.items() if lock in present), "npm")
        for task in (task for task in _TASKS if task in scripts and "no test specified" not in scripts[task]):
            yield f"{runner} {'' if task == 'test' and runner != 'bun' else 'run '}{task}", "package.json"
    python = next((prefix for lock, prefix in _PYTHON_LOCKS.items() if lock in present), "")
    for name in ("pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini"):
        text = _text(root, name)
        tools = {"pytest": "pytest", "tool.mypy": "mypy .", "tool.ruff": "ruff check ."}
        yield from ((python + command, name) for cue, command in tools.items() if cue in text)
    yield from ((command, name) for name, command in _BY_MANIFEST.items() if name in present)


def _from_sessions(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    counts = Counter(_bare(line) for line in lines)
    for command, count in counts.most_common(200):
        yield command, f"past sessions ({count} run{'s' * (count > 1)})"


def _bare(line: str) -> str:
    """Without the pipe or the redirection through which an agent reads the output."""
    try:
        return shlex.join(shlex.split(re.split(r" \d?>|\|", line[:400])[0]))
    except ValueError:
        return ""
