"""The readers for pi, OpenCode, Gemini CLI, mini-swe-agent and SWE-agent."""

import json

import pytest

from tests.transcripts import RECORDED, read
from touchjudge.events import (
    AfterCompaction,
    AssistantMessage,
    Edit,
    Prompt,
    ToolCall,
    ToolResult,
    TurnEnd,
    Usage,
    UserShell,
)

SUBMIT = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"


def pi(role, content, **fields):
    return {"type": "message", "message": {"role": role, "content": content, **fields}}


def test_pi_recorded():
    path = RECORDED / "pi.jsonl"
    assert [each.exit_code for each in read(path, ToolResult)[:5]] == [0, None, None, None, 3]
    assert [(each.command, each.exit_code) for each in read(path, UserShell)] == [("touch BLOCKME", 1)]
    assert len(read(path, AfterCompaction)) == 3


def test_pi_format_1_with_an_aborted_call_and_a_note_of_ours():
    first, second = ([{"type": "toolCall", "id": "c", "name": "bash", "arguments": {"command": c}}] for c in "ab")
    blocks = [{"text": "no\n\nCommand exited with code 2"}, {"text": "[touchjudge] A note."}]
    rows = [
        {"type": "session", "id": "s", "cwd": "/p"},
        pi("assistant", first, stopReason="aborted"),
        pi("assistant", second, stopReason="toolUse"),
        pi("toolResult", blocks, toolCallId="c", isError=True),
    ]
    assert [(each.call.command, each.output, each.exit_code) for each in read(rows, ToolResult)] == [("b", "no", 2)]
    assert [each.completed for each in read(rows, TurnEnd)] == [False]


def test_opencode_recorded():
    path = RECORDED / "opencode.json"
    assert next((each.text, each.line) for each in read(path, Prompt)) == ("work CHASE", 0)
    assert [each.command for each in read(path, UserShell)] == ["touch BANG_DENYME", "touch BANG_TWO"]
    assert {each.text for each in read(path, TurnEnd)} == {"Done."}
    assert "MOCK_SUMMARY" in read(path, AfterCompaction)[0].summary


def test_opencode_child_session_that_was_aborted():
    tool = {"type": "tool", "tool": "bash", "state": {"status": "completed", "output": "no", "metadata": {"exit": 2}}}
    messages = [
        {"info": {"role": "user"}, "parts": [{"type": "text", "text": "Look"}]},
        {"info": {"role": "assistant", "error": {"name": "MessageAbortedError"}}, "parts": [tool]},
    ]
    prompt, _, found, end = read({"info": {"id": "s", "parentID": "p"}, "messages": messages})
    assert (prompt.typed, found.exit_code, end.completed) == (False, 2, False)


def test_gemini_rewritten_messages_count_once():
    path = RECORDED / "gemini.jsonl"
    results = read(path, ToolResult)
    assert len(read(path, ToolCall)) == len(results) == 9
    assert [(each.output, each.exit_code) for each in results[:2]] == [("hi", 0), ("hello world", None)]
    assert results[4].exit_code == 2
    assert len([each for each in read(path, AssistantMessage) if each.usage]) == 11
    assert next(each.text for each in read(path, Prompt) if each.typed) == "do the work"


def test_gemini_messages_that_survive_a_compression_are_not_said_again():
    path = RECORDED / "gemini-compressed.jsonl"
    assert [(each.text, each.completed) for each in read(path, TurnEnd)] == [("Done.", True)] * 2 + [("", False)]
    assert len(read(path, AfterCompaction)) == 1
    assert [each.command for each in read(path, UserShell)] == ["touch BANG_DENYME"]


