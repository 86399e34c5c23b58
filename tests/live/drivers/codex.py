"""Codex, as one `codex exec` a turn, each resuming the last.

`exec` prints nothing that a hook says to the user. With `interactive` set, the session runs on `codex app-server`,
which does report it. The model is one of code mode, as nearly all are, so each call goes in a script.
"""

import json
import shlex

from tests.live.dialects import Reply
from tests.live.drivers.base import Host

# Like the other hosts it runs the script's commands directly: its sandbox needs kernel features that containers lack.
CONFIG = """\
model = "gpt-6-sol"
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
web_search = "disabled"
model_auto_compact_token_limit = 100000
# Wait for MCP servers, however busy the machine is.
mcp_optional_startup_grace_ms = 60000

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
    code_mode = True

    def _set_up(self):
        self._thread = None
        self.env |= {"CODEX_HOME": str(self.home / ".codex"), "SCRIPTED_KEY": "dummy"}
        self.put(self.home / ".codex/config.toml", CONFIG.format(url=self.model.url, project=self.project))

    def leave_code_mode(self):
        config = self.home / ".codex/config.toml"
        self.put(config, config.read_text().replace("gpt-6-sol", "gpt-5.5"))
        self.code_mode = False

    def fork(self):
        self._thread = self._call("thread/fork", threadId=self._thread)["thread"]["id"]

    def install(self, *options):
        done = super().install(*options)
        self.trust_hooks()
        return done

    def trust_hooks(self):
        """Approve the hooks in the throwaway home, as a user would when Codex asks at start-up."""
        self.end_session()
        self._serve()
        hooks = self._call("hooks/list", cwds=[str(self.project)])["data"][0]["hooks"]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
        self._call("config/value/write", keyPath="hooks.state", value=state, mergeStrategy="upsert")
        self.end_session()

    def transcript(self):
        return self._newest(f".codex/sessions/**/rollout-*{self._thread or ''}.jsonl")

    def end_session(self):
        super().end_session()
        self._thread = None

    def _serve(self):
        self._start("app-server")
        self._call("initialize", clientInfo={"name": "tests", "version": "1"})
        self._child.send({"method": "initialized"})

    def _call(self, method, **parameters):
        request = {"id": method, "method": method, "params": parameters}
        response = self._exchange(request, lambda event: event.get("id") == method)
        if "error" in response:
            raise RuntimeError(f"Codex refused {method}: {response['error']}")
        return response["result"]

    def _served_turn(self, method, **parameters):
        if not self.interactive:
            raise NotImplementedError("`codex exec` takes only prompts: set `host.interactive = True` first")
        if not self._child:
            self._serve()
            self._thread = self._call("thread/start", cwd=str(self.project))["thread"]["id"]
        self._busy = True
        self._call(method, threadId=self._thread, **parameters)

    def _send_prompt(self, text):
        if self.interactive:
            self._served_turn("turn/start", input=[{"type": "text", "text": text}])
            return
        resume = ["resume", self._thread] if self._thread else []
        done = self.run(self.program(), "exec", "--json", *self.flags, *resume, "-", input=text, check=True)
        for line in done.stdout.split("\n"):
            self._receive(line)

    def _send_command(self, line):
        if line != "/compact":
            raise NotImplementedError(f"Codex offers {line} only in its terminal interface")
        self._served_turn("thread/compact/start")

    def _send_shell(self, command):
        self._served_turn("thread/shellCommand", command=command)

    def _observe(self, event):
        kind, details = event.get("type") or event.get("method"), event.get("params", {})
        if kind == "thread.started":
            self._thread = event["thread_id"]
        elif kind == "turn/completed" and details["threadId"] == self._thread:
            self._busy = False
        elif kind == "hook/completed":
            self.shown.extend(entry["text"] for entry in details["run"]["entries"] if entry["kind"] != "context")

    def _shell(self, command):
        # A login shell would reset PATH, and by default Codex stops waiting for a command after ten seconds.
        return self._call_tool("exec_command", {"cmd": command, "login": False, "yield_time_ms": 30_000})

    def _read(self, path):
        return self._shell(f"cat {shlex.quote(str(path))}")

    def _write(self, path, text):
        return self._patch(f"*** Add File: {path}", *_marked("+", text))

    def _edit(self, path, old, new):
        return self._patch(f"*** Update File: {path}", "@@", *_marked("-", old), *_marked("+", new))

    def _patch(self, *lines):
        return self._call_tool("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""]))

    def _call_tool(self, tool, input):
        if tool in ("exec", "wait") or not self.code_mode:
            return Reply(tool=tool, input=input)
        call = f"text(await tools.{tool.replace('.', '__')}({json.dumps(input)}))"
        return Reply(tool="exec", input=f'// @exec: {{"yield_time_ms": 60000}}\n{call}')


def _marked(sign, text):
    return [sign + line for line in text.splitlines()]
