"""Claude Code, over stream-json."""

import json

from tests.live.dialects import Reply
from tests.live.drivers.base import Host

SWITCHES = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
    "CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS",
    "DISABLE_AUTOUPDATER",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_TELEMETRY",
)
ARGUMENTS = (
    "--print",
    "--verbose",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--permission-mode=acceptEdits",
    "--permission-prompt-tool=stdio",
    "--allowedTools=Bash,Read,Write,Edit,Agent,mcp__touchjudge",
)


class ClaudeCode(Host):
    name = "claude-code"
    executable = "claude"

    def _set_up(self):
        self.env |= dict.fromkeys(SWITCHES, "1")
        self.env |= {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": "dummy"}
        # Wait for MCP servers, however busy the machine is.
        self.env |= {"MCP_CONNECTION_NONBLOCKING": "0", "MCP_CONNECT_TIMEOUT_MS": "60000"}
        self.env["CLAUDE_CONFIG_DIR"] = str(self.home / ".claude")

    def transcript(self):
        return self._newest(".claude/projects/*/*.jsonl")

    def fork(self):
        parent = self.transcript().stem
        self.end_session()
        self.flags = ["--resume", parent, "--fork-session"]

    def for_terminal(self):
        path = self.home / ".claude/.claude.json"
        answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        self.put(path, json.loads(path.read_text()) | answers)
        return ["--permission-mode=acceptEdits"], "accept edits"

    def _send_prompt(self, text):
        self._start(*ARGUMENTS)
        message = {"type": "user", "message": {"role": "user", "content": text}}
        self._exchange(message, lambda event: event["type"] == "result")

    _send_command = _send_prompt

    def _observe(self, event):
        if event.get("subtype") == "session_state_changed":
            self._busy = event["state"] != "idle"
        elif event["type"] == "control_request":
            self._answer(event)
        elif event.get("hook_event") == "SessionStart" and '"systemMessage"' in event.get("stdout", ""):
            # The terminal shows this message as it does any hook's, but the stream has it only as raw output.
            self.shown.append(json.loads(event["stdout"])["systemMessage"])
        elif event["type"] == "system" and (text := event.get("content") or event.get("text")):
            self.shown.append(text)
        elif event["type"] == "result" and not event["num_turns"] and event.get("result"):
            self.shown.append(event["result"])

    def _answer(self, event):
        request = event["request"]
        self.asked.append(request.get("decision_reason") or request["tool_name"])
        if self.approve:
            decision = {"behavior": "allow", "updatedInput": request["input"]}
        else:
            decision = {"behavior": "deny", "message": "The user said no."}
        response = {"subtype": "success", "request_id": event["request_id"], "response": decision}
        self._child.send({"type": "control_response", "response": response})

    def _shell(self, command):
        return Reply(tool="Bash", input={"command": command})

    def _read(self, path):
        return self._on_file("Read", path)

    def _write(self, path, text):
        return self._on_file("Write", path, content=text)

    def _edit(self, path, old, new):
        return self._on_file("Edit", path, old_string=old, new_string=new)

    def _on_file(self, tool, path, **fields):
        return Reply(tool=tool, input={"file_path": str(self.project / path), **fields})
