"""The mapping, on payloads captured from pi."""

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
from touchjudge.hosts.pi import hooks

PAYLOADS = json.loads(Path(__file__).with_name("payloads.json").read_text())
PLACE = {"id": "s1", "cwd": "/home/user/project", "transcript": "/home/user/s1.jsonl"}
FINAL = PAYLOADS["message_end.stop"]["message"]


def read(name, **more):
    return hooks.read({"session": PLACE, **PAYLOADS[name], **more})


@pytest.mark.parametrize(
    ("name", "more", "expected"),
    [
        ("session_start", {"model": "m"}, SessionStart("startup", "m")),
        ("session_start", {"resumed": True}, SessionStart("resume")),
        ("input", {}, Prompt("do the work FOLLOW")),
        ("input", {"source": "extension"}, Prompt("do the work FOLLOW", typed=False)),
        ("user_bash", {}, UserShell("touch BLOCKME")),
        ("message_end.toolUse", {}, AssistantMessage("Running it.", "mock-1", Usage(1200, 20))),
        ("agent_before_settle", {"message": FINAL}, TurnEnd("Done.")),
        ("agent_before_settle", {"message": FINAL | {"stopReason": "length"}}, TurnEnd("Done.", completed=False)),
        ("agent_before_settle", {"outcome": "aborted"}, TurnEnd("", completed=False)),
        ("agent_settled", {"usage": {"tokens": 1220, "contextWindow": 200_000}}, Idle(1220, 200_000)),
        ("agent_settled", {"usage": {"tokens": None, "contextWindow": 200_000}}, Idle(None, 200_000)),
        ("session_before_compact.manual", {}, BeforeCompaction("manual")),
        ("session_before_compact.manual", {"ours": True}, BeforeCompaction("touchjudge")),
        ("session_before_compact.threshold", {}, BeforeCompaction("auto")),
        ("session_compact_failed.manual", {}, AfterCompaction(trigger="manual", failed=True)),
        ("session_shutdown", {}, SessionEnd()),
    ],
)
def test_a_payload_becomes_its_event(name, more, expected):
    assert read(name, **more).events == (expected,)


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("resources_discover", {}),
        ("session_shutdown", {"reason": "reload"}),
        ("agent_settled", {"aborted": True}),
        ("input", {"text": 7}),
    ],
)
def test_a_payload_that_means_nothing_is_dropped(name, more):
    assert read(name, **more) is None


def test_calls_carry_their_commands_and_edits():
    assert read("tool_call.bash").events[0].command == "echo hi"
    assert read("tool_call.edit").events[0].edits == (Edit("new.txt", "one", "two"),)
    assert read("tool_call.write").events[0].edits == (Edit("new.txt", new="one\n", whole=True),)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("bash", ("hi\n", False, 0)), ("bash.failed", ("bad", True, 3)), ("read", ("hello world\n", False, None))],
)
def test_a_result_has_its_output_and_exit_code(name, expected):
    (result,) = read(f"tool_result.{name}").events
    assert (result.output, result.is_error, result.exit_code) == expected


def test_cached_tokens_count_as_context():
    message = FINAL | {"usage": {"input": 3, "output": 5, "cacheRead": 900, "cacheWrite": 97}}
    assert read("message_end.stop", message=message).events[0].usage == Usage(1000, 5)


def test_a_compaction_has_its_summary_and_size():
    (event,) = read("session_compact.threshold").events
    assert (event.trigger, event.tokens_before) == ("auto", 1220)
    assert "MOCK_SUMMARY" in event.summary


def test_a_subagent_is_kept_apart_and_its_prompt_is_not_the_users():
    incoming = read("input", session={"id": "child", "parent": "s1", "cwd": "/p"})
    assert incoming.session == Session("pi", "s1", "child", "/p")
    assert not incoming.events[0].typed
