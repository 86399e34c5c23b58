"""OpenCode's SQLite file, opened read-only. One session in it is named `FILE#SESSION`."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from touchjudge.errors import InputError
from touchjudge.hosts.rows import NoTranscriptError, Row, as_row, as_text, decode, seconds


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def locate(path: Path) -> tuple[Path, str] | None:
    """The database and the session id, if `path` names a stored session."""
    name, _, session = path.name.rpartition("#")
    if name and not path.exists() and path.with_name(name).is_file():
        return path.with_name(name), session
    return None


def sessions(path: Path) -> list[tuple[str, float]]:
    """Each session's name and the time of its last change, oldest first."""
    with _opened(path) as connection:
        rows = connection.execute("SELECT id, time_updated FROM session ORDER BY time_created, id")
        return [(f"{path}#{as_text(id)}", seconds(updated) or 0) for id, updated in rows]


def export(path: Path, session: str) -> Row:
    with _opened(path) as connection:
        connection.execute("BEGIN")
        about = connection.execute("SELECT directory, parent_id FROM session WHERE id = ?", (session,)).fetchone()
        if about is None:
            raise InputError(f"{path}: no session {session}")
        query = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
        messages: dict[str, Row] = {
            id: {"info": as_row(decode(data)), "parts": []} for id, data in connection.execute(query, (session,))
        }
        query = "SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id"
        for message, data in connection.execute(query, (session,)):
            if message in messages:
                messages[message]["parts"].append(decode(data))
    return {"info": {"id": session, "directory": about[0], "parentID": about[1]}, "messages": list(messages.values())}


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as connection:
            yield connection
    except sqlite3.Error as error:
        raise NoTranscriptError(f"{path}: not a readable OpenCode database: {error}") from error
