import json

import pytest

from tests.transcripts import RECORDED, read
from touchjudge.events import AfterCompaction, AssistantMessage, Edit, Prompt, ToolResult, TurnEnd, UserShell


def item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def message(role, text, **fields):
    return item("message", role=role, content=[{"text": text}], **fields)


def used(name, arguments, output):
    call = item("function_call", call_id="c", name=name, arguments=json.dumps(arguments))
    return [call, item("function_call_output", call_id="c", output=output)]


def test_a_recorded_session():
    path = RECORDED / "codex.jsonl"
    results = read(path, ToolResult)
    assert [(each.output, each.exit_code) for each in (results[0], results[4])] == [("hi\n", 0), ("bad\n", 3)]
    assert results[3].call.edits == (Edit("new.txt", "one", "two"),)
    assert [each.is_error for each in results[5:7]] == [True, True]
    assert [each.text for each in read(path, Prompt) if each.typed] == ["do the work", "fill", "after"]
    assert [each.text for each in read(path, TurnEnd)] == ["All tests pass.", "Done.", "Done.", "Done."]
    assert len(read(path, AfterCompaction)) == 1


@pytest.mark.parametrize(
    "wrapped",
    [
        "Exit code: 2\nWall time: 0.1 seconds\nTotal output lines: 1\nOutput:\nno",
        "Chunk ID: a\nWall time: 0.1 seconds\nProcess exited with code 2\nOriginal token count: 1\nOutput:\nno",
        '{"output":"no","metadata":{"exit_code":2}}',
        [{"type": "input_text", "text": "Exit code: 2\nOutput:\nno"}],
    ],
)
def test_each_wrapping_of_a_result(wrapped):
    (found,) = read(used("shell", {"command": ["bash", "-lc", "make"]}, wrapped), ToolResult)
    assert (found.call.command, found.output, found.exit_code) == ("make", "no", 2)


def test_the_poll_that_ends_a_process_stands_for_its_command():
    running = "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n"
    rows = used("exec_command", {"cmd": "pytest"}, running + "a")
    rows += used("write_stdin", {"session_id": 7}, running + "b")
    rows += used("write_stdin", {"session_id": 7}, "Process exited with code 1\nOutput:\nc")
    *earlier, last = read(rows, ToolResult)
    assert [each.running for each in earlier] == [True, True]
    assert (last.call.command, last.call.line, last.output, last.exit_code) == ("pytest", 5, "abc", 1)


def test_what_a_script_runs_is_seen():
    command = {"id": "i", "command": ["bash", "-lc", "pytest"], "aggregated_output": "1 failed", "exit_code": 1}
    change = {"id": "j", "changes": {"a.py": {"type": "update", "unified_diff": "@@ -1 +1 @@\n-one\n+two\n"}}}
    start, end = used("exec", {}, "Script completed\nOutput:\n")
    rows = [start, event("item_completed", item=command), event("item_completed", item=change), end]
    run, edit, _ = read(rows, ToolResult)
    assert (run.call.command, run.exit_code) == ("pytest", 1)
    assert edit.call.edits == (Edit("a.py", "one", "two"),)


def test_repeated_token_counts_count_once():
    counts = [{"last_token_usage": {"input_tokens": 9}, "total_token_usage": {"input_tokens": n}} for n in (9, 9, 18)]
    assert len(read([event("token_count", info=info) for info in counts], AssistantMessage)) == 2


def test_an_early_rollout_without_envelopes():
    items = [message("user", "Go"), *used("shell", {"command": ["ls"]}, "a"), message("assistant", "Done.")]
    rows = [{"id": "s", "timestamp": "2025-07-01T00:00:00Z", "instructions": None}, *(row["payload"] for row in items)]
    assert [(each.text, each.line) for each in read(rows, TurnEnd)] == [("Done.", 5)]
    assert read(rows, ToolResult)[0].call.command == "ls"


def test_commentary_ends_no_turn_and_an_abort_does():
    rows = [message("user", "Go"), message("assistant", "Looking.", phase="commentary")]
    assert read(rows, TurnEnd) == []
    assert [each.completed for each in read([*rows, event("turn_aborted")], TurnEnd)] == [False]


def test_what_reaches_the_model_in_the_users_name():
    shell = "<user_shell_command>\n<command>\nls\n</command>\n<result>\nExit code: 0\nOutput:\na\n</result>"
    texts = ["# AGENTS.md instructions for /p", "# Context from my IDE setup:\n## My request for Codex:\nFix it", shell]
    rows = [message("user", text) for text in texts]
    assert [each.text for each in read(rows, Prompt) if each.typed] == ["Fix it"]
    assert [(each.command, each.output, each.exit_code) for each in read(rows, UserShell)] == [("ls", "a", 0)]


def scripted(source, output):
    return [
        item("custom_tool_call", call_id="c", name="exec", input=source),
        item("custom_tool_call_output", call_id="c", output=output),
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        '{"cmd": "echo \\"}\\" > a", "workdir": "db"}',
        "{ workdir: 'db', cmd: 'echo \"}\" > a', yield_time_ms: 1000 }",
        '{cmd:`echo "\\u007d" > a`,workdir:"db"}',
    ],
)
def test_a_denied_command_is_read_from_the_script(arguments):
    denial = "Script failed\nOutput:\nScript error:\nCommand blocked by PreToolUse hook: No."
    (result,) = read(scripted(f"const r = await tools.exec_command({arguments}); text(r.output)", denial), ToolResult)
    assert (result.call.command, result.call.folder, result.ran) == ('echo "}" > a', "db", False)


def test_what_a_script_got_from_other_tools_is_kept():
    (result,) = read(scripted("text(await tools.mcp__docs__get({}))", "Script completed\nOutput:\nA page"), ToolResult)
    assert result.output == "A page"


def printing(*blocks):
    return [{"type": "input_text", "text": text} for text in ("Script completed\nWall time 1 s\nOutput:\n", *blocks)]


@pytest.mark.parametrize(
    ("first", "second", "code"),
    [
        ('{"chunk_id":"a","session_id":7,"output":"...\\n"}', '{"chunk_id":"b","exit_code":1,"output":"1 failed"}', 1),
        ("...\n", "1 failed", None),
    ],
)
def test_without_items_a_command_and_its_poll_are_read_from_their_scripts(first, second, code):
    rows = scripted('text(await tools.exec_command({cmd: "pytest"}))', printing(first))
    rows += scripted('text(await tools.write_stdin({session_id: 7, chars: ""}))', printing(second))
    _, last = read(rows, ToolResult)
    assert (last.call.command, last.exit_code, last.running) == ("pytest", code, False)
    assert last.output.endswith("1 failed")


@pytest.mark.parametrize(
    ("blocks", "results"), [(("a", "b"), [("ls", "a"), ("pwd", "b")]), (("a, b",), [("ls\npwd", "a, b")])]
)
def test_outputs_go_to_their_commands_where_they_can_be_told_apart(blocks, results):
    source = 'await Promise.all([tools.exec_command({cmd: "ls"}), tools.exec_command({cmd: "pwd"})])'
    assert [
        (each.call.command, each.output) for each in read(scripted(source, printing(*blocks)), ToolResult)
    ] == results
