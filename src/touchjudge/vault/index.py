"""The FTS5 index of one vault. It is a cache: it lives outside the vault, and Markdown is the only truth."""

import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from touchjudge import __version__, paths
from touchjudge.redaction import quote, redact
from touchjudge.text import printable
from touchjudge.vault import layout, privacy, relations
from touchjudge.vault.notes import Note, read_note
from touchjudge.vault.passages import passages
from touchjudge.vault.selection import Selection
from touchjudge.vault.terms import index_terms

T = TypeVar("T")
_FORMAT = zlib.crc32(f"{__version__} 4".encode()) >> 1
_BATCH = 200
# A second edit within one tick of the file system's clock would leave a file's stamp as it was.
_TICK_NS = 20_000_000
_SCHEMA = f"""
BEGIN;
CREATE TABLE notes (
    number INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp INTEGER, sha256 TEXT, id TEXT, title TEXT, own_project TEXT,
    project TEXT, supersedes TEXT, fault TEXT, own_hidden TEXT, hidden TEXT, size INTEGER
);
CREATE VIRTUAL TABLE terms USING fts5(heading, body, tokenize = 'ascii');
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(terms, 'row');
CREATE TABLE summary (listing TEXT, related INTEGER, notes INTEGER, mean_size REAL, purge INTEGER);
INSERT INTO summary VALUES ('', NULL, 0, 0, 0);
PRAGMA user_version = {_FORMAT};
COMMIT;
"""


class IndexNotReadyError(Exception):
    """The time allowed ran out. What was indexed so far is kept."""


class Index:
    def __init__(self, selection: Selection) -> None:
        self.selection, self.root = selection, selection.root
        self.path = paths.cache_folder() / "vaults" / f"{layout.vault_key(self.root)}.sqlite3"

    def read(
        self, query: Callable[[sqlite3.Connection], T], seconds: float | None = None, *, afresh: bool = False
    ) -> T:
        """Catch up with the files, then run `query`. A damaged index is built again."""
        deadline = float("inf") if seconds is None else time.monotonic() + seconds
        files, projects = self.selection.files(), layout.projects(self.root)

        def attempt(file: Path | None) -> T:
            with closing(_open(file)) as db:
                self._catch_up(db, files, projects, deadline)
                return query(db)

        try:
            with self._lock(-1 if seconds is None else seconds):
                with suppress(sqlite3.DatabaseError):
                    if not afresh:
                        return attempt(self.path)
                self._discard()
                return attempt(self.path)
        except Timeout as error:
            raise IndexNotReadyError from error
        except (OSError, sqlite3.OperationalError):
            # An agent's sandbox or a full disk can keep us from the cache folder. That should cost only time.
            return attempt(None)

    def sync(self, *, full: bool = False) -> None:
        """Unlike a search, this also looks for damage in the parts of the index that it does not need."""
        self.read(lambda db: db.execute("INSERT INTO terms (terms) VALUES ('integrity-check')").close(), afresh=full)

    def _lock(self, seconds: float) -> FileLock:
        """One process at a time uses the index, so a rebuild never pulls it from under another."""
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        return FileLock(self.path.with_suffix(".lock"), timeout=seconds, mode=0o600)

    def _discard(self) -> None:
        for suffix in ("-wal", "-shm", ""):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def _catch_up(
        self, db: sqlite3.Connection, files: Mapping[str, int], projects: layout.Projects, deadline: float
    ) -> None:
        names = zlib.crc32("\n".join([*files, repr(projects)]).encode(errors="replace"))
        listing = f"{names} {hash(tuple(files.values()))}"
        if db.execute("SELECT 1 FROM summary WHERE listing = ?", (listing,)).fetchone():
            return
        known = dict(db.execute("SELECT path, stamp FROM notes"))
        changed = [path for path, stamp in files.items() if known.get(path) != stamp and printable(path) == path]
        db.execute("BEGIN")
        db.execute("UPDATE summary SET listing = ''")
        for path in known.keys() - files.keys():
            _forget(db, path)
        for count, path in enumerate(changed, 1):
            is_settled = abs(time.time_ns() - files[path]) > _TICK_NS
            listing = listing if is_settled else ""
            _store(db, read_note(self.root, path), files[path] if is_settled else 0)
            is_late = count < len(changed) and time.monotonic() > deadline
            if is_late or count % _BATCH == 0:
                db.execute("COMMIT")
                if is_late:
                    raise IndexNotReadyError
                db.execute("BEGIN")
        if db.execute("UPDATE summary SET related = ?1 WHERE related IS NOT ?1", (names,)).rowcount:
            _relate(db, projects)
        if db.execute("UPDATE summary SET purge = 0 WHERE purge").rowcount:
            # FTS5 only marks a row as deleted. Its words stay in the file until the segments are merged.
            db.execute("INSERT INTO terms (terms) VALUES ('optimize')")
        totals = "SELECT ?, count(*), coalesce(avg(size), 0) FROM notes WHERE own_hidden = ''"
        db.execute(f"UPDATE summary SET (listing, notes, mean_size) = ({totals})", (listing,))
        db.execute("COMMIT")


