"""Where the user's files and the project are."""

import os
from collections.abc import Iterable
from pathlib import Path

import platformdirs


def config_folder() -> Path:
    return platformdirs.user_config_path("touchjudge", appauthor=False)


def state_folder() -> Path:
    return platformdirs.user_state_path("touchjudge", appauthor=False)


def cache_folder() -> Path:
    return platformdirs.user_cache_path("touchjudge", appauthor=False)


def project_root(cwd: Path) -> Path:
    """The checkout that holds `cwd`, or else the nearest folder with a project file, or else `cwd`."""
    folders = (cwd, *cwd.parents)
    marked = (folder for name in (".git", ".touchjudge.toml") for folder in folders if os.path.exists(folder / name))
    return next(marked, cwd)


def project_identity(root: Path) -> Path:
    """The main checkout of `root`, so that all worktrees of a repository are one project."""
    link = root / ".git"
    if os.path.isfile(link):
        target = (root / link.read_text("utf-8", errors="replace").removeprefix("gitdir:").strip()).resolve()
        if target.parent.name == "worktrees":
            repository = target.parent.parent
            return repository.parent if repository.name == ".git" else repository
    return root.resolve()


def is_under(path: str, folders: Iterable[str]) -> bool:
    """Whether `path` is one of `folders`, as a user would write them, or inside one."""
    return any(Path(path).resolve().is_relative_to(os.path.realpath(os.path.expanduser(each))) for each in folders)
