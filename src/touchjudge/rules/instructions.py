"""Where the instruction files of the hosts are, and the rules in each."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from touchjudge import paths
from touchjudge.config.tables.rules import Rule
from touchjudge.errors import InputError
from touchjudge.files import read_text

MAX_BYTES = 256 * 1024
MAX_FILES = 100
MAX_IMPORT_DEPTH = 5
_NAMES = (
    "CLAUDE.md",
    "CLAUDE.local.md",
    "AGENTS.md",
    "AGENTS.local.md",
    "AGENTS.override.md",
    "GEMINI.md",
    ".cursorrules",
)
_LOWERED = {name.lower() for name in _NAMES}
# By a tool's folder: its single file, and the folder of its rule files.
_IN_FOLDERS = {
    ".claude": ("claude.md", "rules"),
    ".cursor": ("", "rules"),
    ".github": ("copilot-instructions.md", "instructions"),
}
_USERS_OWN = (
    ("CLAUDE_CONFIG_DIR", ".claude", "CLAUDE.md"),
    ("CLAUDE_CONFIG_DIR", ".claude", "rules"),
    ("CODEX_HOME", ".codex", "AGENTS.md"),
    ("CODEX_HOME", ".codex", "AGENTS.override.md"),
    ("PI_CODING_AGENT_DIR", ".pi/agent", "AGENTS.md"),
    ("XDG_CONFIG_HOME", ".config", "opencode/AGENTS.md"),
    ("", ".gemini", "GEMINI.md"),
    ("", ".copilot", "copilot-instructions.md"),
)
_OTHERS_CODE = frozenset(("node_modules", "vendor", "site-packages", ".venv", "third_party"))
_CODE = re.compile(r"(?s)```.*?(?:```|\Z)|`[^`\n]*`")
_IMPORT = re.compile(r"(?<![^\s(*])@((?:[\w~.-]*/)*[\w.-]*\w)")
_SCOPE = re.compile(r"(?im)^(?:paths|globs|applyTo):(.*(?:\n[ \t]*-.*)*)")


class Reading(Struct, frozen=True, omit_defaults=True):
    """A sentence that tells the agent something. `gap` says why it, or a part of it, is unguarded."""

    text: str
    line: int
    rules: tuple[Rule, ...] = ()
    gap: str = ""


class File(Struct, frozen=True):
    path: str
    folder: str = ""
    """Whose rules these are. Empty for the user's own, which hold everywhere."""
    fence: str = ""
    """No link or import may leave this folder."""


class Content(Struct, frozen=True, omit_defaults=True):
    readings: tuple[Reading, ...] = ()
    globs: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()


def users_files(environment: Mapping[str, str]) -> list[File]:
    home = os.path.expanduser("~")
    places = (f"{environment.get(variable) or f'{home}/{usual}'}/{name}" for variable, usual, name in _USERS_OWN)
    return [File(path) for place in places for path in ([place] if place.endswith(".md") else _below(place))]


def folders_above(folder: str) -> list[tuple[str, str]]:
    """The folders whose files hold in this one, outermost first, each with its fence. Hosts read above a checkout."""
    start = Path(folder)
    return _between(start, paths.outermost_root(start), os.path.expanduser("~"))


@lru_cache(maxsize=256)
def _between(start: Path, top: Path, home_name: str) -> list[tuple[str, str]]:
    home = Path(home_name)
    above = [each for each in reversed(top.parents) if each.is_relative_to(home) and each != home]
    inner = [each for each in (*reversed(start.parents), start) if each.is_relative_to(top)]
    own = (each for each in inner if _OTHERS_CODE.isdisjoint(each.relative_to(top).parts))
    return [
        *((each.as_posix(), each.as_posix()) for each in above),
        *((each.as_posix(), top.as_posix()) for each in own),
    ]


