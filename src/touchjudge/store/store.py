"""The user's one database: session state, records, findings, rolling logs and swallowed errors."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from touchjudge import paths
from touchjudge.store import locks
from touchjudge.store.migrations import migrate

BUSY_SECONDS = 1.0
SET_ASIDE = "set-aside"
"""The fact that names a damaged file, until the user has been told."""
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_damage(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE


class Store:
    """Opens on first use, with a connection for each thread."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or paths.state_folder() / "touchjudge.sqlite3"
        self._local = threading.local()

    @property
    def db(self) -> sqlite3.Connection:
        if getattr(self._local, "db", None) is None:
            self._local.db = self._open()
        db: sqlite3.Connection = self._local.db
        return db

    def close(self) -> None:
        """Close this thread's connection. The next use opens another."""
        if db := getattr(self._local, "db", None):
            self._local.db = None
            db.close()

    def refresh(self) -> None:
        """Let go of a file that has been removed or set aside, which SQLite would go on writing to."""
        if getattr(self._local, "db", None) and self._local.inode != self._inode():
            self.close()

    def set_aside(self) -> None:
        """Keep a damaged file under another name, and start a new one. Of several who noticed, only the first does."""
        aside = f"{self.path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        with self._opening():
            first = getattr(self._local, "inode", None) == self._inode()
            for suffix in ("", "-wal", "-shm") if first else ():
                with suppress(FileNotFoundError):
                    os.replace(f"{self.path}{suffix}", f"{aside}{suffix}")
        self.close()
        if first:
            self.set_fact(SET_ASIDE, aside)

    def trouble(self) -> str:
        """Why this process cannot keep a session here. Empty if it can."""
        try:
            self.refresh()
            with self.session_lock("doctor"):
                self.set_fact("doctor", time.time())
        except (OSError, sqlite3.Error) as error:
            return f"{self.path} cannot be written ({error})"
        return ""

    def session_lock(self, key: str) -> AbstractContextManager[object]:
        return locks.session_lock(self.path.parent, key)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing. Inside another transaction, it joins that one."""
        if self.db.in_transaction:
            yield self.db
            return
        with self.db as db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def session_state(self, key: str) -> bytes | None:
        row = self.db.execute("SELECT state FROM sessions WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def save_session(self, key: str, project: str, state: bytes) -> None:
        self.db.execute(
            "REPLACE INTO sessions (key, project, at, state) VALUES (?, ?, ?, ?)", (key, project, time.time(), state)
        )

    def fact(self, key: str) -> Any:
        row = self.db.execute("SELECT value FROM facts WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else None

    def set_fact(self, key: str, value: object) -> None:
        self.db.execute("REPLACE INTO facts (key, value) VALUES (?, ?)", (key, json.dumps(value)))

    def take_fact(self, key: str) -> Any:
        """The fact, which is then forgotten."""
        if (value := self.fact(key)) is not None:
            self.db.execute("DELETE FROM facts WHERE key = ?", (key,))
        return value

    def add_entry(self, kind: str, project: str, data: dict[str, Any], keep: int) -> None:
        with self.transaction() as db:
            db.execute(
                "INSERT INTO entries (kind, project, at, data) VALUES (?, ?, ?, ?)",
                (kind, project, time.time(), json.dumps(data)),
            )
            db.execute(
                "DELETE FROM entries WHERE kind = ?1 AND project = ?2 AND id <= "
                "(SELECT id FROM entries WHERE kind = ?1 AND project = ?2 ORDER BY id DESC LIMIT 1 OFFSET ?3)",
                (kind, project, keep),
            )

    def entries(self, kind: str, project: str | None = None) -> list[dict[str, Any]]:
        """Oldest first, each with its time under `at` and its `project`. No project means all of them."""
        query = "SELECT at, project, data FROM entries WHERE kind = ?1 AND (?2 IS NULL OR project = ?2) ORDER BY id"
        rows = self.db.execute(query, (kind, project))
        return [{"at": at, "project": owner, **json.loads(data)} for at, owner, data in rows]

    def clear_entries(self, kind: str, project: str) -> None:
        self.db.execute("DELETE FROM entries WHERE kind = ? AND project = ?", (kind, project))

    def _inode(self) -> int | None:
        try:
            return os.stat(self.path).st_ino
        except OSError:
            return None

    def _opening(self) -> AbstractContextManager[object]:
        """SQLite does not wait for a busy database while it switches to WAL, so processes take turns to open it."""
        return locks.file_lock(self.path.with_suffix(".lock"), BUSY_SECONDS)

    def _open(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with self._opening():
            if not self.path.exists():
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            self._local.inode = self._inode()
            db = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None)
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            migrate(db)
        return db


class MemoryStore(Store):
    """Stands in while the file cannot be written. It lasts as long as its process, and all threads share it."""

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.RLock()
        self._db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        migrate(self._db)

    @property
    def db(self) -> sqlite3.Connection:
        return self._db

    def session_lock(self, key: str) -> AbstractContextManager[object]:
        return self._lock
