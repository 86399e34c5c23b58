"""What the index knows of each file, for `status` and for finding a note by its id."""

from collections import Counter
from pathlib import Path

from msgspec import Struct

from touchjudge.vault import beyin
from touchjudge.vault.index import Index
from touchjudge.vault.relations import DUPLICATE


class Listed(Struct, frozen=True):
    path: str
    id: str
    project: str
    hidden: str
    fault: str


class Problem(Struct, frozen=True):
    path: str
    cause: str


class Status(Struct, frozen=True):
    """`hidden` counts notes by reason. Folders that are never opened are not counted."""

    vault: str
    index: str
    beyin: bool
    notes: int
    hidden: dict[str, int]
    problems: list[Problem]


def listing(root: Path, seconds: float | None = None) -> list[Listed]:
    query = "SELECT path, id, project, hidden, fault FROM notes ORDER BY path"
    return Index(root).read(lambda db: [Listed(*row) for row in db.execute(query)], seconds)


def status(root: Path, seconds: float | None = None) -> Status:
    notes = listing(root, seconds)
    hidden = Counter(note.hidden for note in notes if note.hidden)
    problems = [
        Problem(note.path, note.fault or f"another note also has the id {note.id}")
        for note in notes
        if note.fault or note.hidden == DUPLICATE
    ]
    shown = len(notes) - hidden.total()
    return Status(str(root), str(Index(root).path), beyin.is_installed(root), shown, dict(hidden), problems)
