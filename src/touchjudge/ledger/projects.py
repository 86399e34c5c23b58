"""One name for all worktrees and checkouts of a repository."""

import os
import re
from functools import lru_cache
from pathlib import Path

from touchjudge import paths
from touchjudge.ledger import reach, worktree

# Where tools put worktrees, each with the repository's name as its group.
_WORKTREES = (
    re.compile(r"/\.codex/worktrees/[^/]+/([^/]+)"),
    re.compile(r"/(?:\.cursor/worktrees|conductor/workspaces)/([^/]+)/"),
    re.compile(r"^/(?:Users|home)/[^/]+/\.?worktrees/([^/]+)/"),
    re.compile(r"/([^/]+?)(?:/\.claude/|/\.git/|/\.?|[.-])worktrees/"),
    re.compile(r"/wt/([^/]+)/"),
)


@lru_cache(maxsize=1024)
def project_name(cwd: str) -> str:
    """By the repository's origin, or else its main checkout. A folder that is not here is known by its path alone."""
    is_here = os.path.isabs(cwd) and os.access(cwd, os.X_OK)
    if is_here and (root := paths.project_root(Path(cwd))).joinpath(".git").exists():
        origin = (worktree.git(str(root), "config", "--local", "--get", "remote.origin.url") or "").strip()
        name = re.split(r"[/:\\]", origin.rstrip("/").removesuffix("/.git"))[-1]
        return (name or paths.project_identity(root).name).removesuffix(".git")
    folder = cwd.replace("\\", "/").rstrip("/")
    named = (found[1] for pattern in _WORKTREES if (found := pattern.search(folder)))
    return next(named, reach.likely_root(folder).rpartition("/")[2])
