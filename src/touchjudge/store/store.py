"""The user's one database: session state, records, findings, rolling logs and swallowed errors."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from touchjudge import paths
from touchjudge.store.migrations import migrate

BUSY_SECONDS = 1.0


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

    def _open(self) -> sqlite3.Connection:
        from filelock import FileLock

        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        # SQLite does not wait for a busy database while it switches to WAL, so processes take turns to open it.
        with FileLock(self.path.with_suffix(".lock"), timeout=BUSY_SECONDS, mode=0o600):
            if not self.path.exists():
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            db = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None)
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            migrate(db)
        return db
