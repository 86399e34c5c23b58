"""Reports of earlier audits. It may be deleted at any time, and a broken one only costs time."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from touchjudge import paths
from touchjudge.auditing.jobs import Audited, digest, stamp, standards
from touchjudge.auditing.report import SessionReport
from touchjudge.config.schema import Settings
from touchjudge.hosts.discovery import Source
from touchjudge.hosts.opencode import database

MAX_BYTES = 128 * 2**20


class _Entry(Struct, frozen=True):
    cwd: str
    settings: str
    audited: Audited


class Cache:
    """One entry for each path. The oldest go once the entries outgrow `limit`."""

    def __init__(self, limit: int = MAX_BYTES) -> None:
        self.file, self.limit = paths.cache_folder() / "audits.sqlite3", limit
        self.basis = digest(standards(), _installation())
        self.db: sqlite3.Connection | None = None
        with self._forgiving():
            self.db = self._open()

    def key(self, source: Source) -> str:
        if stored := database.locate(Path(source.path)):
            return self.basis + digest(database.export(*stored))
        with open(source.path, "rb") as file:
            return self.basis + hashlib.file_digest(file, "sha256").hexdigest()

    def get(self, source: Source, key: str, settings_in: Callable[[str], Settings]) -> tuple[Audited, bool] | None:
        """The latest audit of this path, if all but the transcript is as it was, and whether that is too.

        `settings_in` gives the settings that a session in this folder would be audited with now.
        """
        with self._forgiving():
            query = "SELECT entry, key FROM reports WHERE path = ? AND instr(key, ?) = 1"
            if self.db and (row := self.db.execute(query, (os.fsencode(source.path), self.basis)).fetchone()):
                entry = msgspec.json.decode(row[0], type=_Entry)
                same_subagents = all(stamp(path) == was for path, was in entry.audited.consulted.items())
                if same_subagents and digest(settings_in(entry.cwd)) == entry.settings:
                    return entry.audited, row[1] == key
        return None

    def holding(self, id: str) -> tuple[str, SessionReport] | None:
        """The path and the latest report of the session that has this finding."""
        with self._forgiving():
            query = "SELECT path, entry FROM reports WHERE instr(entry, ?) ORDER BY id DESC"
            for path, entry in self.db.execute(query, (f'"id":"{id}"'.encode(),)) if self.db else ():
                return os.fsdecode(path), msgspec.json.decode(entry, type=_Entry).audited.report
        return None

    def put(self, source: Source, key: str, cwd: str, settings: Settings, audited: Audited) -> None:
        with self._forgiving():
            if self.db and not audited.report.errors:
                entry = msgspec.json.encode(_Entry(cwd, digest(settings), audited))
                self.db.execute("REPLACE INTO reports VALUES (NULL, ?, ?, ?)", (os.fsencode(source.path), key, entry))

    def close(self) -> None:
        with self._forgiving():
            if self.db and self.db.total_changes:
                self.db.execute(
                    "DELETE FROM reports WHERE id IN (SELECT id FROM "
                    "(SELECT id, sum(length(entry)) OVER (ORDER BY id DESC) AS bytes FROM reports) WHERE bytes > ?)",
                    (self.limit,),
                )
        if self.db:
            self.db.close()
        self.db = None

    def _open(self) -> sqlite3.Connection:
        self.file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with suppress(FileExistsError):
            os.close(os.open(self.file, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        db = sqlite3.connect(self.file, timeout=1, isolation_level=None)
        db.executescript(
            "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
            "CREATE TABLE IF NOT EXISTS reports (id INTEGER PRIMARY KEY, path BLOB UNIQUE, key TEXT, entry BLOB)"
        )
        return db

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, sqlite3.OperationalError):
            return
        except sqlite3.DatabaseError:
            # The file is damaged. The next audit starts a new one.
            with suppress(OSError):
                self.file.unlink()


def _installation() -> int:
    """When the package last changed, since an install from a git branch keeps its version."""
    newest = 0
    for parent, folders, names in os.walk(Path(__file__).parent.parent):
        folders[:] = [name for name in folders if name != "__pycache__"]
        newest = max([newest, *((stamp(os.path.join(parent, name)) or (0, 0))[1] for name in names)])
    return newest
