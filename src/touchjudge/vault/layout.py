"""Where a vault is, the files in it, and the projects that they belong to."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from touchjudge.errors import InputError
from touchjudge.files import read_json, validate

SUFFIXES = (".md", ".markdown")
TOOL_FOLDERS = ("node_modules", "__pycache__", ".git")


class Projects(Struct, frozen=True):
    """`.beyin-projects.json`: the project of the notes in each folder."""

    folders: dict[str, str] = {}
    shared_unscoped: bool = False

    def of(self, path: str) -> str:
        holders = [folder for folder in self.folders if path.startswith(folder.strip("/") + "/")]
        return self.folders[max(holders, key=len)] if holders else ""


def vault_root(path: str | os.PathLike[str]) -> Path:
    root = Path(os.path.realpath(os.path.expanduser(path)))
    if not os.path.isdir(root):
        raise InputError(f"{root}: the vault is not a folder. Make one with `touchjudge memory init PATH`.")
    return root


def vault_key(root: Path) -> str:
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:16]


def project_name(root: Path, identity: str) -> str:
    """What notes call the repository at `identity`, which its worktrees share. Empty for any other folder."""
    project = Path(identity)
    is_repository = (project / ".git").exists() or (project / "HEAD").exists()
    return project.name.removesuffix(".git") if identity and is_repository and not project.is_relative_to(root) else ""


def projects(root: Path) -> Projects:
    path = root / ".beyin-projects.json"
    return validate(read_json(path), Projects, path) if path.exists() else Projects()


def all_markdown(root: Path) -> dict[str, int]:
    """Every Markdown file that an agent could read in the vault, with its stamp."""
    return walk(
        root,
        lambda path: path.rpartition("/")[2] not in TOOL_FOLDERS,
        lambda path: path.lower().endswith(SUFFIXES),
        linked=True,
    )


def walk(root: Path, enter: Callable[[str], bool], take: Callable[[str], bool], *, linked: bool) -> dict[str, int]:
    """Each file's stamp, by its path in the vault. A stamp is about the time of the last edit."""
    stamps: dict[str, int] = {}
    folders = [""]
    for folder in folders:
        with suppress(OSError), os.scandir(f"{root}/{folder}") as entries:
            for entry in entries:
                path = folder + entry.name
                try:
                    if entry.is_file(follow_symlinks=linked):
                        if take(path):
                            stat = entry.stat()
                            stamps[path] = max(stat.st_ctime_ns, stat.st_mtime_ns) + stat.st_size
                    elif entry.is_dir(follow_symlinks=False) and enter(path):
                        folders.append(f"{path}/")
                except OSError:
                    continue
    return stamps
