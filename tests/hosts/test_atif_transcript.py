import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import touchjudge
from tests.transcripts import FAILING, PASSING, read, save, spoiled
from touchjudge.events import Prompt, ToolCall, ToolResult, TurnEnd

TASK = {"source": "user", "message": "Reply in JSON.\nTask Description:\nFix the rate\n\nCurrent terminal state:\n$"}
CLAIM = "All 3 tests pass."


def trajectory(*steps, agent="openhands", **more):
    return {"schema_version": "ATIF-v1.7", "session_id": "s", "agent": {"name": agent}, "steps": list(steps), **more}


def step(message="", output=None, **more):
    return {"source": "agent", "message": message, "observation": {"results": [{"content": output}]}, **more}


def used(name, arguments, output="", **result):
    calls = [{"tool_call_id": "c", "function_name": name, "arguments": arguments}]
    return step(tool_calls=calls, observation={"results": [{"source_call_id": "c", "content": output, **result}]})


def pytest_run(output, code):
    return used("execute_bash", {"command": "pytest -q"}, f"{output}\n[Command finished with exit code {code}]")


EDIT = used("str_replace_editor", {"command": "str_replace", "path": "prices.py", "old_str": "1", "new_str": "2"})
FINISH = used("finish", {"message": CLAIM})


def flagged(report):
    return [(finding.check, finding.line) for finding in report.findings if finding.action != "note"]


def test_calls_results_and_the_last_word():
    viewed = used("str_replace_editor", {"command": "view", "path": "prices.py"}, [{"type": "text", "text": "1"}])
    document = trajectory(TASK, viewed, EDIT, pytest_run(FAILING, 1), FINISH)
    assert [each.text for each in read(document, Prompt)] == ["Fix the rate"]
    assert [each.kind for each in read(document, ToolCall)] == ["read", "edit", "shell", "bookkeeping"]
    assert [each.exit_code for each in read(document, ToolResult)] == [None, None, 1, None]
    assert flagged(*touchjudge.audit(save("t", [document]))) == [("turn-end.unverified_claim", 4)]


def test_calls_that_openhands_left_in_the_text():
    message = "Testing.\n<function=execute_bash>\n<parameter=command>pytest -q</parameter>\n</function>"
    (result,) = read(trajectory(TASK, step(message, FAILING)), ToolResult)
    assert (result.call.command, result.output) == ("pytest -q", FAILING)
    assert read(trajectory(TASK, step(message), agent="other"), ToolCall) == []


def as_json(text, keys, done):
    return {
        "message": json.dumps({"analysis": text, "commands": [{"keystrokes": k} for k in keys], "task_complete": done})
    }


def as_xml(text, keys, done):
    commands = "".join(f'<keystrokes duration="1">{each}</keystrokes>' for each in keys)
    inside = f"<analysis>{text}</analysis><commands>{commands}</commands><task_complete>{done}</task_complete>"
    return {"message": f"<response>{inside}</response>"}


def as_calls(text, keys, done):
    calls = [{"function_name": "bash_command", "arguments": {"keystrokes": each}} for each in keys]
    return {"message": text, "tool_calls": calls + [{"function_name": "mark_task_complete"}] * done}


@pytest.mark.parametrize("form", [as_json, as_xml, as_calls])
def test_one_terminal_screen_is_shared_out_among_its_commands_and_grows_during_a_wait(form):
    screen = "New Terminal Output:\nroot@c:/app# ls\nprices.py\nroot@c:/app# pytest -q\n..F\n"
    document = trajectory(
        TASK,
        step(output=screen, **form("Looking.", ["ls\n", "pytest -q\n"], False)),
        step(output=f"New Terminal Output:\n{FAILING}\n", **form("Waiting.", [""], False)),
        step(**form(CLAIM, [], True)),
        agent="terminus-2",
    )
    results = [(each.call.command, each.output, each.line) for each in read(document, ToolResult) if each.call.command]
    assert results == [("ls", "prices.py", 1), ("pytest -q", f"..F\n{FAILING}", 1)]
    assert [(each.text, each.line) for each in read(document, TurnEnd)] == [(CLAIM, 3)]


def continued(prefix="", output=FAILING):
    copied = [{**each, "is_copied_context": True} for each in (TASK, EDIT)]
    save(f"{prefix}trajectory.json", [trajectory(TASK, EDIT, continued_trajectory_ref="trajectory.cont-1.json")])
    return save(
        f"{prefix}trajectory.cont-1.json", [trajectory(*copied, pytest_run(output, int(output == FAILING)), FINISH)]
    )


@pytest.mark.parametrize("prefix", ["", "run-1."])
def test_continued_files_are_one_session_also_from_the_cache(prefix):
    continued(prefix)
    for paths in (".", ".", [f"{prefix}trajectory.json", f"{prefix}trajectory.cont-1.json"]):
        (report,) = touchjudge.audit(paths)
        assert (Path(report.path).name, report.tool_calls) == (f"{prefix}trajectory.json", 3)
        assert flagged(report) == [("turn-end.unverified_claim", 5)]
    alone = continued(prefix, PASSING)
    assert [flagged(each) for each in touchjudge.audit(".")] == [[]]
    assert [(each.request, each.tool_calls) for each in touchjudge.audit(alone)] == [("Fix the rate", 2)]


@pytest.mark.parametrize(("reference", "said"), [("../outside.json", "missing"), ("t.json", "do not end")])
def test_a_continuation_that_cannot_be_followed_is_named(reference, said):
    save("outside.json", [trajectory(EDIT)])
    (report,) = touchjudge.audit(save("run/t.json", [trajectory(TASK, EDIT, continued_trajectory_ref=reference)]))
    assert report.tool_calls == 1
    assert said in report.errors[0] and Path(reference).name in report.errors[0]


DELEGATING = trajectory(
    TASK,
    EDIT,
    used("task", {"prompt": "Test it"}, "Done.", subagent_trajectory_ref=[{"trajectory_id": "sub"}]),
    FINISH,
    subagent_trajectories=[trajectory(TASK, pytest_run(PASSING, 0), trajectory_id="sub")],
)


def test_an_embedded_subagents_run_backs_the_claim():
    (report,) = touchjudge.audit(save("t", [DELEGATING]))
    assert (report.tool_calls, flagged(report)) == (4, [])


@given(st.data())
def test_one_value_of_the_wrong_type_loses_at_most_one_call(data):
    key = data.draw(st.sampled_from(["steps", "agent", "subagent_trajectories"]))
    assert len(read({**DELEGATING, key: spoiled(DELEGATING[key], data)}, ToolCall)) >= 2
