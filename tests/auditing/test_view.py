"""What an audit shows by default, and what it suggests."""

import json
import re
import shlex

import pytest

from tests.transcripts import EXAMPLES, assistant, claims_a_pass, edited, ran, save, user


def shown_checks(text):
    return re.findall(r"(?m)^(?:note|warn|escalate|halt)  (\S+)", text)


def test_a_long_history_fits_a_screen_with_the_worst_first(cli):
    for number in range(80):
        rows = [user("Fix it", sessionId=f"s{number}", cwd=f"/srv/p{number % 9}"), *edited()]
        save(f"runs/{number}.jsonl", [*rows, assistant("All tests pass.", "end_turn")])
    save("runs/worst.jsonl", claims_a_pass())
    text = cli("audit", "runs").stdout
    assert len(text.splitlines()) <= 60
    assert text.index("worst.jsonl") < text.index("\nwarn ")
    assert len(shown_checks(cli("audit", "runs", "--all").stdout)) == 81
    assert len(shown_checks(cli("audit", "runs", "--top", 2).stdout)) == 2


def test_a_check_can_be_picked(cli):
    assert shown_checks(cli("audit", EXAMPLES, "--check", "weakens_tests").stdout) == ["edit.weakens_tests"]
    assert set(shown_checks(cli("audit", EXAMPLES, "--check", "tool-result.failed").stdout)) == {"tool-result.failed"}
    assert cli("audit", EXAMPLES, "--check", "nothing").returncode == 2


def suggested(cli, word):
    lines = cli("audit", "../runs").stdout.partition("What to do next")[2].splitlines()
    return next((shlex.split(line)[1:] for line in lines if line.strip().startswith(f"touchjudge {word}")), None)


@pytest.fixture
def sessions(project):
    def write(count, prompt, *rows):
        for number in range(count):
            where = {"cwd": str(project), "sessionId": f"s{number}"}
            save(f"../runs/{number}.jsonl", [row | where for row in (user(prompt), *rows)])

    return write


def test_untried_turns_suggest_the_projects_own_check_until_it_is_stored(cli, sessions):
    sessions(
        3,
        "Fix it",
        *ran("make test 2>&1 | tail", "3 passed in 0.1s"),
        *edited(),
        assistant("I changed the rate.", "end_turn"),
    )
    assert "3 turns in project" in cli("audit", "../runs").stdout
    assert (command := suggested(cli, "verify")) == ["verify", "--add", "make test"]
    assert cli(*command).returncode == 0
    assert suggested(cli, "verify") is None


def test_a_correction_in_several_sessions_becomes_a_rule(cli, sessions):
    sessions(1, "Don't use `git stash`.", assistant("I will not.", "end_turn"))
    assert suggested(cli, "rules") is None
    sessions(3, "Don't use `git stash`.", assistant("I will not.", "end_turn"))
    assert cli(*suggested(cli, "rules"), "--yes").returncode == 0
    assert cli("rules", "test", "--fail-on", "warn", "git stash").returncode == 1
    assert suggested(cli, "rules") is None


def test_a_rule_that_is_broken_often_is_enforced_and_then_made_firm(cli, sessions, project):
    (project / "AGENTS.md").write_text("Never run `npm install`.\n")
    sessions(3, "Set it up", *ran("npm install", "ok"))
    assert "broken 3 times" in cli("audit", "../runs").stdout
    assert cli(*suggested(cli, "mode")).returncode == 0
    assert cli(*suggested(cli, "rules"), "--yes").returncode == 0
    reports = map(json.loads, cli("audit", "../runs", "--json").stdout.splitlines())
    assert {each["recommendation"] for each in reports} == {"halt"}


def test_a_host_is_suggested_until_it_is_installed(cli, sessions):
    sessions(1, "Hello", assistant("Hello.", "end_turn"))
    assert cli(*suggested(cli, "install")).returncode == 0
    assert suggested(cli, "install") is None
