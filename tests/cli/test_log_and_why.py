import json

import pytest

from touchjudge import Supervisor
from touchjudge.store.store import Store


@pytest.fixture
def recorded(configure):
    """A long prompt, which is only logged, and then an edit that is denied."""
    with Supervisor(constraints=["Do not edit files under tests/"], mode="enforce") as supervisor:
        supervisor.prompt("\x1b[2Jword " * 200)
        assert supervisor.before_tool("write", {"path": "tests/test_a.py", "content": "x = 1\n"}).deny


def rows(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_with_nothing_recorded_there_is_nothing_to_list_or_explain(cli):
    assert "No findings" in cli("log").stdout
    missing = cli("why", 7)
    assert (missing.returncode, missing.stdout) == (2, "")
    assert "no finding 7" in missing.stderr
    assert not Store().path.exists()


def test_log_lists_the_newest_last_and_filters(cli, recorded, home):
    listed = [row for row in rows(cli("log", "--json", "--here")) if row["action"] != "note"]
    assert [(row["check"], row["done"], row["host"]) for row in listed] == [
        ("brevity.prompt", "recorded", "python"),
        ("edit.violates_constraint", "denied", "python"),
    ]
    assert rows(cli("log", "--json", "--check", "brevity")) == listed[:1]
    assert rows(cli("log", "--json", "--here", cwd=home / "run")) == []
    newest = cli("log", "-n", 1).stdout
    assert "edit.violates_constraint" in newest
    assert "brevity" not in newest


def test_why_gives_the_state_the_answer_the_rule_and_what_was_done(cli, recorded):
    (listed,) = rows(cli("log", "--json", "--check", "edit.violates"))
    (row,) = rows(cli("why", listed["id"], "--json"))
    assert "tests/test_a.py" in json.dumps(row["state"])
    assert row["answer"]["probabilities"]["yes"] >= row["rule"]["when"]["at_least"]
    assert (row["rule"]["then"], row["done"]) == ("halt", "denied")
    text = cli("why", listed["id"]).stdout
    assert all(f"\n{heading} " in text for heading in ("State", "Answer", "Rule", "Done"))


def test_why_explains_a_mechanical_check_and_prints_no_escape_code(cli, recorded):
    text = cli("why", 1).stdout
    assert "asks no judge" in text
    assert "\x1b" not in text


def test_why_outlives_the_judges_record(cli, recorded):
    Store().db.execute("DELETE FROM records")
    (listed,) = rows(cli("log", "--json", "--check", "edit.violates"))
    assert "no longer kept" in cli("why", listed["id"]).stdout


def test_a_damaged_database_is_named(cli):
    path = Store().path
    path.parent.mkdir(parents=True)
    path.write_text("not a database, " * 100)
    done = cli("log")
    assert done.returncode == 2
    assert str(path) in done.stderr
