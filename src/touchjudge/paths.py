"""Where the user's files and the project are."""

import os
import sys
from collections.abc import Iterable
from functools import cache, lru_cache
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
    return _marked(upwards(cwd), cwd)


def outermost_root(cwd: Path) -> Path:
    """The top checkout around `cwd`, so that a submodule stays under the rules of the repository that holds it."""
    return _marked(upwards(cwd)[::-1], cwd)


@lru_cache(maxsize=256)
def upwards(folder: Path) -> tuple[Path, ...]:
    return folder, *folder.parents


def _marked(folders: tuple[Path, ...], otherwise: Path) -> Path:
    marked = (each for name in (".git", ".touchjudge.toml") for each in folders if os.path.exists(f"{each}/{name}"))
    return next(marked, otherwise)


@cache
def account_home() -> Path:
    """The home folder by the system's own record, whatever HOME says."""
    if sys.platform == "win32":
        return Path.home()
    import pwd

    try:
        return Path(pwd.getpwuid(os.getuid()).pw_dir)
    except KeyError:
        return Path.home()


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
