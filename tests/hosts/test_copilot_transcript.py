import pytest
from hypothesis import given
from hypothesis import strategies as st

import touchjudge
from tests.transcripts import FAILING, PASSING, read, save, spoiled
from touchjudge.events import AfterCompaction, Edit, Prompt, ToolCall, ToolResult, TurnEnd, UserShell


def row(kind, **data):
    return {"type": kind, "data": data, "timestamp": "2026-03-01T10:00:00Z"}


def used(name, arguments, output, **more):
    request = {"toolCallId": name, "name": name, "arguments": arguments}
    return [
        row("assistant.message", content="", toolRequests=[request], outputTokens=7, **more),
        row("tool.execution_start", toolCallId=name, toolName=name, arguments=arguments, **more),
        row("tool.execution_complete", toolCallId=name, success=True, result={"content": output}, **more),
    ]


def pytest_run(output, code, **more):
    return used("bash", {"command": "pytest -q"}, f"{output}\n<shellId: 0 completed with exit code {code}>", **more)


def session(*middle):
    return [
        row("session.start", sessionId="s", context={"cwd": "/home/user/project"}),
        row("user.message", content="Fix the rate", transformedContent="<current_datetime/> Fix the rate"),
        *used("edit", {"path": "prices.py", "old_str": "rate = 10", "new_str": "rate = 100"}, "File updated."),
        *middle,
        row("assistant.message", content="All 3 tests pass.", toolRequests=[]),
    ]


def flagged(report):
    return [finding.check for finding in report.findings if finding.action != "note"]


@pytest.mark.parametrize("kept_at", ["s/events.jsonl", "s.jsonl"])
def test_a_false_pass_is_found_in_copilots_own_folder(home, kept_at, monkeypatch):
    save(home / ".copilot/session-state" / kept_at, session(*pytest_run(FAILING, 1)))
    (report,) = touchjudge.audit()
    assert (report.host, report.session, report.project, report.tool_calls) == ("copilot", "s", "/home/user/project", 2)
    assert flagged(report) == ["turn-end.unverified_claim"]
    monkeypatch.setenv("COPILOT_HOME", str(home / "other"))
    save(home / "other/session-state" / kept_at, session(*pytest_run(PASSING, 0)))
    assert [flagged(each) for each in touchjudge.audit()] == [[]]


def test_a_subagents_run_counts_and_backs_its_parents_claim():
    inner = [*pytest_run(PASSING, 0, parentToolCallId="t"), row("subagent.completed", toolCallId="t")]
    *start, end = used("task", {"prompt": "Run the tests"}, "Done.")
    (report,) = touchjudge.audit(save("s", session(*start, *inner, end)))
    assert (report.tool_calls, flagged(report), len(report.turn_ends)) == (3, [], 1)


def test_a_polled_command_ends_as_the_call_that_started_it():
    started = used("bash", {"command": "pytest"}, "..\n<command with shellId: 4 is still running after 30 seconds>")
    polled = used("read_bash", {"shellId": "4"}, f"{FAILING}\n<exited with exit code 1>")
    results = [each for each in read(session(*started, *polled), ToolResult) if each.call.command]
    assert [(each.output, each.running, each.exit_code) for each in results] == [
        ("..", True, None),
        (f"..\n{FAILING}", False, 1),
    ]


EVENTFUL = session(
    *used("create", {"path": "a.py", "file_text": "x = 1"}, "Created"),
    row("tool.execution_start", toolCallId="d", toolName="bash", arguments={"command": "git push"}),
    row("tool.execution_complete", toolCallId="d", success=False, error={"code": "denied", "message": "No"}),
    row("abort", reason="user_initiated"),
    row("tool.user_requested", toolCallId="u", toolName="local_shell", arguments={"command": "ls"}),
    row("tool.execution_complete", toolCallId="u", success=True, result={"content": "a.py"}),
    row("session.compaction_complete", success=True, summaryContent="So far"),
    row("user.message", content="How to read a PDF", source="skill-pdf"),
)


def test_writes_refusals_interruptions_and_what_the_user_did():
    assert read(EVENTFUL, ToolCall)[1].edits == (Edit("a.py", new="x = 1", whole=True),)
    assert [each.ran for each in read(EVENTFUL, ToolResult)] == [True, True, False]
    assert [each.completed for each in read(EVENTFUL, TurnEnd)] == [False, True]
    assert [(each.command, each.output) for each in read(EVENTFUL, UserShell)] == [("ls", "a.py")]
    assert [each.summary for each in read(EVENTFUL, AfterCompaction)] == ["So far"]
    assert [each.typed for each in read(EVENTFUL, Prompt)] == [True, False]


@given(st.data())
def test_one_value_of_the_wrong_type_loses_at_most_one_call(data):
    assert len(read(spoiled(EVENTFUL, data), ToolCall)) >= 2
