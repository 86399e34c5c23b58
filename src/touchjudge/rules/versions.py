"""An instruction file as it was when a session ran."""

import os
import posixpath
from functools import lru_cache

from touchjudge.ledger.worktree import git
from touchjudge.rules.instructions import MAX_BYTES, File, text_of

_LINK = "120000"


def text_at(file: File, time: float | None) -> str:
    """As it stands, where git cannot tell. Raises InputError."""
    is_there = os.path.isfile(file.path)
    if not (time and file.fence) or (is_there and os.path.getmtime(file.path) <= time):
        return text_of(file)
    folder, name = posixpath.split(os.path.realpath(file.path))
    versions = _versions(folder, name) if folder.startswith(os.path.realpath(file.fence)) else ()
    then = next((blob for committed, blob in versions if committed <= time), None)
    if then is None and not (versions and git(folder, "rev-list", "-1", f"--before=@{int(time)}", "HEAD")):
        return text_of(file)
    return _blob(folder, then) if then else ""


@lru_cache(maxsize=256)
def _versions(folder: str, name: str) -> tuple[tuple[int, str], ...]:
    """Newest first, each with its blob. That is empty where the file was removed or was a link."""
    options = ("--first-parent", "-m", "--raw", "--no-abbrev", "--no-renames", "--no-show-signature", "--format=%ct")
    found, time = [], 0
    for line in (git(folder, "log", *options, "--", f":(literal){name}") or "").split("\n"):
        if line.isdigit():
            time = int(line)
        elif line.startswith(":"):
            _, mode, _, blob, *_ = line.split()
            found.append((time, "" if mode == _LINK or not blob.strip("0") else blob))
    return tuple(found)


@lru_cache(maxsize=64)
def _blob(folder: str, blob: str) -> str:
    is_small = int(git(folder, "cat-file", "-s", blob) or MAX_BYTES) < MAX_BYTES
    return (git(folder, "cat-file", "blob", blob) or "") if is_small else ""
