"""The mapping, on payloads captured from OpenCode, with what the shim adds to them."""

import json
from pathlib import Path

import pytest

from touchjudge.events import (
    AfterCompaction,
    AssistantMessage,
    BeforeCompaction,
    Edit,
    Idle,
    Prompt,
    Session,
    SessionEnd,
    SessionStart,
    TurnEnd,
    Usage,
    UserShell,
)
from touchjudge.hosts.opencode import hooks

PAYLOADS = json.loads(Path(__file__).with_name("payloads.json").read_text())
SUBAGENT = {"id": "child", "parent": "s1", "cwd": "/p"}
TOKENS = {"input": 100, "output": 20, "reasoning": 5, "cache": {"read": 800, "write": 75}}
SHELL = PAYLOADS["message.part.updated.user-shell"]["input"]["properties"]["part"]


def read(name, **more):
    return hooks.read({"session": {"id": "s1", "cwd": "/p"}, **PAYLOADS.get(name, {"type": name}), **more})


def parts(*given):
    return {"output": {"parts": list(given)}}


@pytest.mark.parametrize(
    ("name", "more", "expected"),
    [
        ("session.created", {}, SessionStart()),
        ("session.created", {"resumed": True}, SessionStart("resume")),
        ("chat.message", {}, Prompt('"do the work"')),
        ("chat.message", {"template": True}, Prompt('"do the work"', typed=False)),
        ("chat.message", {"session": SUBAGENT}, Prompt('"do the work"', typed=False)),
        ("chat.message", parts({"text": "See @a"}, {"text": "a's content", "synthetic": True}), Prompt("See @a")),
        ("chat.message", parts({"text": "Go on", "synthetic": True}), Prompt("Go on", typed=False)),
        ("chat.message", parts({"text": "[touchjudge] Check"}), Prompt("[touchjudge] Check", typed=False)),
        ("shell.user", {"part": SHELL}, UserShell("touch BANG_DENYME")),
        ("experimental.text.complete", {"model": "m"}, AssistantMessage("Running it.", "m")),
        ("message.updated", {}, AssistantMessage("", "mock-1", Usage(1200, 20))),
        ("session.idle", {"text": "Done.", "finish": "stop"}, TurnEnd("Done.")),
        ("session.idle", {"text": "Next", "finish": "tool-calls"}, TurnEnd("Next", completed=False)),
        ("session.idle", {"text": "Do", "finish": "stop", "error": {"name": "Aborted"}}, TurnEnd("Do", False)),
        ("session.settled", {"tokens": TOKENS, "window": 200_000}, Idle(1000, 200_000)),
        ("session.settled", {"window": 0}, Idle()),
        ("experimental.session.compacting", {}, BeforeCompaction("manual")),
        ("experimental.session.compacting", {"ours": True}, BeforeCompaction("touchjudge")),
        ("session.compacted", {"summary": "S", "auto": True, "tokens": TOKENS}, AfterCompaction("S", "auto", 1000)),
        ("session.end", {}, SessionEnd()),
    ],
)
def test_a_payload_becomes_its_event(name, more, expected):
    assert read(name, **more).events == (expected,)


def test_a_resumed_session_names_its_place_in_the_database(home):
    database = home / ".local/share/opencode/opencode.db"
    database.parent.mkdir(parents=True)
    database.touch()
    assert read("session.created", resumed=True).session.transcript == f"{database}#s1"


def test_an_event_that_we_do_not_use_is_dropped():
    assert read("permission.asked") is None


def test_calls_carry_their_commands_and_edits():
    assert read("tool.execute.before.bash").events[0].command == "echo hi"
    assert read("tool.execute.before.edit").events[0].edits == (Edit("/home/user/project/new.txt", "one", "two"),)


def test_a_failed_command_has_its_exit_code():
    (result,) = read("tool.execute.after.bash.failed").events
    assert (result.output, result.exit_code) == ("bad\n", 3)


def test_a_failed_edit_is_a_result_too():
    (result,) = read("message.part.updated.tool-error").events
    assert (result.call.kind, result.is_error) == ("edit", True)
    assert result.output.startswith("Could not find oldString")


def test_an_mcp_tool_answers_in_content_blocks():
    output = {"content": [{"type": "text", "text": "refused"}], "isError": True}
    (result,) = read("tool.execute.after.write", output=output).events
    assert (result.output, result.is_error) == ("refused", True)


def test_a_subagent_is_kept_apart_under_its_main_session():
    incoming = read("session.idle", session=SUBAGENT, text="Done.", finish="stop")
    assert incoming.session == Session("opencode", "s1", "child", "/p")
