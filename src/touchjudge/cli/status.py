import os
import sqlite3
from pathlib import Path

from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say
from touchjudge.config.load import load
from touchjudge.errors import InputError
from touchjudge.events import Session
from touchjudge.runtime.caller import Caller
from touchjudge.runtime.sessions import Sessions
from touchjudge.runtime.status import clock, modes

app = new_app()
_LATEST = "SELECT key, at FROM sessions WHERE project = ? AND key LIKE '%/' ORDER BY at DESC LIMIT 1"


@app.command()
def status(json: JsonFlag = False) -> None:
    """Show the modes, and what each capability has to say about this project's latest session."""
    sessions, settings = Sessions(), load(Path.cwd(), os.environ)
    try:
        key, at = sessions.store.db.execute(_LATEST, (settings.project,)).fetchone() or ("", 0.0)
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"{sessions.store.path}: {error}") from error
    host, _, id = key.removesuffix("/").partition("/")
    lines = sessions.status(Caller(Session(host, id, cwd=str(Path.cwd())), environment=os.environ, in_host=False))
    if json:
        latest = {"host": host, "id": id, "at": at} if key else None
        print_json({"project": settings.project, "modes": modes(settings), "session": latest, "lines": lines})
    else:
        latest_line = f"Latest session: {host} {id}, at {clock(at)}" if key else "No session in this project yet."
        say("\n".join([*lines, latest_line]))
