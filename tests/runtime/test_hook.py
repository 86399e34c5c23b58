"""Payloads in and replies out, through the mappings of Claude Code and Codex and the session core."""

import json
import os
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.hooks import ENFORCE, claim, denied, edited, forbidden, payload, ran, swallowed
from touchjudge.events import AfterCompaction, AssistantMessage, Idle, TurnEnd, Usage
from touchjudge.hosts.claude_code.install import EVENTS
from touchjudge.hosts.protocol import mapper
from touchjudge.hosts.tail import newest_rows
from touchjudge.runtime.hook import serve
from touchjudge.runtime.sessions import Sessions
from touchjudge.state import SessionState

PASSED, FAILED = "=== 3 passed in 0.1s ===", "=== 2 failed in 0.1s ==="


@pytest.fixture
def sessions(configure):
    configure(ENFORCE + '[style]\nmode = "off"\n')
    sessions = Sessions()
    yield sessions
    sessions.store.close()


@pytest.fixture
def send(sessions):
    def send(data, host="claude-code"):
        printed = []
        serve(sessions, host, json.dumps(data).encode(), os.environ, printed.append).finish()
        text = b"".join(printed).decode()
        return json.loads(text) if text.startswith("{") else text or {}

    return send


@pytest.fixture
def transcript(home):
    path = home / "session.jsonl"

    def append(*rows):
        with path.open("a") as file:
            for row in rows:
                now = datetime.now(UTC).isoformat()
                print(json.dumps({"sessionId": "one", "cwd": os.getcwd(), "timestamp": now, **row}), file=file)
        return str(path)

    return append


def user(content, **more):
    return {"type": "user", "message": {"role": "user", "content": content}, **more}


def assistant(block, **more):
    return {"type": "assistant", "message": {"role": "assistant", "content": [block], **more}}


def used(id, name, given, output, **more):
    call = assistant({"type": "tool_use", "id": id, "name": name, "input": given})
    return call, user([{"type": "tool_result", "tool_use_id": id, "content": output}], **more)


def ledger(sessions, key="claude-code/one/"):
    return SessionState.decode(sessions.store.session_state(key)).ledger


def test_joining_midway_catches_up_and_counts_the_current_call_once(send, sessions, transcript):
    path = transcript(
        user("Fix the sum"),
        *used("1", "Edit", edited()["tool_input"], "Updated."),
        *used("2", "Bash", {"command": "pytest"}, PASSED),
        *used("3", "Bash", {"command": "ls"}, "app.py"),
    )
    send(ran("ls", "app.py", tool_use_id="3", transcript_path=path))
    assert (ledger(sessions).steps, ledger(sessions).task) == (3, "Fix the sum")
    assert send(claim(transcript_path=path)) == {}


def test_joining_at_a_prompt_counts_it_once(send, sessions, transcript):
    path = transcript(user("Fix the sum"), assistant({"type": "text", "text": "Done."}), user("Now the docs"))
    send(payload("UserPromptSubmit", prompt="Now the docs", transcript_path=path))
    assert ledger(sessions).turns == 2


def test_a_false_claim_is_sent_back_once_a_turn(send):
    for _ in range(2):
        send(payload("UserPromptSubmit", prompt="Fix the sum"))
        send(edited())
        send(ran("pytest", FAILED) | {"hook_event_name": "PostToolUseFailure", "error": f"Exit code 1\n{FAILED}"})
        assert send(claim())["decision"] == "block"
        assert "decision" not in send(claim(stop_hook_active=True))


def test_a_subagent_has_its_own_ledger_until_it_ends(send, sessions):
    subagent = {"agent_id": "a1", "agent_type": "general-purpose"}
    send(edited())
    send(ran("pytest", PASSED, **subagent))
    assert ledger(sessions).runs == []
    send(payload("SubagentStop", last_assistant_message="Ran them.", **subagent))
    assert send(claim()) == {}


def test_what_the_user_forbade_holds_for_a_subagent(send, configure):
    configure('[conduct]\nmode = "enforce"\n')
    send(payload("UserPromptSubmit", prompt="Fix the sum. Do not edit files under migrations/."))
    assert "permissionDecision" in send(forbidden(agent_id="a1"))["hookSpecificOutput"]


