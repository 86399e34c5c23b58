"""An installer's plan of file changes: shown, or carried out with backups."""

import contextlib
import difflib
import os
import shutil
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from msgspec import Struct

from touchjudge.errors import InputError
from touchjudge.files import replace_text


class FileChange(Struct, frozen=True):
    """`text` is the whole new content, and None removes the file."""

    path: Path
    text: str | None
    shared: bool = False
    """The file also holds other people's settings, so it is backed up first."""
    within: Path | None = None
    """After a removal, folders left empty go too, up to but not including this one."""


def outstanding(plan: Iterable[FileChange]) -> list[FileChange]:
    """The changes that are not in place yet."""
    return [change for change in plan if _current(change.path) != change.text]


def difference(change: FileChange) -> str:
    before, after = (_current(change.path) or "").splitlines(), (change.text or "").splitlines()
    # No lines of context: a neighbouring setting may be a key.
    return "\n".join(difflib.unified_diff(before, after, str(change.path), str(change.path), n=0, lineterm=""))


def apply(plan: Iterable[FileChange]) -> list[Path]:
    """Make every change or none, and give the backups made."""
    backups: list[Path] = []
    with contextlib.ExitStack() as undo:
        for change in outstanding(plan):
            try:
                before = _current(change.path)
                if change.shared and before is not None:
                    if not os.access(change.path, os.W_OK):
                        raise InputError(f"{change.path}: read-only, so nothing was changed")
                    backups.append(_back_up(change.path))
                _write(change)
            except OSError as error:
                raise InputError(f"{change.path}: {error.strerror}, so nothing was changed") from error
            undo.callback(_write, FileChange(change.path, before))
        undo.pop_all()
    return backups


def _current(path: Path) -> str | None:
    try:
        return path.read_bytes().decode("utf-8", errors="replace")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _write(change: FileChange) -> None:
    if change.text is not None:
        replace_text(change.path, change.text)
        return
    change.path.unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        for folder in change.path.parents:
            if change.within not in folder.parents:
                break
            folder.rmdir()


def _back_up(path: Path) -> Path:
    """An earlier backup is never replaced, since the first one is the file as it was before us."""
    for number in count(1):
        backup = path.with_name(f"{path.name}.touchjudge-{number}.bak")
        if not backup.exists() or backup.read_bytes() == path.read_bytes():
            break
    shutil.copy2(path, backup)
    return backup
