"""The drivers themselves, without touchjudge. A failure here means that a host has changed."""

import json
import shlex

import pytest

from tests.live.model import SUMMARY
from tests.live.steps import edit, read, say, shell, write


def hook_that_prints(event, reply):
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": f"echo {shlex.quote(json.dumps(reply))}"}]}]}}


def test_two_turns_share_a_session_and_reach_the_disk(host):
    host.put("notes.txt", "buy oranges\n")
    first = host.prompt("Begin", [shell("echo $((6 * 7))nd"), write("a.txt", "one\n"), say("Wrote the file.")])
    second = host.prompt("Go on", [edit("a.txt", "one", "two"), read("notes.txt"), say("Changed the file.")])

    assert (len(first), len(second)) == (3, 3)
    assert (host.project / "a.txt").read_text() == "two\n"
    assert all(text in second[-1] for text in ("42nd", "Wrote the file.", "buy oranges"))
    transcript = host.transcript().read_text(encoding="utf-8")
    assert "Wrote the file." in transcript
    assert "Changed the file." in transcript


@pytest.mark.hosts("claude-code", "pi", "opencode")
def test_a_compaction_is_told_apart_from_the_agents_loop(host):
    host.prompt("Begin", [shell("echo hello"), say("Said hello.")])
    assert host.command("/compact") == []
    assert host.summary_requests
    assert SUMMARY in host.prompt("Go on")[0]


@pytest.mark.hosts("pi", "opencode")
def test_a_users_shell_command_runs_without_the_model(host):
    assert host.user_shell("touch made") == []
    assert (host.project / "made").exists()


@pytest.mark.hosts("codex")
def test_codex_runs_a_hook_only_once_it_is_trusted(host):
    context = {"hookEventName": "UserPromptSubmit", "additionalContext": "from the hook"}
    host.put(host.home / ".codex/hooks.json", hook_that_prints("UserPromptSubmit", {"hookSpecificOutput": context}))
    host.prompt("Begin")
    assert not host.model_saw("from the hook")
    host.trust_hooks()
    host.prompt("Go on")
    assert host.model_saw("from the hook")