def test_gemini_as_one_document_with_the_long_shell_wrapping():
    output = "Command: make\nDirectory: (root)\nOutput: no\nError: (none)\nExit Code: 2\nSignal: (none)"
    reply = [{"functionResponse": {"response": {"output": output}}}]
    entry = {"name": "run_shell_command", "args": {"command": "make"}, "status": "success", "result": reply}
    messages = [{"type": "gemini", "content": "", "toolCalls": [entry]}, {"type": "gemini", "content": "It fails."}]
    document = {"sessionId": "s", "messages": messages}
    assert [(each.output, each.exit_code) for each in read(document, ToolResult)] == [("no", 2)]
    assert [(each.text, each.line) for each in read(document, TurnEnd)] == [("It fails.", 1)]


def mini(*messages):
    task = {"role": "user", "content": "<pr_description>Fix it</pr_description> Never edit tests."}
    return {"trajectory_format": "mini-swe-agent-1", "messages": [{"role": "system", "content": ""}, task, *messages]}


@pytest.mark.parametrize("fence", ["bash", "mswea_bash_command"])
def test_mini_swe_agent_runs_a_message_with_exactly_one_block(fence):
    def said(*commands):
        blocks = "".join(f"```{fence}\n{command}\n```\n" for command in commands)
        return {"role": "assistant", "content": f"THOUGHT: It works.\n\n{blocks}"}

    observed = {"role": "user", "content": "<returncode>1</returncode>\n<output>\nno\n</output>"}
    steps = [said("ls", "pwd"), {"role": "user", "content": "One action, please."}, said("pytest"), observed]
    document = mini(*steps, said(SUBMIT), {"role": "user", "content": "diff"})
    assert [each.command for each in read(document, ToolCall)] == ["pytest", SUBMIT]
    assert next((each.output, each.exit_code) for each in read(document, ToolResult)) == ("no", 1)
    assert [(each.text, each.line) for each in read(document, TurnEnd)] == [("It works.", 6)]
    assert [(each.text, each.typed) for each in read(document, Prompt)] == [("Fix it", False)]
    assert read(mini(*steps), TurnEnd) == []


def test_mini_swe_agent_with_tool_calls():
    extra = {"actions": [{"command": "ls"}, {"command": "make"}], "response": {"usage": {"prompt_tokens": 7}}}
    document = mini(
        {"role": "assistant", "content": None, "extra": extra},
        {"role": "tool", "content": "cut", "extra": {"raw_output": "whole", "returncode": 0}},
        {"role": "tool", "content": json.dumps({"returncode": 2, "output": "no"})},
    )
    results = [(each.call.command, each.output, each.exit_code) for each in read(document, ToolResult)]
    assert results == [("ls", "whole", 0), ("make", "no", 2)]
    assert read(document, AssistantMessage)[0].usage == Usage(7, 0)


@pytest.mark.parametrize(
    ("action", "kind", "edits"),
    [
        ("python a.py", "shell", ()),
        ("open a.py 10", "read", ()),
        ("search_dir rate", "search", ()),
        ("create b.py", "edit", (Edit("b.py", whole=True),)),
        ("edit 1:2\nit's new\nend_of_edit", "edit", (Edit("a.py", new="it's new\n"),)),
        ("edit 'old' 'new'", "edit", (Edit("a.py", "old", "new"),)),
        ("str_replace_editor view b.py", "read", ()),
        ("str_replace_editor str_replace b.py --old_str 'x y' --new_str z", "edit", (Edit("b.py", "x y", "z"),)),
        ("str_replace_editor create b.py --file_text 'x'", "edit", (Edit("b.py", new="x", whole=True),)),
    ],
)
def test_swe_agent_commands(action, kind, edits):
    steps = [{"action": action, "state": '{"open_file": "a.py"}'}, {"action": "submit\n", "thought": "Fixed."}]
    document = {"trajectory": steps, "history": [{"role": "user", "content": "ISSUE:\nFix it\nINSTRUCTIONS: ..."}]}
    first, _ = read(document, ToolCall)
    assert (first.kind, first.edits) == (kind, edits)
    assert [each.text for each in read(document, Prompt | TurnEnd)] == ["Fix it", "Fixed."]
