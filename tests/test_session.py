"""Joining a session that is under way."""

import pytest

from tests.steps import shell
from touchjudge import session as joining
from touchjudge.events import Prompt, Session, SessionStart, TurnEnd
from touchjudge.state import SessionState

SESSION = Session("claude-code", "s", cwd="/home/user/project", transcript="s.jsonl")


def test_work_that_was_too_old_to_keep_is_unknown_and_its_prohibitions_hold():
    state = SessionState()
    joining.join(state, SESSION, [Prompt("Never run git."), shell("pytest"), *[shell("ls")] * joining.NEWEST], [])
    assert [each.quote for each in state.prohibitions] == ["Never run git."]
    assert not state.ledger.saw_all_since(0)
    assert state.ledger.saw_all_since(state.ledger.steps)


def test_a_past_that_cannot_be_read_is_unknown():
    def past():
        yield shell("pytest")
        raise OSError

    state = SessionState()
    with pytest.raises(OSError):
        joining.join(state, SESSION, past(), [])
    assert not state.ledger.saw_all_since(0)


def test_a_past_that_is_written_late_goes_before_the_prompts_since():
    state, past = SessionState(), [Prompt("Never run git. Never run `curl`.")]
    joining.join(state, SESSION, [], [SessionStart("resume")])
    assert state.memo(joining.Awaited).past
    state.update(Prompt("You may run git now. Never run `make`."))

    joining.join_late(state, SESSION, lambda: past, [TurnEnd("Done.")])
    assert [each.quote for each in state.prohibitions] == ["Never run `curl`.", "Never run `make`."]
    assert not state.memo(joining.Awaited).past
