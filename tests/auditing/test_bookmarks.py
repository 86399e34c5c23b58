"""A session that has grown is read from where the last audit stopped, with the same result."""

import base64
import re
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest

import touchjudge
from tests.sessions import edit, read, rows
from tests.transcripts import EXAMPLES, RECORDED, claims_a_pass, save
from touchjudge import paths
from touchjudge.auditing import bookmarks
from touchjudge.engine import Engine

FILES = sorted(path for folder in (EXAMPLES, RECORDED) for path in folder.rglob("*.jsonl"))


@pytest.fixture(autouse=True)
def every_session_is_long(monkeypatch):
    monkeypatch.setattr(bookmarks, "WORTH_IT_BYTES", 0)


@pytest.mark.parametrize("source", FILES, ids=lambda path: path.name)
def test_growing_line_by_line_ends_as_one_audit_does(source):
    lines, path = source.read_bytes().splitlines(keepends=True), Path("s.jsonl")
    for end in (*range(len(lines) // 4 + 1, len(lines), 1 + len(lines) // 12), len(lines)):
        path.write_bytes(b"".join(lines[:end]))
        grown = touchjudge.audit(path)
    assert grown == touchjudge.audit(path, cache=False)


@pytest.mark.parametrize(("claim", "first_line"), [("All 3 tests pass.", 6), ("All 3 tests fail.", 1)])
def test_only_what_is_new_is_judged_unless_the_old_part_changed(monkeypatch, claim, first_line):
    touchjudge.audit(save("s.jsonl", claims_a_pass()))
    judged, handle = [], Engine.handle
    monkeypatch.setattr(Engine, "handle", lambda engine, event: judged.append(event.line) or handle(engine, event))
    touchjudge.audit(save("s.jsonl", claims_a_pass(claim=claim) + claims_a_pass()))
    assert min(judged) == first_line


def test_a_bookmark_holds_no_secret():
    token = "ghp_" + "a1" * 18
    calls = [
        read(".env", "DATABASE=plain-words\nA=1"),
        read("app.py", f"x = 1\nkey = '{token}'"),
        edit("a.py", "a", "b"),
    ]
    touchjudge.audit(save("s.jsonl", rows(f"Use {token}", calls, f"It is {token}")))
    with closing(sqlite3.connect(paths.cache_folder() / "audits.sqlite3")) as db:
        ((entry,),) = db.execute("SELECT entry FROM reports")
    state = zlib.decompress(base64.b64decode(re.search(rb'"state":"([^"]+)"', entry)[1]))
    assert b"x = 1" in state and token.encode() not in state and b"plain-words" not in state
