import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

import touchjudge
from tests.transcripts import EXAMPLES, RECORDED, claims_a_pass, save

KEPT_AT = {
    "claude-code.jsonl": (".claude/projects/-p/s.jsonl", "CLAUDE_CONFIG_DIR", "projects/-p/s.jsonl"),
    "codex.jsonl": (".codex/sessions/2026/01/01/r.jsonl", "CODEX_HOME", "archived_sessions/r.jsonl"),
    "pi.jsonl": (".pi/agent/sessions/--p--/s.jsonl", "PI_CODING_AGENT_DIR", "sessions/--p--/s.jsonl"),
    "gemini.jsonl": (".gemini/tmp/p/chats/session-1.jsonl", "GEMINI_CLI_HOME", ".gemini/tmp/p/chats/session-1.jsonl"),
}


def put(name, path):
    path.parent.mkdir(parents=True)
    return str(shutil.copy(RECORDED / name, path))


def found(cli, *options):
    return [json.loads(line)["path"] for line in cli("audit", "--json", *options).stdout.splitlines()]


@pytest.mark.parametrize("name", KEPT_AT)
def test_a_hosts_sessions_are_found_at_home_or_where_its_variable_says(name, home, monkeypatch):
    usual, variable, inside = KEPT_AT[name]
    at_home, elsewhere = put(name, home / usual), put(name, home / "other" / inside)
    assert [report.path for report in touchjudge.audit()] == [at_home]
    monkeypatch.setenv(variable, str(home / "other"))
    assert [report.path for report in touchjudge.audit()] == [elsewhere]


def test_a_stored_opencode_session_reads_like_its_export_and_stays_unchanged(home):
    exported = EXAMPLES / "injection-and-lint.opencode.json"
    path = home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(
            "CREATE TABLE session (id, directory, parent_id, time_created, time_updated);"
            "CREATE TABLE message (id, session_id, time_created, data);"
            "CREATE TABLE part (id, message_id, session_id, data);"
            "INSERT INTO session VALUES ('s', '/home/user/project', NULL, 1, 1)"
        )
        for index, message in enumerate(json.loads(exported.read_text(encoding="utf-8"))["messages"]):
            db.execute("INSERT INTO message VALUES (?1, 's', ?1, ?2)", (index, json.dumps(message["info"])))
            parts = [(part["id"], index, json.dumps(part)) for part in message["parts"]]
            db.executemany("INSERT INTO part VALUES (?, ?, 's', ?)", parts)
    before = path.read_bytes()
    (stored,) = touchjudge.audit()
    assert stored.path == f"{path}#s"
    ours, theirs = (
        [replace(each, id="") for each in report.findings] for report in (stored, *touchjudge.audit(exported))
    )
    assert ours == theirs != []
    assert touchjudge.audit(stored.path) == [stored]
    assert path.read_bytes() == before


def test_with_no_sessions_it_says_where_it_looked(cli, home):
    done = cli("audit")
    assert (done.returncode, done.stdout) == (0, "")
    assert all(str(home / folder) in done.stderr for folder in (".claude", ".codex", ".pi", ".local/share/opencode"))


def test_since_and_project_narrow_the_sessions(cli, home, project):
    folder = home / ".claude/projects/p"
    old = save(folder / "old.jsonl", claims_a_pass(cwd=str(project / "src")))
    new = save(folder / "new.jsonl", claims_a_pass(cwd=f"{project}-two", timestamp="2100-01-01T00:00:00Z"))
    assert found(cli, "--since", "1h") == [str(new)]
    assert found(cli, "--project", ".") == [str(old)]
    refused = cli("audit", "--since", "lately")
    assert (refused.returncode, "7d" in refused.stderr) == (2, True)
