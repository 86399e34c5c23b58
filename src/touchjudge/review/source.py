"""Where a change comes from: git, or a diff on standard input. Each also gives the files as they were before it."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from touchjudge import paths
from touchjudge.errors import InputError
from touchjudge.review.diff import MAX_BYTES, ChangedFile, new_file, read_diff, side

MAX_FILE_BYTES = 2 * 2**20
_USUAL_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "origin/trunk", "trunk")
_DEEPEN = "This clone is shallow. Run `git fetch --unshallow`, or in GitHub Actions check out with `fetch-depth: 0`."
# Neither the user's settings nor the repository's may change the diff's form, or run a program.
_GIT = (
    "git",
    "--no-optional-locks",
    "--literal-pathspecs",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "diff.suppressBlankEmpty=false",
)
_DIFF = "diff --no-color --no-ext-diff --no-textconv --no-relative --find-renames --submodule=short -U8"
_PREFIXES = ("--src-prefix=a/", "--dst-prefix=b/")


class Change(Struct, frozen=True):
    root: Path
    files: list[ChangedFile]
    before: Callable[[str], str | None]
    """The text of a file before the change, by its path under `root`. None if there was none."""
    listing: Callable[[], list[str]]
    """The paths that there were before the change."""


def from_git(cwd: Path, base: str = "", *, staged: bool = False) -> Change:
    """`base` is a revision or a range. A revision counts from where the history left it, as in a pull request."""
    top = _git(cwd, "rev-parse", "--show-toplevel", check=False).rstrip("\n")
    if not top:
        raise InputError(f"{cwd}: not in a git repository that can be read. Give a diff on standard input with -")
    root = Path(top)
    first, dots, last = base.partition("..." if "..." in base else "..")
    head = [_commit(root, last or "HEAD")] if dots else ["--cached"] * staged
    if not (base or _git(root, "rev-parse", "--verify", "--quiet", "HEAD", check=False)):
        start = _git(root, "hash-object", "-t", "tree", os.devnull).strip()
    elif dots == ".." or (staged and not base):
        start = _commit(root, first or "HEAD")
    else:
        start = _merge_base(root, (first or "HEAD") if base else _default_branch(root), head[0] if dots else "HEAD")
    files = read_diff(_git(root, *_DIFF.split(), *_PREFIXES, start, *head, "--"), "git diff")
    if any(each.binary for each in files) and any(each.path.endswith(".gitattributes") for each in files):
        # A change can mark its own files as binary.
        files = read_diff(_git(root, *_DIFF.split(), *_PREFIXES, "--text", start, *head, "--"), "git diff")
    if not head:
        untracked = _git(root, "ls-files", "-z", "--others", "--exclude-standard").split("\0")
        files += [new_file(name, _on_disk(root, name) or "\0") for name in untracked if name]

    def before(path: str) -> str | None:
        return _git(root, "cat-file", "blob", f"{start}:{path}", check=False) or None

    return Change(root, files, before, lambda: _git(root, "ls-tree", "-rz", "--name-only", start).split("\0")[:-1])


def from_diff(cwd: Path, text: str) -> Change:
    """The files on disk stand for the base. Where the diff has been applied to one already, it is undone."""
    root, files = paths.project_root(cwd), read_diff(text, "stdin")
    by_earlier, new = {each.earlier: each for each in files}, {each.path for each in files if each.path != each.earlier}

    def before(path: str) -> str | None:
        if (changed := by_earlier.get(path)) is None:
            return None if path in new else _on_disk(root, path)
        text = "" if changed.deleted else _on_disk(root, changed.path) or _on_disk(root, path) or ""
        for old, now in ((side(hunk, "-"), side(hunk, "+")) for hunk in changed.hunks):
            applied = now in text + "\n" and not (now in old and old in text + "\n")
            text = (text + "\n").replace(now, old, 1) if applied else text or old
        return text

    def listing() -> list[str]:
        known = _git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", check=False).split("\0")
        return sorted({*known, *os.listdir(root), *by_earlier} - new - {""})

    return Change(root, files, before, listing)


def _on_disk(root: Path, name: str) -> str | None:
    path = Path(os.path.realpath(root / name.replace("\0", "")))
    if not (path.is_relative_to(root.resolve()) and path.is_file()) or path.stat().st_size > MAX_FILE_BYTES:
        return None
    return path.read_text("utf-8-sig", "replace")


def _default_branch(root: Path) -> str:
    """GitHub Actions names the branch that a pull request is for."""
    given = os.environ.get("GITHUB_BASE_REF")
    for name in (f"origin/{given}",) if given else _USUAL_BRANCHES:
        if _git(root, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}", check=False):
            return name
    raise InputError(f"cannot tell the default branch. Name it with --base. {_shallow(root)}".strip())


def _commit(root: Path, name: str) -> str:
    found = _git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}", check=False)
    if not found:
        raise InputError(f"{name}: no such commit in {root}. {_shallow(root)}".strip())
    return found.strip()


def _merge_base(root: Path, base: str, head: str) -> str:
    if found := _git(root, "merge-base", _commit(root, base), head, check=False).strip():
        return found
    raise InputError(f"{base}: shares no history with the change. {_shallow(root)}".strip())


def _shallow(root: Path) -> str:
    return _DEEPEN if _git(root, "rev-parse", "--is-shallow-repository").strip() == "true" else ""


def _git(folder: Path, *arguments: str, check: bool = True) -> str:
    try:
        done = subprocess.run([*_GIT, *arguments], cwd=folder, input=b"", capture_output=True)
    except FileNotFoundError as error:
        if check:
            raise InputError("git is not installed. Give a diff on standard input with -") from error
        return ""
    if check and done.returncode:
        raise InputError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    if len(done.stdout) > MAX_BYTES:
        raise InputError(f"git {arguments[0]}: its output is larger than the limit of {MAX_BYTES:,} bytes")
    return "" if done.returncode else done.stdout.decode("utf-8-sig", "replace")
