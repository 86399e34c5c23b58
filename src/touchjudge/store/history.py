"""Writing down what was judged, found and swallowed, within fixed bounds."""

import contextlib
import sqlite3
import time
import traceback
from collections.abc import Mapping
from typing import Any

import msgspec

from touchjudge.findings import Finding
from touchjudge.redaction import excerpt
from touchjudge.store.store import Store, is_damage

MAX_RECORDS = 3000
"""For each rubric, so that frequent tool results never push out the rare ends of turns."""
MAX_FINDINGS = 10_000
MAX_SESSIONS = 1000
MAX_ERRORS = 200
MAX_LATE = 1000
_PRUNE_EVERY = 100


def add_record(
    store: Store,
    session: str,
    project: str,
    line: int,
    rubric: str,
    state: Mapping[str, Any],
    answers: object,
    hosted: object,
) -> int:
    row = (time.time(), session, project, line, rubric, _json(state), _json(answers), _json(hosted) if hosted else None)
    return _insert(store, "records", "at, session, project, line, rubric, state, answers, hosted", row)


def latest_answers(store: Store, session: str, rubric: str) -> str:
    """As a JSON object, which is empty if the session has no such record."""
    query = "SELECT answers FROM records WHERE session = ? AND rubric = ? ORDER BY id DESC LIMIT 1"
    row = store.db.execute(query, (session, rubric)).fetchone()
    return str(row[0]) if row else "{}"


def add_finding(store: Store, session: str, project: str, finding: Finding, done: str, record: int | None) -> int:
    row = (time.time(), session, project, finding.action, _json(finding), done, record)
    return _insert(store, "findings", "at, session, project, action, finding, done, record", row)


def ids(store: Store, session: str) -> set[str]:
    query = "SELECT json_extract(finding, '$.id') FROM findings WHERE session = ? AND action != 'note'"
    return {id for (id,) in store.db.execute(query, (session,))}


def excuse(store: Store, session: str, check: str, count: int) -> None:
    store.db.execute(
        "UPDATE findings SET action = 'note', finding = json_set(finding, '$.action', 'note') WHERE id IN "
        "(SELECT id FROM findings WHERE session = ? AND action != 'note' AND json_extract(finding, '$.check') = ? "
        "ORDER BY id DESC LIMIT ?)",
        (session, check, count),
    )


def add_late(store: Store, session: str, capability: str, finding: Finding) -> None:
    _insert(store, "late", "session, capability, finding", (session, capability, _json(finding)))


def take_late(store: Store, session: str) -> list[tuple[str, Finding]]:
    """Findings that arrived after their event was answered, each with its capability."""
    rows = store.db.execute("SELECT id, capability, finding FROM late WHERE session = ?", (session,)).fetchall()
    store.db.executemany("DELETE FROM late WHERE id = ?", [row[:1] for row in rows])
    return [(capability, msgspec.json.decode(finding, type=Finding)) for _, capability, finding in rows]


def add_error(store: Store, place: str, error: BaseException) -> None:
    """Never raises: the store may be the very thing that failed. If it is damaged, a new one is started."""
    message = excerpt(f"{type(error).__name__}: {error}", 500)
    trace = excerpt("".join(traceback.format_exception(error)), 4000)
    with contextlib.suppress(OSError, sqlite3.Error):
        if is_damage(error):
            store.set_aside()
        with store.transaction() as db:
            _insert(store, "errors", "at, place, message, trace", (time.time(), place, message, trace))
            db.execute("DELETE FROM errors WHERE id <= (SELECT max(id) FROM errors) - ?", (MAX_ERRORS,))


def prune(store: Store) -> None:
    """A labelled record is never dropped. A record keeps its findings, which `replay` compares against."""
    with store.transaction() as db:
        db.executemany(
            "DELETE FROM records WHERE rubric = ?1 AND id NOT IN (SELECT record FROM labels) "
            "AND id <= (SELECT id FROM records WHERE rubric = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)",
            [(rubric, MAX_RECORDS) for (rubric,) in db.execute("SELECT DISTINCT rubric FROM records")],
        )
        db.execute(
            "DELETE FROM findings WHERE id <= (SELECT max(id) FROM findings) - ? "
            "AND NOT EXISTS (SELECT 1 FROM records WHERE records.id = record)",
            (MAX_FINDINGS,),
        )
        db.execute("DELETE FROM late WHERE id <= (SELECT max(id) FROM late) - ?", (MAX_LATE,))
        db.execute(
            "DELETE FROM sessions WHERE at < (SELECT at FROM sessions ORDER BY at DESC LIMIT 1 OFFSET ?)",
            (MAX_SESSIONS - 1,),
        )
        db.execute(
            "DELETE FROM facts WHERE (key GLOB 'off/*' OR key GLOB 'held/*' OR key GLOB 'changed/*' "
            "OR key GLOB 'permissions/*' OR key GLOB 'verifying/*' OR key GLOB 'instructions/*') "
            "AND substr(key, instr(key, '/') + 1) || '/' NOT IN (SELECT key FROM sessions) "
            "AND rowid < (SELECT max(rowid) FROM facts) - ?",
            (MAX_SESSIONS,),
        )
        db.execute(
            "DELETE FROM facts WHERE key GLOB 'rules/*' AND rowid < (SELECT max(rowid) FROM facts) - ? AND NOT EXISTS "
            "(SELECT 1 FROM facts AS held WHERE held.key GLOB 'instructions/*' "
            "AND instr(held.value, substr(facts.key, 7)))",
            (MAX_SESSIONS,),
        )


def _insert(store: Store, table: str, columns: str, row: tuple[object, ...]) -> int:
    """Columns are named, so that this release can still write once a later one has added some."""
    id = store.db.execute(f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' * len(row))})", row).lastrowid or 0
    if id % _PRUNE_EVERY == 0:
        prune(store)
    return id


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
