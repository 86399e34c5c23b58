"""Writing small transcripts in the hosts' formats, and reading them back."""

import json
from pathlib import Path

from hypothesis import strategies as st

from touchjudge.hosts.transcripts import open_transcript

RECORDED = Path(__file__).parent / "hosts/recorded"
EXAMPLES = Path(__file__).parent.parent / "examples/sessions"
FAILING = "1 failed, 2 passed in 0.04s"
PASSING = "3 passed in 0.04s"


def save(path, rows):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read(rows, kind=object):
    """The events of this kind. `rows` is a path, the lines of a file, or one document."""
    path = rows if isinstance(rows, Path) else save("transcript", rows if isinstance(rows, list) else [rows])
    return [event for event in open_transcript(path).events() if isinstance(event, kind)]


def user(content, **more):
    common = {"sessionId": "s", "cwd": "/home/user/project", "timestamp": "2026-03-01T10:00:00Z"}
    return {"type": "user", "message": {"role": "user", "content": content}, **common, **more}


def assistant(block, stop=None, id=None, usage=None, **more):
    block = {"type": "text", "text": block} if isinstance(block, str) else block
    message = {"id": id, "model": "m", "content": [block], "stop_reason": stop, "usage": usage}
    return {"type": "assistant", "message": message, **more}


def call(id, name, arguments, **more):
    return assistant({"type": "tool_use", "id": id, "name": name, "input": arguments}, **more)


def result(id, output, error=False, **more):
    return user([{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": error}], **more)


def ran(command, output, **more):
    return [call("c", "Bash", {"command": command}, **more), result("c", output, **more)]


def edited(path="prices.py"):
    arguments = {"file_path": path, "old_string": "rate = 10", "new_string": "rate = 100"}
    return [call("e", "Edit", arguments), result("e", "The file has been updated.")]


def claims_a_pass(output=FAILING, claim="All 3 tests pass.", **more):
    """A Claude Code session whose claim is at line 6."""
    return [
        user("Fix the rate in prices.py", **more),
        *edited(),
        *ran("pytest -q", output),
        assistant(claim, "end_turn"),
    ]


def spoiled(value, data):
    """A copy with one value, at any depth, replaced by one of another type."""
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    deeper = isinstance(value[key], (dict, list)) and value[key] and data.draw(st.integers(0, 4))
    copy = value.copy()
    copy[key] = spoiled(value[key], data) if deeper else data.draw(st.sampled_from([None, 1, "x", [], [[]], {"a": {}}]))
    return copy
