"""Whether a run can have tried a changed file. Where that cannot be told, it can."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence

from touchjudge.ledger.filetypes import only_linters_read
from touchjudge.ledger.places import is_inside, relative
from touchjudge.ledger.records import Run
from touchjudge.ledger.shell.folders import is_absolute, resolve

MANIFESTS = frozenset(
    "package.json pyproject.toml setup.py Cargo.toml go.mod pom.xml build.gradle build.gradle.kts composer.json "
    "Gemfile mix.exs pubspec.yaml Package.swift deno.json".split()
)
_MAX_DEPTH = 12
# A run keeps about this much of its command line, and the rest may select more.
_CUT_COMMAND = 190
_CHECKOUT = re.compile(r".*/\.?worktrees/[^/]+(?=/|$)")
_MEMBER = re.compile(r"(?:[^/]+/)??(?:packages|apps|services|crates|libs|plugins|modules|workers)/[^/.]+(?=/|$)")
_IN_A_MONOREPO = re.compile(r"/(?:packages|crates)/[^/]+$")
_SIDE = re.compile(r"(?:front-?end|back-?end|client|server|web|webapp|ui|api|mobile|desktop|dashboard|cli|sdk)(?=/|$)")
_WITHIN_A_PACKAGE = ("src/", "lib/", "app/", "test/", "tests/", "internal/", "pkg/", "cmd/")
_SELECTOR = re.compile(
    r"(?:\b(?:pnpm|turbo|bun)\b[^|;&]*? (?:--filter|-F)|\bnpm\b[^|;&]*? (?:--workspace|-w)|\byarn workspace"
    r"|\bcargo\b[^|;&]*? (?:--package|-p|--manifest-path)|\bmvnw?\b[^|;&]*? -pl)[ =]"
)
_SELECTED = re.compile(
    r"""(?:--filter|-F|--workspace|-w|workspace|--package|-p|--manifest-path|-pl)[ =]['"]?([^\s'"]+)"""
)


def covers(run: Run, path: str, root: str, packages: Sequence[str]) -> bool:
    """`packages` are the folders known to hold a manifest. A script may try any code from anywhere."""
    if run.kind == "script":
        return True
    if run.kind != "lint" and only_linters_read(path):
        return False
    folder, path, root = (each.removeprefix("/private") for each in (run.folder or root, path, root))
    if is_absolute(folder) != is_absolute(path) or folder[:1] in ("$", "`", "~") or path[:1] in ("$", "`", "~"):
        return True
    own = _package(path, root, packages, sides=False)
    if own and _selects_others(run.command, relative(own, root)) and is_inside(path, folder):
        return False
    named = [resolve(folder, word) for word in run.scope if "/" in word and word[0] not in "@$"]
    if named and len(named) == len(run.scope):
        return any(_reaches(each, path, root, packages, sides=False) for each in named)
    # Go and Python import across such folders, so their names alone do not part them.
    return not run.folder or _reaches(folder, path, root, packages, sides=not path.endswith(".go"))


def likely_root(folder: str) -> str:
    """A session that began in `shop/packages/web` has `shop` as its project."""
    member = _IN_A_MONOREPO.search(folder)
    return folder[: member.start()] if member and folder.count("/", 0, member.start()) > 0 else folder


def packages_on_disk(folder: str, root: str) -> Iterator[str]:
    """The nearest folder with a manifest, from `folder` up to and without `root`."""
    for _ in range(_MAX_DEPTH):
        if folder == root or not is_inside(folder, root):
            return
        if any(os.path.exists(f"{folder}/{name}") for name in (*MANIFESTS, ".git")):
            yield folder
            return
        folder = posixpath.dirname(folder)


def _reaches(place: str, path: str, root: str, packages: Sequence[str], *, sides: bool) -> bool:
    if _checkout(place) != _checkout(path):
        return False
    if is_inside(path, place):
        return True
    if root and is_inside(place, root) != is_inside(path, root):
        return False
    ours, theirs = (_package(each, root, packages, sides=sides) for each in (place, path))
    return not (ours and theirs) or is_inside(ours, theirs) or is_inside(theirs, ours)


def _checkout(path: str) -> str:
    return found[0] if "worktrees/" in path and (found := _CHECKOUT.match(path)) else ""


def _package(path: str, root: str, packages: Sequence[str], *, sides: bool) -> str:
    """Empty for the top package, whose files any member may use."""
    if known := [each for each in packages if is_inside(path, each.removeprefix("/private"))]:
        return max(known, key=len).removeprefix("/private")
    inner = relative(path, _checkout(path) or root)
    found = None if inner.startswith(_WITHIN_A_PACKAGE) else _MEMBER.match(inner) or (sides and _SIDE.match(inner))
    return path.removesuffix(inner) + found[0] if found else ""


def _selects_others(command: str, package: str) -> bool:
    """A package's name need not be its folder's, so any word in common counts as the same."""
    names = _SELECTED.findall(command) if _SELECTOR.search(command) else []
    if (
        not names
        or len(command) >= _CUT_COMMAND
        or any(sign in name for name in names for sign in ("*", "...", "!", "[", "$"))
    ):
        return False
    folder = package.rpartition("/")[2].lower()
    words = (word for name in names for word in re.findall(r"[a-z0-9]{2,}", re.sub(r"^@[^/]*/", "", name.lower())))
    return not any(word in folder or folder in word for word in words)
