"""An audit with a hosted judge in the settings."""

import json

import pytest

import touchjudge
from tests.judge.server import DecisionServer
from tests.transcripts import claims_a_pass, save
from touchjudge.errors import InputError


@pytest.fixture
def server(configure):
    save("s.jsonl", claims_a_pass())
    with DecisionServer() as server:
        configure(server.config(strategy="hosted", usd_per_million_tokens=1.0))
        yield server


def test_nothing_is_sent_without_consent(server, cli):
    done = cli("audit", "s.jsonl")
    assert (done.returncode, done.stdout) == (2, "")
    assert all(text in done.stderr for text in ("about $0.00", "--yes"))
    with pytest.raises(InputError, match="yes=True"):
        touchjudge.audit("s.jsonl")
    assert server.requests == []


def test_a_dry_run_prints_exactly_what_an_audit_sends(server, cli):
    shown = [json.loads(line) for line in cli("audit", "s.jsonl", "--dry-run").stdout.splitlines()]
    assert server.requests == []
    assert cli("audit", "s.jsonl", "--yes").returncode == 0
    assert sorted(server.requests, key=json.dumps) == sorted(shown, key=json.dumps) != []


def test_a_second_audit_pays_nothing(server):
    first = touchjudge.audit("s.jsonl", yes=True)
    sent = len(server.requests)
    assert touchjudge.audit("s.jsonl") == first
    assert len(server.requests) == sent > 0


def test_a_judge_that_fails_is_reported_and_asked_again_next_time(server):
    server.faults = [400]
    assert touchjudge.audit("s.jsonl", yes=True)[0].errors
    assert not touchjudge.audit("s.jsonl", yes=True)[0].errors


def test_a_judge_chosen_for_one_project_needs_consent_from_anywhere(configure, cli, home):
    (home / "other/.git").mkdir(parents=True)
    save("other.jsonl", claims_a_pass(cwd=str(home / "other")))
    with DecisionServer() as server:
        configure(server.config(strategy="hosted").replace("[judge]", f"[projects.'{home}/other'.judge]"))
        assert cli("audit", "other.jsonl").returncode == 2
        assert cli("audit", save("s.jsonl", claims_a_pass())).returncode == 0
        assert server.requests == []
