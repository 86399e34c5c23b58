"""What the user typed. No payload says so, but the terminal interface logs each line, and `gemini -p` logs none."""

import contextlib
import json
import os
import re
from pathlib import Path

from touchjudge.events import MARK, Session
from touchjudge.hosts.gemini.transcript import own_words
from touchjudge.hosts.rows import as_row, joined
from touchjudge.hosts.tail import newest_rows

_ENTRY = re.compile(r'"sessionId": "([^"]*)",[^{}]{0,200}?"message": ("(?:[^"\\]|\\.)*+")')


def last_line(session: Session) -> str:
    """Empty if the session was never in the terminal interface."""
    log = Path(session.transcript).parent.parent / "logs.json"
    with contextlib.suppress(OSError, ValueError, IndexError), log.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 2**17, 0))
        lines = [line for id, line in _ENTRY.findall(file.read().decode(errors="replace")) if id == session.id]
        return str(json.loads(lines[-1])).strip()
    return ""


def can_ask(session: Session) -> bool:
    """Whether this turn's prompt was typed there. Under `-p`, even in a resumed session, an ask waits for ever."""
    if line := last_line(session):
        for row in map(as_row, newest_rows(session.transcript, b'"type":"user"')):
            shown = own_words(joined(row.get("displayContent") or row.get("content")))
            if shown and not shown.startswith(MARK):
                return shown == line
    return False