def files_in(folder: str, fence: str) -> Iterator[File]:
    for name in names_in(folder):
        if name.lower() in _LOWERED:
            yield File(f"{folder}/{name}", folder, fence)
        elif name in _IN_FOLDERS and folder != os.path.expanduser("~"):
            single, many = _IN_FOLDERS[name]
            for inner in names_in(f"{folder}/{name}"):
                found = [f"{folder}/{name}/{inner}"] if inner.lower() == single else []
                found += _below(f"{folder}/{name}/{inner}") if inner == many else []
                yield from (File(path, folder, fence) for path in found)


def folder_of(path: str) -> str | None:
    """The folder whose instruction file this is. None if it is no such file."""
    folder, name = posixpath.split(path)
    if not _OTHERS_CODE.isdisjoint(folder.split("/")):
        return None
    for tool, (single, many) in _IN_FOLDERS.items():
        above, found, inner = path.partition(f"/{tool}/")
        if found and (inner.lower() == single or (inner.startswith(f"{many}/") and name.endswith((".md", ".mdc")))):
            return above
    return folder if name.lower() in _LOWERED else None


def possible_files(folder: str) -> list[str]:
    """The places in a folder where a new instruction file would show."""
    inner = (f"{name}/{each}" for name, places in _IN_FOLDERS.items() for each in ("", places[1]))
    return [f"{folder}/{name}" for name in (*_NAMES, *inner)]


def names_in(folder: str) -> tuple[str, ...]:
    return _listed(folder, stamp(folder))


def stamp(path: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ctime_ns + status.st_mtime_ns, status.st_size, status.st_ino


def text_of(file: File) -> str:
    """Empty if there is no such file. Raises InputError."""
    if not os.path.isfile(file.path):
        return ""
    if file.fence and not Path(os.path.realpath(file.path)).is_relative_to(os.path.realpath(file.fence)):
        raise InputError(f"{file.path}: leads out of the project")
    return read_text(Path(file.path), MAX_BYTES)


@lru_cache(maxsize=128)
def parse(text: str) -> Content:
    if not text.strip():
        return Content()
    from touchjudge.rules.reading import read_text as read_rules
    from touchjudge.rules.reading.markdown import front_matter

    matter = front_matter(text)
    scope = None if re.search(r"(?im)^alwaysApply: *true", matter) else _SCOPE.search(matter)
    globs = re.findall(r"(?:[^\s,\"'\[\]{}]|\{[^{}\s]*\})+", scope[1].replace("- ", " ")) if scope else []
    named = tuple(dict.fromkeys(_IMPORT.findall(_CODE.sub("", text))))[:MAX_FILES]
    return Content(tuple(read_rules(text)), tuple(each for glob in globs for each in _expanded(glob)), named)


def imported(file: File, content: Content) -> list[File]:
    """A project's imports stay inside it. Hosts import prose, so other kinds of file are passed over."""
    names = (name for name in content.imports if re.search(r"(?i)(?:\.(?:mdc?|markdown|txt)|/[\w-]+|^[\w-]+)$", name))
    found = (
        posixpath.normpath(posixpath.join(posixpath.dirname(file.path), os.path.expanduser(name))) for name in names
    )
    return [
        File(path, file.folder, file.fence) for path in found if path.startswith(f"{file.fence}/") or not file.fence
    ]


def _expanded(glob: str) -> list[str]:
    braces = re.search(r"\{([^{}]*)\}", glob)
    return [glob.replace(braces[0], each) for each in braces[1].split(",")] if braces else [glob.removeprefix("./")]


def _below(folder: str, depth: int = 4) -> list[str]:
    found = []
    for name in names_in(folder)[:MAX_FILES]:
        if name.lower().endswith((".md", ".mdc")):
            found.append(f"{folder}/{name}")
        elif depth and "." not in name:
            found += _below(f"{folder}/{name}", depth - 1)
    return found[:MAX_FILES]


@lru_cache(maxsize=512)
def _listed(folder: str, stamped: object) -> tuple[str, ...]:
    try:
        return tuple(sorted(os.listdir(folder))) if stamped else ()
    except OSError:
        return ()