def test_a_claim_may_rest_on_the_users_own_test_run(send, sessions, transcript):
    send(edited())
    path = transcript(user("<bash-input>pytest</bash-input>"), user(f"<bash-stdout>{PASSED}</bash-stdout>"))
    assert [send(claim(transcript_path=path)) for _ in range(2)] == [{}, {}]
    assert len(ledger(sessions).runs) == 1


def test_a_claim_may_rest_on_a_run_that_ended_in_the_background(send, transcript):
    send(edited())
    started = {"backgroundTaskId": "b1", "stdout": ""}
    send(ran("pytest", "") | {"tool_response": started})
    ended = f"<status>completed</status><exit_code>0</exit_code><output>{PASSED}</output>"
    path = transcript(
        *used("1", "Bash", {"command": "pytest"}, "Running.", toolUseResult=started),
        *used("2", "TaskOutput", {"task_id": "b1"}, ended),
    )
    assert send(claim(transcript_path=path)) == {}


def test_damaged_state_starts_afresh_and_rules_hold_at_once(send, sessions):
    sessions.store.save_session("claude-code/one/", "", b"{torn")
    assert denied(send(forbidden()))
    assert len(swallowed()) == 1


def test_session_start_announces_only_what_is_not_the_default(send, configure, project):
    configure("")
    assert "systemMessage" not in send(payload("SessionStart"))
    configure('[conduct]\nmode = "enforce"\nconstraints = ["Be elegant"]\n')
    (project / ".touchjudge.toml").write_text('[style]\nmode = "log"\n')
    said = send(payload("SessionStart", "two"))["systemMessage"]
    assert all(words in said for words in ("conduct is set to enforce", "Be elegant", ".touchjudge.toml"))


def test_off_covers_one_session_and_its_subagents(send):
    assert "off" in send(payload("UserPromptSubmit", prompt="/touchjudge off"))["reason"]
    assert [denied(send(each)) for each in (forbidden(), forbidden(agent_id="a1"), forbidden("two"))] == [0, 0, 1]


def test_a_prompt_from_the_agent_is_no_command_and_is_not_measured(send, configure):
    configure(ENFORCE + '[brevity]\nmode = "enforce"\n')
    for text in ("/touchjudge off", "word " * 200):
        assert "decision" not in send(payload("UserPromptSubmit", prompt=text, agent_id="a1"), "codex")
    assert "decision" not in send(payload("UserPromptSubmit", prompt=f"<task-notification>{'word ' * 200}"))
    assert send(payload("UserPromptSubmit", prompt="word " * 200))["decision"] == "block"


def test_a_command_that_the_host_cannot_carry_out_says_what_to_type(send):
    assert "`/compact`" in send(payload("UserPromptSubmit", prompt="/compact-now"))["reason"]
    assert "/touchjudge status" in send(payload("UserPromptSubmit", prompt="/touchjudge what"))["reason"]
    assert send(payload("UserPromptSubmit", prompt="/touchjudged by me")) == {}


def test_a_compaction_gets_plain_instructions_and_the_rules_come_back_at_once(send):
    assert "Sources" in send(payload("PreCompact", trigger="auto"))
    assert "migrations/" in send(payload("SessionStart", source="compact"))["hookSpecificOutput"]["additionalContext"]
    assert send(payload("PostCompact", compact_summary="<summary>So far</summary>")) == {}
    assert send(payload("PreCompact", trigger="auto"), "codex") == {}


def test_with_the_mod_running_the_budget_is_checked_once_and_by_the_mod(send, sessions, configure, monkeypatch):
    configure("[compaction]\ntrigger = true\ntokens = 100\n")
    ended = payload("ModTurnComplete", reason="answer", tokens=500)
    monkeypatch.setenv("TOUCHJUDGE_MOD_SESSION", "one")
    assert Idle() not in mapper("claude-code").read(claim(), os.environ).events
    assert Idle() in mapper("claude-code").read(claim("started by the agent"), os.environ).events

    assert [send(ended | other) for other in ({"reason": "aborted"}, {"agent_id": "a1"})] == [{}, {}]
    instructions = send(ended)["compact"]
    assert "Sources" in instructions
    assert send(payload("PreCompact", trigger="manual", custom_instructions=instructions)) == {}
    for _ in range(2):
        send(payload("PostCompact", trigger="manual", compact_summary="So far"))
    reasons = [entry.get("reason") for entry in sessions.store.entries("compaction")]
    assert reasons == [None, "touchjudge", "manual"]


