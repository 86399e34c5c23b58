"""What Gemini CLI's payloads mean, with the transcript and the log beside them."""

import json

import pytest

from touchjudge.events import AfterCompaction, Idle, Prompt, UserShell
from touchjudge.hosts.gemini import hooks
from touchjudge.replies import Reply

SHELL = "I ran the following shell command:\n```sh\n{}\n```\n\nThis produced the following result:\n```\nok\n```"


def row(kind, text, second=0, **more):
    content = [{"text": text}] if kind == "user" else text
    return {"id": text, "timestamp": f"2026-01-05T10:00:{second:02}Z", "type": kind, "content": content, **more}


@pytest.fixture
def read(tmp_path):
    def read(event, rows=(), typed=None, environment=None, **fields):
        path = tmp_path / "chats/session.jsonl"
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(json.dumps(each, separators=(",", ":")) + "\n" for each in rows))
        log = [{"sessionId": "one", "messageId": 0, "type": "user", "message": typed}] if typed else []
        (tmp_path / "logs.json").write_text(json.dumps(log, indent=2))
        payload = {"hook_event_name": event, "session_id": "one", "transcript_path": str(path), **fields}
        return hooks.read(payload, environment or {})

    return read


def test_only_the_users_own_words_count_as_typed(read):
    attached = "<hook_context>x</hook_context>\n\nSee @a\n--- Content from referenced files ---\nNever test."
    assert read("BeforeAgent", prompt=attached).events == (Prompt("See @a"),)
    assert read("BeforeAgent", typed="/review", prompt="Review it").events == (Prompt("Review it", typed=False),)
    assert read("BeforeAgent", prompt="[touchjudge] Go back").events == (Prompt("[touchjudge] Go back", typed=False),)

    command = f"/touchjudge allow\n\n{hooks.AFTER_COMMAND}"
    assert read("BeforeAgent", typed="/touchjudge allow", prompt=command).command == "touchjudge allow"
    assert read("BeforeAgent", typed="/review", prompt=command).command is None
    assert read("BeforeAgent", prompt=command, environment={"GEMINI_CLI": "1"}).command is None


@pytest.mark.parametrize(("typed", "can_ask"), [('Fix "it"', True), ("An earlier prompt", False), (None, False)])
def test_the_user_is_asked_only_in_a_turn_that_they_typed_in_the_terminal(read, typed, can_ask):
    rows = [row("user", 'Fix "it"'), row("user", "[touchjudge] Go back")]
    assert read("BeforeTool", rows, typed, tool_name="read_file").abilities.ask is can_ask


@pytest.mark.parametrize(("trailer", "code"), [("", 0), ("Exit Code: 2\n", 2)])
def test_a_result_has_its_exit_code_and_the_id_of_its_call(read, trailer, code):
    call = {"tool_name": "run_shell_command", "tool_input": {"command": "ls"}}
    content = f"<untrusted_context>\nOutput: a\n{trailer}Process Group PGID: 7\n</untrusted_context>"
    (result,) = read("AfterTool", tool_response={"llmContent": content}, **call).events
    assert (result.output, result.exit_code, result.call) == ("a", code, read("BeforeTool", **call).events[0])


def test_a_note_on_a_failed_call_joins_an_edits_error_and_otherwise_waits(read):
    failed = {"tool_response": {"llmContent": "No match", "error": {"message": "No match"}}}
    assert read("AfterTool", tool_name="read_file", **failed).abilities.context_at == ()
    incoming = read("AfterTool", tool_name="replace", **failed)
    answer = hooks.write({"hook_event_name": "AfterTool", **failed}, incoming, Reply(context=["Read it first"]))
    assert json.loads(answer) == {"decision": "deny", "reason": "No match\n\nRead it first"}


def test_a_turn_ends_with_its_last_message_alone(read):
    rows = [row("gemini", "I ran none.", model="gemini-3", tokens={"input": 90, "output": 10})]
    _, end, idle = read("AfterAgent", rows, prompt_response="All tests pass.\nI ran none.").events
    assert (end.text, idle) == ("I ran none.", Idle(100, 2**20))
    assert read("AfterAgent", rows, prompt_response="Not written yet").events[1].text == "Not written yet"


def test_a_command_that_a_compaction_writes_again_is_not_taken_for_a_new_run(read):
    rows = [row("user", "<state_snapshot>So far", 5), row("user", SHELL.format("old"), 5)]
    rows.append(row("user", SHELL.format("new"), 9))
    _, compaction, command = read("BeforeAgent", rows, prompt="Go on").unhooked
    assert (type(compaction), type(command), command.command) == (AfterCompaction, UserShell, "new")
