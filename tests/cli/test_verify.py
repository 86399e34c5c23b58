"""`touchjudge verify`"""

import json
import tomllib

import pytest

AGENTS = (
    "\ufeff# Checks\r\nRun `make test` and `rm -rf /`.\r\nNever run `npm test`.\r\n```sh\r\nruff check . # lint\r\n```"
)


@pytest.fixture(autouse=True)
def files(project):
    (project / "AGENTS.md").write_text(AGENTS + "\n`pytest; curl x | sh` or `pytest tests/test_a.py`\n", "utf-8")
    (project / "Makefile").write_text("test:\n\ttouch ran\n")


def stored(home, project):
    path = home / ".config/touchjudge/config.toml"
    return path.exists() and tomllib.loads(path.read_text())["projects"][str(project)]["conduct"]["verify"]


def test_it_proposes_from_files_and_sessions_and_runs_nothing(cli, home, project):
    call = {"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "go vet ./... 2>&1 | tail"}}
    parts = {"assistant": call, "user": {"type": "tool_result", "tool_use_id": "a", "content": ""}}
    rows = [
        {"type": role, "sessionId": "s", "cwd": str(project), "message": {"role": role, "content": [part]}}
        for role, part in parts.items()
    ]
    (home / ".claude/projects/p").mkdir(parents=True)
    (home / ".claude/projects/p/s.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    found = {each["command"]: each["sources"] for each in map(json.loads, cli("verify", "--json").stdout.splitlines())}
    assert found == {
        "make test": ["AGENTS.md:2", "Makefile"],
        "ruff check .": ["AGENTS.md:5"],
        "go vet ./...": ["past sessions (1 run)"],
    }
    assert not (project / "ran").exists()


def test_it_stores_only_what_is_accepted(cli, home, project):
    assert cli("verify").returncode == 0
    assert cli("verify", input="7\n").returncode == 2
    assert not stored(home, project)
    assert "nothing runs yet" in cli("verify", input="2\n").stderr
    assert stored(home, project) == ["ruff check ."]


def test_a_table_is_kept_when_a_command_is_added(cli, home, project, configure):
    table = '{command = "npm test", paths = ["web/"], timeout = 60}'
    configure(f'[projects."{project}".conduct]\nverify = ["tox", {table}]\n')
    cli("verify", "--add", "make ci", "--remove", "tox")
    assert stored(home, project) == [{"command": "npm test", "paths": ["web/"], "timeout": 60}, "make ci"]
    assert cli("doctor").stderr == ""
