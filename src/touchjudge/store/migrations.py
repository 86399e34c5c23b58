"""Numbered migrations. A released one never changes, and a new one only adds, as an older daemon may still run."""

import sqlite3

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE sessions (key TEXT PRIMARY KEY, project TEXT NOT NULL, at REAL NOT NULL, state BLOB NOT NULL)",
        "CREATE INDEX sessions_by_time ON sessions (at)",
        """CREATE TABLE records (id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, session TEXT NOT NULL,
            project TEXT NOT NULL, line INTEGER NOT NULL, rubric TEXT NOT NULL, state TEXT NOT NULL,
            answers TEXT NOT NULL, hosted TEXT)""",
        """CREATE TABLE labels (record INTEGER NOT NULL REFERENCES records, question TEXT NOT NULL,
            truth TEXT NOT NULL, at REAL NOT NULL, PRIMARY KEY (record, question))""",
        """CREATE TABLE findings (id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, session TEXT NOT NULL,
            project TEXT NOT NULL, action TEXT NOT NULL, finding TEXT NOT NULL, done TEXT NOT NULL, record INTEGER)""",
        """CREATE TABLE late (id INTEGER PRIMARY KEY, session TEXT NOT NULL, capability TEXT NOT NULL,
            finding TEXT NOT NULL)""",
        """CREATE TABLE errors (id INTEGER PRIMARY KEY, at REAL NOT NULL, place TEXT NOT NULL,
            message TEXT NOT NULL, trace TEXT NOT NULL)""",
        """CREATE TABLE entries (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, project TEXT NOT NULL,
            at REAL NOT NULL, data TEXT NOT NULL)""",
        "CREATE INDEX entries_by_kind ON entries (kind, project, id)",
        "CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
        "CREATE INDEX records_by_place ON records (session, line)",
        "CREATE INDEX records_by_rubric ON records (rubric, id)",
        "CREATE INDEX findings_by_session ON findings (session)",
        """CREATE TABLE spending (day TEXT NOT NULL, model TEXT NOT NULL, requests INTEGER NOT NULL,
            input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, cost_usd REAL NOT NULL,
            latency_ms REAL NOT NULL, PRIMARY KEY (day, model))""",
    ),
)


def migrate(db: sqlite3.Connection) -> None:
    if _version(db) >= len(MIGRATIONS):
        return
    with db:
        db.execute("BEGIN IMMEDIATE")
        for number in range(_version(db), len(MIGRATIONS)):
            for statement in MIGRATIONS[number]:
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {number + 1}")


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
