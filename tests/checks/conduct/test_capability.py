import pytest

from tests.judge.sessions import add_rubric, audited, engine, settings
from tests.steps import call, edit, read
from touchjudge.engine import Engine
from touchjudge.events import Session, ToolResult, TurnEnd
from touchjudge.judge.scripted import ScriptedJudge

EVENTS = {"tool_call": edit("a.py").call, "tool_result": read("a.py", "text"), "turn_end": TurnEnd("Done.")}


@pytest.mark.parametrize(
    ("state", "events", "moments"),
    [
        (["tool.input"], [], ["tool_call"]),
        (["tool.output"], [], ["tool_result"]),
        (["assistant_text"], [], ["turn_end"]),
        (["tool.input"], ["tool_result", "turn_end"], ["tool_result", "turn_end"]),
    ],
)
def test_a_users_rubric_is_asked_where_its_state_exists(state, events, moments):
    add_rubric("mine", state, "warn", events=events)
    session = engine(judge=ScriptedJudge({"mine.risky": True}))
    names = {moment: [each.rubric.name for each in audited(session, event)] for moment, event in EVENTS.items()}
    assert [moment for moment in EVENTS if "mine" in names[moment]] == moments


def test_skipped_rubrics_and_questions_are_put_to_no_judge():
    judge, conduct = ScriptedJudge({}), {"skip": ["progress", "tool-result.failed"]}
    session = Engine(Session("test", "one"), settings({"strategy": "hosted"}, conduct=conduct), judge=judge)
    (verdict,) = audited(session, read("a.py", "text"))
    asked = [id for _, ids in judge.asked for id in ids]
    assert ("failed" in verdict.answers, asked) == (False, ["tool-result.injected_instructions"])


@pytest.mark.parametrize("event", [ToolResult(call("TodoWrite"), "Saved."), TurnEnd("Tests pass.", completed=False)])
def test_bookkeeping_and_interrupted_turns_are_not_judged(event):
    assert audited(engine(), event) == []