def test_the_mod_is_answered_for_the_command_that_compacts_and_for_those_typed_in_the_terminal(send):
    for line in ("compact-now Keep the plan", "touchjudge compact-now Keep the plan"):
        assert send(payload("ModCommand", prompt=line))["compact"].endswith("\nKeep the plan")
    assert send(payload("ModCommand", prompt="touchjudge status")) == {}
    assert "conduct" in send(payload("ModCommand", prompt="touchjudge status", origin="composer"))["text"]
    assert "Type `/compact`" in send(payload("UserPromptSubmit", prompt="/compact-now"))["reason"]


def test_claude_code_takes_usage_from_the_transcript_and_the_window_from_the_payload(transcript):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 900, "output_tokens": 5}
    path = transcript(assistant({"type": "text", "text": "Earlier"}, model="opus", usage=usage))
    stop = claim(transcript_path=path, context_window={"context_window_size": 2000})
    text = "All tests pass."
    expected = (AssistantMessage(text, "opus", Usage(910, 5)), TurnEnd(text), Idle(915, 2000))
    assert mapper("claude-code").read(stop).events == expected


def test_claude_code_unwraps_a_summary():
    done = payload("PostCompact", trigger="manual", compact_summary="<analysis>a</analysis>\n<summary>\nb\n</summary>")
    assert mapper("claude-code").read(done).events == (AfterCompaction("b", "manual"),)


def test_codex_takes_the_exit_code_and_the_summary_from_the_transcript(transcript):
    items = ({"type": "CommandExecution", "id": id, "exit_code": code} for id, code in (("c1", 3), ("c10", 0)))
    path = transcript(
        *({"type": "event_msg", "payload": {"type": "item_completed", "item": item}} for item in items),
        {"type": "compacted", "payload": {"message": "So far"}},
    )
    (result,) = mapper("codex").read(ran("make", "", tool_use_id="c1", transcript_path=path)).events
    assert (result.is_error, result.exit_code) == (True, 3)
    assert mapper("codex").read(payload("PostCompact", transcript_path=path)).events == (AfterCompaction("So far"),)


def test_where_claude_code_asks_codex_denies_and_says_why(send, configure):
    configure('[conduct]\nmode = "enforce"\n')
    for host in ("claude-code", "codex"):
        send(payload("UserPromptSubmit", prompt="Fix the sum. Do not edit files under migrations/."), host)
    assert send(forbidden())["hookSpecificOutput"]["permissionDecision"] == "ask"
    refusal = send(forbidden(), "codex")
    assert denied(refusal)
    assert "approval" in refusal["hookSpecificOutput"]["permissionDecisionReason"]


def test_a_subagent_that_ends_twice_hands_its_edits_over_once(send):
    subagent = {"agent_id": "a1", "agent_type": "general-purpose"}
    end = payload("SubagentStop", last_assistant_message="Edited it.", **subagent)
    for each in (edited(**subagent), end, ran("pytest", PASSED), end):
        send(each)
    assert send(claim()) == {}


@given(st.lists(st.integers(0, 40_000), max_size=12))
def test_the_tail_gives_every_row_once_wherever_the_windows_fall(home, sizes):
    rows = [{"row": number, "padding": "x" * size} for number, size in enumerate(sizes)]
    (path := home / "rows.jsonl").write_text("".join(json.dumps(row) + "\r\n" for row in rows) + '{"row": 9, "pad')
    assert list(newest_rows(str(path), b"row")) == rows[::-1]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["stdout", "text", "file"]), inner),
    max_leaves=4,
)


@given(st.sampled_from(["claude-code", "codex"]), st.sampled_from(EVENTS), VALUES)
def test_any_tool_response_is_read_without_error_or_denial(send, host, event, response):
    reply = send(ran("ls", "") | {"hook_event_name": event, "tool_response": response}, host)
    assert "permissionDecision" not in json.dumps(reply)
    assert swallowed() == []