def _open(file: Path | None) -> sqlite3.Connection:
    """With no file, the index is in memory."""
    if file:
        os.close(os.open(file, os.O_CREAT | os.O_WRONLY, 0o600))
    db = sqlite3.connect(file or ":memory:", isolation_level=None)
    try:
        # Safe if a process is killed. A power cut can damage the file, which then is built again.
        db.execute("PRAGMA synchronous = OFF")
        db.execute("PRAGMA secure_delete = ON")
        if db.execute("PRAGMA user_version").fetchone()[0] != _FORMAT:
            # On an index in another format this fails as damage does, with the same cure.
            db.execute("PRAGMA journal_mode = WAL")
            db.executescript(_SCHEMA)
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db


def _forget(db: sqlite3.Connection, path: str) -> None:
    for (number,) in db.execute("DELETE FROM notes WHERE path = ? RETURNING number", (path,)).fetchall():
        if db.execute("DELETE FROM terms WHERE rowid = ?", (number,)).rowcount:
            db.execute("UPDATE summary SET purge = 1")
    db.execute("UPDATE summary SET related = NULL")


def _store(db: sqlite3.Connection, note: Note, stamp: int) -> None:
    """No word of a hidden note's title or body is stored."""
    same = "UPDATE notes SET stamp = ? WHERE path = ? AND sha256 = ?"
    if db.execute(same, (stamp, note.path, note.sha256)).rowcount:
        return
    hidden = privacy.why_hidden(note)
    number = _row_for(db, note, hidden)
    title, heading, body = ("", "", "") if hidden else (quote(note.title, 300), *_terms(note))
    row = (stamp, note.sha256, title, printable(note.fault), body.count(" "), number)
    db.execute("UPDATE notes SET (stamp, sha256, title, fault, size) = (?, ?, ?, ?, ?) WHERE number = ?", row)
    if not hidden:
        db.execute("REPLACE INTO terms (rowid, heading, body) VALUES (?, ?, ?)", (number, heading, body))


def _row_for(db: sqlite3.Connection, note: Note, hidden: str) -> int:
    """Most edits leave these columns alone. Only one that changes them has all notes related anew."""
    supersedes = note.fields("supersedes") if privacy.is_trusted(note) and hidden != privacy.REJECTED else ()
    columns = "path, id, own_project, supersedes, own_hidden"
    values = list(map(printable, (note.path, note.id, note.field("project"), "\n".join(supersedes), hidden)))
    if row := db.execute(f"SELECT number FROM notes WHERE ({columns}) = (?, ?, ?, ?, ?)", values).fetchone():
        return int(row[0])
    _forget(db, note.path)
    return db.execute(f"INSERT INTO notes ({columns}) VALUES (?, ?, ?, ?, ?)", values).lastrowid or 0


def _terms(note: Note) -> tuple[str, str]:
    """The terms of each name that the note goes by, and of each passage, a line apiece."""
    names = [note.title, Path(note.path).stem, *note.fields("aliases", "alias", "tags", "facts", "description")]
    heading = dict.fromkeys(index_terms(redact(name[:300])) for name in names)
    return "\n".join(heading), "\n".join(map(index_terms, passages(note)))


def _relate(db: sqlite3.Connection, projects: layout.Projects) -> None:
    columns = "path, id, supersedes, own_hidden, own_project, hidden, project"
    rows = db.execute(f"SELECT {columns} FROM notes").fetchall()
    displaced = relations.displaced([relations.Entry(*row[:3]) for row in rows])
    for path, _, _, own_hidden, own_project, *stored in rows:
        wanted = [own_hidden or displaced.get(path, ""), own_project or projects.of(path)]
        if wanted != stored:
            db.execute("UPDATE notes SET hidden = ?, project = ? WHERE path = ?", (*wanted, path))
