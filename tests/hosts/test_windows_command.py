"""The hook command as it is written on Windows, in a real PowerShell."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.hooks import forbidden, payload
from touchjudge.hosts import hook_command
from touchjudge.hosts.protocol import installer

pytestmark = pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    monkeypatch.setattr(hook_command, "WINDOWS", True)
    monkeypatch.setenv("TOUCHJUDGE_ONE_SHOT", "1")
    monkeypatch.setenv("TOUCHJUDGE_DEADLINE_MS", "30000")


def answer(command, given):
    shell = ["pwsh", "-NoProfile", "-Command", command]
    done = subprocess.run(shell, input=json.dumps(given).encode(), capture_output=True, check=True, timeout=60)
    return json.loads(done.stdout or "{}")


def test_a_call_is_denied_through_powershell(configure):
    configure('[conduct]\nmode = "enforce"\nconstraints = ["Never run git push"]')
    pushing = payload("PreToolUse", tool_name="Bash", tool_input={"command": "git push"}, tool_use_id="c")
    assert answer(hook_command.hook_command("codex"), pushing)["hookSpecificOutput"]["permissionDecision"] == "deny"


@pytest.mark.parametrize("gone", [sys.executable, "client.py"])
def test_an_environment_that_is_gone_is_reported_once_and_denies_nothing(gone):
    def broken(event):
        return hook_command.hook_command("codex", event).replace(gone, f"{gone}-gone")

    assert "nothing is checked" in answer(broken("SessionStart"), payload("SessionStart"))["systemMessage"]
    assert answer(broken("PreToolUse"), forbidden()) == {}


def test_a_path_with_quotes_and_dollars(home, monkeypatch):
    (script := home / "O'Neil’s $home (x)" / "client.py").parent.mkdir()
    script.write_text("print('{\"found\": 1}')")
    monkeypatch.setattr(hook_command, "_CLIENT", script)
    assert answer(hook_command.hook_command("codex", "SessionStart"), {}) == {"found": 1}


@pytest.mark.parametrize("earlier", [False, True])
def test_doctor_tries_the_command_in_powershell(home, earlier):
    codex = installer("codex")
    command = hook_command.hook_command("claude-code" if earlier else "codex")
    hooks = {event: [{"hooks": [{"type": "command", "command": command}]}] for event in codex.EVENTS}
    (home / ".codex").mkdir()
    (home / ".codex/hooks.json").write_text(json.dumps({"hooks": hooks}))
    problems = codex.examine(os.environ).problems
    assert [("no answer" in each, "touchjudge install codex" in each) for each in problems] == [(True, True)] * earlier
