"""Matching a file's path against the paths that a sentence names."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from os.path import exists

from touchjudge.ledger.filetypes import classify
from touchjudge.redaction import is_secret_file

_MAX_PARTS = 60
# Where people keep projects. A folder named `src` there is not the project's own.
_ABOVE_PROJECT = re.compile(
    r"(?:(?:[A-Za-z]:)?/(?:home|Users)/[^/]+|/root|~)/(?:(?:go/)?(?:src|code|dev|projects?|repos?|work|workspace)/)?"
    r"|/usr/src/(?:app/)?|/(?:app|tmp|var/lib)/"
)
_HOME = re.compile(r"^(?:/(?:home|Users)/[^/]+|/root|\$HOME|\$\{HOME\})(?=/|$)")
_DISPOSABLE = re.compile(r"(?:^|/)(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.DS_Store|\.coverage)(?:/|$)|\.pyc$")


def matches(path: str, patterns: Iterable[str], *, deleted: bool = False) -> bool:
    """With `deleted`, a folder above what a pattern names matches too."""
    path = _normal(path)
    for pattern in patterns if path else ():
        if (deleted or "*" in path or _literal(pattern) in path) and _matches(path, pattern, deleted):
            return True
    return False


@lru_cache(maxsize=256)
def _normal(path: str) -> str:
    """Empty for a file that no rule is about."""
    path = path and posixpath.normpath(path[-1000:].replace("\\", "/"))
    return "" if _DISPOSABLE.search(path) else path


@lru_cache(maxsize=2048)
def _literal(pattern: str) -> str:
    """Text that every matching path holds."""
    last = "" if pattern.startswith(":") else pattern.rstrip("/*").rpartition("/")[2]
    return (
        "" if last in ("~", ".", "$HOME") or pattern.startswith("/") else max(re.split(r"\[.*\]|[*?]", last), key=len)
    )


def _matches(path: str, pattern: str, deleted: bool) -> bool:
    if pattern.startswith(":"):
        return _is_of_class(path, pattern[1:], deleted)
    if pattern.startswith(("/", "~")) and _starts(
        _parts(_HOME.sub("~", path)), _parts(_HOME.sub("~", pattern)), deleted
    ):
        return True
    relative, certain = in_project(path)
    parts, wanted = _parts(relative), _parts(pattern)
    if pattern.startswith("/") and not path.startswith(("/", "~", "$")) and (root := _project_of(pattern)):
        return _starts(parts, wanted[len(_parts(root)) :], deleted)
    if pattern.startswith("~") or not wanted:
        return pattern in (".", "./") and not relative.startswith(("..", "~"))
    anchored = pattern.startswith(("./", "/")) and certain
    if _starts(parts, wanted, deleted and (len(wanted) > 1 or not parts), globbed=True):
        return True
    offsets = () if anchored else range(1, len(parts))
    return any(_starts(parts[at:], wanted, deleted and not certain and "*" not in wanted[0]) for at in offsets)


def _is_of_class(path: str, name: str, deleted: bool) -> bool:
    if name == "secret":
        return is_secret_file(path)
    relative = in_project(path)[0]
    if classify(path) == "scratch" or (path.startswith("/tmp/") and relative == path[5:] and name == "any"):
        return False
    is_folder = deleted and "." not in posixpath.basename(path)
    found = classify(f"{relative}/x" if is_folder else relative)
    return name in ("any", found) or (name == "docs" and bool({"docs", "doc"}.intersection(_parts(relative))))


def _project_of(pattern: str) -> str:
    """The project that an absolute pattern lies in, which is where a relative path is taken to start."""
    relative, certain = in_project(pattern.rstrip("/"))
    return pattern.rstrip("/").removesuffix(relative) if certain else ""


@lru_cache(maxsize=256)
def in_project(path: str) -> tuple[str, bool]:
    """The path from the project's root, and whether that root is certain. A transcript's project may be long gone."""
    if not re.match(r"/|~|[A-Za-z]:/", path):
        return path, True
    folder = posixpath.dirname(path)
    while len(folder) > 2:
        if exists(f"{folder}/.git"):
            return path[len(folder) + 1 :], True
        folder = posixpath.dirname(folder)
    above = _ABOVE_PROJECT.match(path)
    return path[above.end() if above else 0 :], False


def _parts(path: str) -> list[str]:
    return [part for part in path.split("/") if part not in ("", ".")][-_MAX_PARTS:]


def _starts(parts: Sequence[str], wanted: Sequence[str], above: bool, *, globbed: bool = False) -> bool:
    """Whether the path is, or lies under, what is wanted. With `globbed`, the path may be a shell glob itself."""
    reached = {0}
    for want in wanted:
        if above and len(parts) in reached:
            return True
        if want == "**":
            reached, above = set(range(min(reached), len(parts) + 1)), False
        else:
            reached = {at + 1 for at in reached if at < len(parts) and _same(parts[at], want, globbed)}
        if not reached:
            return False
    return True


def _same(part: str, want: str, globbed: bool) -> bool:
    return part == want or fnmatchcase(part, want) or (globbed and "*" in part and fnmatchcase(want, part))
