"""Which files of a vault are notes, and the vault's own settings for that."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

import platformdirs
from msgspec import Struct

from touchjudge.errors import InputError
from touchjudge.files import read_json, validate
from touchjudge.vault.privacy import is_sensitive_folder
from touchjudge.vault.words import fold

SUFFIXES = (".md", ".markdown")
_NOT_NOTES = frozenset(
    f"{name}.md" for name in "agents claude gemini codex skill hooks config settings instructions setup install".split()
)
_TOOL_FOLDERS = ("node_modules", "__pycache__", ".git")


class Projects(Struct, frozen=True):
    """`.beyin-projects.json`: the project of the notes in each folder."""

    folders: dict[str, str] = {}
    shared_unscoped: bool = False

    def of(self, path: str) -> str:
        holders = [folder for folder in self.folders if path.startswith(folder.strip("/") + "/")]
        return self.folders[max(holders, key=len)] if holders else ""


class _Runtime(Struct, frozen=True):
    state: str = ""


class _Exclusions(Struct, frozen=True):
    excluded_dirs: tuple[str, ...] = ()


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


def excluded_folders(root: Path) -> frozenset[str]:
    """The folders that the user told beyin to leave out, by name or by path."""
    runtime = root / ".beyin-runtime.json"
    state = validate(read_json(runtime), _Runtime, runtime).state if runtime.exists() else ""
    path = (root / state if state else platformdirs.user_state_path("beyin-v3") / vault_key(root)) / "index.json"
    names = validate(read_json(path), _Exclusions, path).excluded_dirs if path.exists() else ()
    return frozenset(fold(name.strip("/")) for name in names)


def is_open_folder(path: str, excluded: frozenset[str]) -> bool:
    """Whether search goes into this folder, given that it goes into the parent."""
    name = path.rpartition("/")[2]
    closed = name.startswith(".") or name in _TOOL_FOLDERS or path == "receipts" or is_sensitive_folder(name)
    return not closed and fold(name) not in excluded and fold(path) not in excluded


def is_note_name(name: str) -> bool:
    lowered = name.lower()
    return lowered.endswith(SUFFIXES) and lowered not in _NOT_NOTES and name[0] != "."


def searchable_files(root: Path) -> dict[str, int]:
    """Each path that search covers, with a stamp that any edit changes: about the time of that edit."""
    excluded = excluded_folders(root)
    return _walk(root, lambda path: is_open_folder(path, excluded), is_note_name, linked=False)


def all_markdown(root: Path) -> dict[str, int]:
    """The same for every Markdown file that an agent could read in the vault."""
    return _walk(
        root,
        lambda path: path.rpartition("/")[2] not in _TOOL_FOLDERS,
        lambda name: name.lower().endswith(SUFFIXES),
        linked=True,
    )


def _walk(root: Path, enter: Callable[[str], bool], take: Callable[[str], bool], *, linked: bool) -> dict[str, int]:
    """This runs before every prompt. Listing by descriptor spares the kernel a path lookup for each file."""
    stamps: dict[str, int] = {}
    folders = [""]
    for folder in folders:
        try:
            descriptor = os.open(f"{root}/{folder}", os.O_RDONLY | os.O_DIRECTORY)
        except OSError:
            continue
        try:
            for entry in os.scandir(descriptor):
                name = entry.name
                try:
                    if entry.is_file(follow_symlinks=linked):
                        if take(name):
                            stat = entry.stat()
                            stamps[folder + name] = max(stat.st_ctime_ns, stat.st_mtime_ns) + stat.st_size
                    elif entry.is_dir(follow_symlinks=False) and enter(folder + name):
                        folders.append(f"{folder}{name}/")
                except OSError:
                    continue
        finally:
            os.close(descriptor)
    return stamps
