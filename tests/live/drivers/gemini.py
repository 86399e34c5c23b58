"""Gemini CLI, as one `gemini -p` a turn, each resuming the last."""

from tests.live.dialects import Reply
from tests.live.drivers.base import Host
from tests.live.drivers.terminal import Terminal

SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "model": {"name": "gemini-2.5-pro"},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "telemetry": {"enabled": False},
    "privacy": {"usageStatisticsEnabled": False},
    "tools": {"useRipgrep": False, "shell": {"enableInteractiveShell": False}},
}


class Gemini(Host):
    name = "gemini"
    executable = "gemini"

    def _set_up(self):
        self._session = None
        self.flags = ["--approval-mode=yolo"]
        self.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": self.model.url}
        self.env |= {"GEMINI_CLI_NO_RELAUNCH": "true"}
        # Most of a turn is spent compiling the program, so the later ones use what the first compiled.
        self.env["NODE_COMPILE_CACHE"] = str(self.program().parent.parent / "compiled")
        self.put(self.home / ".gemini/settings.json", SETTINGS)
        self.put(self.home / ".gemini/trustedFolders.json", {str(self.project): "TRUST_FOLDER"})

    def transcript(self):
        return self._newest(".gemini/tmp/*/chats/*.jsonl")

    def end_session(self):
        self._session = None

    def for_terminal(self):
        return self._arguments(), "Type your message"

    def _arguments(self):
        return [*self.flags, *(["--resume", self._session] if self._session else [])]

    def _send_prompt(self, text):
        done = self.run(self.program(), "--output-format=stream-json", *self._arguments(), "-p", text, check=True)
        self.shown += done.stderr.splitlines()
        for line in done.stdout.split("\n"):
            self._receive(line)

    def _send_command(self, line):
        if line != "/compact":
            self._send_prompt(line)
            return
        with Terminal(self) as terminal:
            # The sign of a reply: until the session is back on the screen, no command is taken.
            terminal.wait_to_show("✦")
            terminal.enter("/compress ")
            terminal.wait_to_show("Chat history compressed")

    def _observe(self, event):
        if event["type"] == "error":
            self.shown.append(event["message"])
        elif event["type"] == "message" and event["role"] == "assistant":
            # A session in which the model never spoke cannot be resumed.
            self._session = next(each["session_id"] for each in reversed(self.events) if each["type"] == "init")

    def _shell(self, command):
        return Reply(tool="run_shell_command", input={"command": command})

    def _read(self, path):
        return Reply(tool="read_file", input={"file_path": str(path)})

    def _write(self, path, text):
        return Reply(tool="write_file", input={"file_path": str(path), "content": text})

    def _edit(self, path, old, new):
        change = {"old_string": old, "new_string": new, "instruction": "Change it"}
        return Reply(tool="replace", input={"file_path": str(path), **change})
