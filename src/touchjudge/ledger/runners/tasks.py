"""The checks inside a project's own task: by the commands that its runner prints, or by its manifest."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import structs

from touchjudge.ledger import shell
from touchjudge.ledger.runners.invocations import Invocation, invocations, is_task, task_names

_ANNOUNCED = re.compile(r"\n(?:\[[\w:.-]+\] )?[>$] (?!\S+@\S* )([^\n]{2,400})")
_MOST_COMMANDS, _MAX_DEPTH, _MAX_BYTES = 12, 3, 200_000
_RECIPES = {"make": ("Makefile", "makefile", "GNUmakefile"), "just": ("justfile", "Justfile", ".justfile")}


def checks_inside(command: shell.Command, printed: str, folder: str) -> list[Invocation]:
    """In the order in which they run. `folder` is empty where the files cannot be looked at."""
    lines = _ANNOUNCED.findall(printed, 0, 50_000) if is_task(command) else []
    found = _checks(lines[:_MOST_COMMANDS], "", 0)
    if folder:
        # Without a sign that it started, a check may have been skipped by a condition or a failure before it.
        found += [structs.replace(each, sure=False) for each in _checks(_defined(command, folder), folder, _MAX_DEPTH)]
    first: dict[str, Invocation] = {}
    for each in found:
        first.setdefault(each.kind, each)
    return list(first.values())


def _checks(lines: list[str], folder: str, depth: int) -> list[Invocation]:
    found: list[Invocation] = []
    for command in (command for line in lines for command in shell.parse(line).commands[:_MOST_COMMANDS]):
        inner = _checks(_defined(command, folder), folder, depth - 1) if depth else []
        found += inner or [
            _as_used(each, command) for each in invocations(command) if each.kind != "script" and not each.vague
        ]
    return found


def _as_used(found: Invocation, command: shell.Command) -> Invocation:
    emits = command.program == "tsc" and "--noEmit" not in command.arguments
    return Invocation(found.tool, "build" if emits else found.kind)


def _defined(command: shell.Command, folder: str) -> list[str]:
    with contextlib.suppress(OSError, ValueError, AttributeError, TypeError):
        if is_task(command):
            return [line for name in task_names(command)[:4] for line in _task(command.program, name, Path(folder))]
        script = command.operands[0] if command.program in ("sh", "bash") and command.operands else command.invoked
        return [_text(Path(folder, script))] if script.endswith(".sh") else []
    return []


def _task(program: str, name: str, folder: Path) -> Iterator[str]:
    if program in _RECIPES:
        text = "\n".join(_text(folder / each) for each in _RECIPES[program])
        if rule := re.search(rf"(?m)^@?{re.escape(name)}(?: [^:\n]*)?:(?!=)([^\n#]*).*\n((?:[ \t]+.*\n?)*)", text):
            yield from (f"{program} {each}" for each in rule[1].split())
            yield from (each.strip().lstrip("@-").replace("$(MAKE)", "make") for each in rule[2].splitlines())
    elif program == "mise":
        tasks = msgspec.toml.decode(_text(folder / "mise.toml") or _text(folder / ".mise.toml")).get("tasks", {})
        task = tasks.get(name, {})
        yield from (f"mise run {each}" for each in (_listed(task.get("depends")) if isinstance(task, dict) else ()))
        yield from _listed(task.get("run") if isinstance(task, dict) else task)
    else:
        manifest = "composer.json" if program == "composer" else "package.json"
        scripts = msgspec.json.decode(_text(folder / manifest) or "{}").get("scripts", {})
        yield from (line for each in (f"pre{name}", name) for line in _listed(scripts.get(each)))


def _listed(value: Any) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig") if path.is_file() and path.stat().st_size < _MAX_BYTES else ""
