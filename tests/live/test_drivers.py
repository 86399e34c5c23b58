"""The drivers themselves, without touchjudge. A failure here means that a host has changed."""

import json
import shlex

import pytest

from tests.live.model import SUMMARY
from tests.live.steps import edit, read, say, shell, write

# Each shows "mind the gap" to the user and sends the agent back once with "try again".
PI_EXTENSION = """
export default (pi) => {
  let sent = false;
  pi.on("agent_settled", (_, context) => {
    if (sent) return;
    sent = true;
    context.ui.notify("mind the gap");
    setTimeout(() => pi.sendUserMessage("try again"), 200);
  });
};
"""
OPENCODE_PLUGIN = """
let sent = false;
export const Plugin = async ({ client }) => ({
  event: async ({ event }) => {
    if (event.type !== "session.idle" || sent) return;
    sent = true;
    await client.tui.showToast({ body: { message: "mind the gap", variant: "info" } });
    const parts = [{ type: "text", text: "try again" }];
    await client.session.promptAsync({ path: { id: event.properties.sessionID }, body: { parts } });
  },
});
"""
HOOK_FILES = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}


def add_hook_that_replies_once(host, event, reply):
    command = f"test -e replied || {{ touch replied; echo {shlex.quote(json.dumps(reply))}; }}"
    path = host.home / HOOK_FILES[host.name]
    settings = json.loads(path.read_text()) if path.exists() else {}
    host.put(path, settings | {"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}})


def add_follow_up(host):
    if host.name == "pi":
        host.put(host.home / ".pi/agent/extensions/follow.ts", PI_EXTENSION)
    elif host.name == "opencode":
        host.put(host.home / ".config/opencode/plugins/follow.js", OPENCODE_PLUGIN)
    else:
        reply = {"decision": "block", "reason": "try again", "systemMessage": "mind the gap"}
        add_hook_that_replies_once(host, "AfterAgent" if host.name == "gemini" else "Stop", reply)
    if host.name == "codex":
        host.trust_hooks()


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


def test_a_turn_takes_in_its_follow_up_and_its_notices(host):
    host.interactive = True
    add_follow_up(host)
    _, follow_up = host.prompt("Begin", [say("Finished."), say("Finished again.")])
    assert "try again" in follow_up
    assert host.user_saw("mind the gap")


def test_a_compaction_is_told_apart_from_the_agents_loop(host):
    host.interactive = True
    host.prompt("Begin", [shell("echo hello"), say("Said hello.")])
    assert host.command("/compact") == []
    assert host.summary_requests
    assert SUMMARY in host.prompt("Go on")[0]


@pytest.mark.hosts("pi", "codex", "opencode")
def test_a_users_shell_command_runs_without_the_model(host):
    host.interactive = True
    assert host.user_shell("touch made") == []
    assert (host.project / "made").exists()


@pytest.mark.hosts("codex")
def test_codex_runs_a_hook_only_once_it_is_trusted(host):
    context = {"hookEventName": "UserPromptSubmit", "additionalContext": "from the hook"}
    add_hook_that_replies_once(host, "UserPromptSubmit", {"hookSpecificOutput": context})
    host.prompt("Begin")
    assert not host.model_saw("from the hook")
    host.trust_hooks()
    host.prompt("Go on")
    assert host.model_saw("from the hook")
