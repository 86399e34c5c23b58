"""Running the real hook command, and writing its payloads."""

import json
import os
import subprocess
import time
from contextlib import suppress

from touchjudge.hosts.hook_command import hook_command
from touchjudge.runtime import daemons
from touchjudge.store.store import Store

ENFORCE = '[conduct]\nmode = "enforce"\nconstraints = ["Do not edit files under migrations/"]\n'


def payload(event, session="one", **fields):
    return {"hook_event_name": event, "session_id": session, "cwd": os.getcwd(), **fields}


def forbidden(session="one", **fields):
    given = {"file_path": f"{os.getcwd()}/migrations/1.sql", "content": "DROP TABLE users;"}
    return payload("PreToolUse", session, tool_name="Write", tool_input=given, tool_use_id="w", **fields)


def edited(session="one", **fields):
    given = {"file_path": f"{os.getcwd()}/app.py", "old_string": "x = 1", "new_string": "x = 2"}
    return payload("PostToolUse", session, tool_name="Edit", tool_input=given, tool_response={}, **fields)


def ran(command, output, session="one", **fields):
    given = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": output}}
    return payload("PostToolUse", session, **given, **fields)


def claim(session="one", **fields):
    return payload("Stop", session, last_assistant_message="All tests pass.", **fields)


def start(data, command=None, **variables):
    """Unless a test is about the deadline, it is long, so that a busy machine changes no result."""
    environment = {**os.environ, "TOUCHJUDGE_DEADLINE_MS": "30000", **variables}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen(command or hook_command("claude-code"), shell=True, env=environment, **pipes)
    if data is not None:
        # A command that cannot start may be gone before it is given its input.
        with suppress(BrokenPipeError), process.stdin:
            process.stdin.write(data if isinstance(data, bytes) else json.dumps(data).encode())
    return process


def answer(process):
    with process:
        printed = process.stdout.read()
        assert process.wait(60) == 0
    return json.loads(printed) if printed else {}


def hook(data, command=None, **variables):
    return answer(start(data, command, **variables))


def denied(reply):
    return reply.get("hookSpecificOutput", {}).get("permissionDecision") == "deny"


def daemon_pid():
    (pid,) = daemons.running().values()
    return pid


def rows(query):
    store = Store()
    try:
        return store.db.execute(query).fetchall()
    finally:
        store.close()


def swallowed():
    return [message for (message,) in rows("SELECT message FROM errors")]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
