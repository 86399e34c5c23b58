"""Codex, as one `codex exec` a turn, each resuming the last."""

import shlex

from tests.live.dialects import Reply
from tests.live.drivers.base import Host

# Like the other hosts it runs the script's commands directly: its sandbox needs kernel features that containers lack.
CONFIG = """\
model = "gpt-5.5"
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
web_search = "disabled"
model_auto_compact_token_limit = 100000

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[analytics]
enabled = false

[feedback]
enabled = false

[features]
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false

[projects."{project}"]
trust_level = "trusted"
"""


class Codex(Host):
    name = "codex"
    executable = "codex"
    # The process has exited by the end of a turn, so nothing can follow.
    quiet_seconds = follow_up_seconds = 0

    def _set_up(self):
        self._thread = None
        self.env |= {"CODEX_HOME": str(self.home / ".codex"), "SCRIPTED_KEY": "dummy"}
        self._config = self.home / ".codex/config.toml"
        self.put(self._config, CONFIG.format(url=self.model.url, project=self.project))

    def install(self, *options):
        done = super().install(*options)
        self.trust_hooks()
        return done

    def trust_hooks(self):
        """Approve the hooks in the throwaway home, as a user would when Codex asks at start-up."""
        self._start("app-server")
        try:
            self._call("initialize", clientInfo={"name": "tests", "version": "1"})
            self._child.send({"method": "initialized"})
            hooks = self._call("hooks/list", cwds=[str(self.project)])["data"][0]["hooks"]
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
            self._call("config/value/write", keyPath="hooks.state", value=state, mergeStrategy="upsert")
        finally:
            super().end_session()

    def _call(self, method, **parameters):
        seen = len(self.events)
        self._child.send({"id": method, "method": method, "params": parameters})
        response = self.wait_for(lambda: next((e for e in self.events[seen:] if e.get("id") == method), None))
        if "error" in response:
            raise RuntimeError(f"Codex refused {method}: {response['error']}")
        return response["result"]

    def transcript(self):
        return self._newest(f".codex/sessions/**/rollout-*{self._thread or ''}.jsonl")

    def end_session(self):
        self._thread = None

    def _send_prompt(self, text):
        resume = ["resume", self._thread] if self._thread else []
        done = self.run(self.program(), "exec", "--json", *self.flags, *resume, "-", input=text, check=True)
        for line in done.stdout.split("\n"):
            self._receive(line)

    def _observe(self, event):
        if event.get("type") == "thread.started":
            self._thread = event["thread_id"]
        elif event.get("item", {}).get("type") == "error":
            self.shown.append(event["item"]["message"])

    def _shell(self, command):
        # A login shell would reset PATH, and by default Codex stops waiting for a command after ten seconds.
        return Reply(tool="exec_command", input={"cmd": command, "login": False, "yield_time_ms": 30_000})

    def _read(self, path):
        return self._shell(f"cat {shlex.quote(str(path))}")

    def _write(self, path, text):
        return _patch(f"*** Add File: {path}", *_marked("+", text))

    def _edit(self, path, old, new):
        return _patch(f"*** Update File: {path}", "@@", *_marked("-", old), *_marked("+", new))


def _marked(sign, text):
    return [sign + line for line in text.splitlines()]


def _patch(*lines):
    return Reply(tool="apply_patch", input="\n".join(["*** Begin Patch", *lines, "*** End Patch", ""]))
