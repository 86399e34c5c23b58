"""History that a fork copied is reported once."""

import pytest

from tests.sessions import rows, sh
from tests.transcripts import save
from touchjudge import audit

FAILED = sh("pytest", "1 failed in 0.1s", failed=True)


def session(name, *turns):
    timed = (
        row | {"sessionId": name, "timestamp": f"2026-03-01T10:{minute:02}:{second:02}Z"}
        for minute, task in turns
        for second, row in enumerate(rows(task, [FAILED], "All tests pass."))
    )
    return save(f"{name}.jsonl", list(timed))


@pytest.fixture
def family(project):
    first = (1, "Fix the rate.")
    return [session("fork", first, (3, "Fix the total.")), session("parent", first, (2, "Fix the tax."))]


def claims(report):
    return [each.request for each in report.findings if each.check == "turn-end.unverified_claim"]


def test_the_session_that_ended_first_keeps_the_history(family):
    for _ in ("first", "cached"):
        fork, parent = audit(family)
        assert (claims(parent), parent.tool_calls) == (["Fix the rate.", "Fix the tax."], 2)
        assert (claims(fork), fork.tool_calls, len(fork.turn_ends)) == (["Fix the total."], 1, 1)


def test_a_fork_alone_is_reported_whole(family):
    (fork,) = audit(family[0])
    assert claims(fork) == ["Fix the rate.", "Fix the total."]


def test_what_was_dismissed_in_a_copy_stays_dismissed(family, cli):
    (fork,) = audit(family[0])
    first = next(each for each in fork.findings if each.check == "turn-end.unverified_claim")
    assert cli("dismiss", first.id).returncode == 0
    assert list(map(claims, audit(family))) == [["Fix the total."], ["Fix the tax."]]
