"""What the index knows of each file, for `status` and for finding a note by its id."""

from collections import Counter

from msgspec import Struct

from touchjudge.text import printable
from touchjudge.vault import beyin, layout
from touchjudge.vault.index import Index
from touchjudge.vault.relations import DUPLICATE
from touchjudge.vault.selection import NOT_A_NOTE, Selection


class Listed(Struct, frozen=True):
    path: str
    id: str
    project: str
    hidden: str
    fault: str


class Problem(Struct, frozen=True):
    path: str
    cause: str


class Hidden(Struct, frozen=True):
    path: str
    reason: str


class Status(Struct, frozen=True):
    """`folders` counts the notes that can be found by their top folder, and `hidden` the others by reason."""

    vault: str
    index: str
    beyin: bool
    notes: int
    hidden: dict[str, int]
    problems: list[Problem]
    folders: dict[str, int]
    hidden_notes: list[Hidden]


def listing(selection: Selection, seconds: float | None = None) -> list[Listed]:
    query = "SELECT path, id, project, hidden, fault FROM notes ORDER BY path"
    return Index(selection).read(lambda db: [Listed(*row) for row in db.execute(query)], seconds)


def status(selection: Selection, seconds: float | None = None) -> Status:
    root, notes = selection.root, listing(selection, seconds)
    reasons = {note.path: note.hidden for note in notes}
    for path in layout.all_markdown(root).keys() - reasons.keys():
        reasons[printable(path)] = selection.reason(path) or "a link, or a name that cannot be shown"
    hidden = [Hidden(path, reason) for path, reason in sorted(reasons.items()) if reason not in ("", NOT_A_NOTE)]
    problems = [
        Problem(note.path, note.fault or f"another note also has the id {note.id}")
        for note in notes
        if note.fault or note.hidden == DUPLICATE
    ]
    folders = Counter(note.path[: note.path.find("/") + 1] or "./" for note in notes if not note.hidden)
    counts = dict(Counter(each.reason for each in hidden))
    index = str(Index(selection).path)
    return Status(str(root), index, beyin.is_installed(root), folders.total(), counts, problems, dict(folders), hidden)
