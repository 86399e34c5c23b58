"""OpenCode, through `opencode serve`, since `opencode run` exits before a follow-up is answered."""

import contextlib
import json
import re
import socket
import subprocess
import threading

import httpx

from tests.live.dialects import Reply
from tests.live.drivers.base import Host
from tests.live.drivers.child import Child
from tests.live.drivers.workspace import TIMEOUT

DISABLED = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE")


class OpenCode(Host):
    name = "opencode"
    executable = "opencode"
    wakes = True

    def _set_up(self):
        self._session = None
        self.env |= {f"OPENCODE_DISABLE_{feature}": "1" for feature in DISABLED} | {"npm_config_offline": "true"}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"},
            "models": {"scripted": {"limit": {"context": 200_000, "output": 8000}}},
        }
        config = {"model": "scripted/scripted", "small_model": "scripted/scripted", "enabled_providers": ["scripted"]}
        config |= {"autoupdate": False, "share": "disabled", "snapshot": False, "provider": {"scripted": provider}}
        self.put(self.home / ".config/opencode/opencode.json", config)

    def transcript(self):
        path = self.root / f"{self._session}.json"
        # Straight to a file, because the export can exit before a pipe has taken all of it.
        with path.open("w") as file, self.log.open("a") as log:
            command = [self.program(), "export", self._session]
            streams = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": log}
            subprocess.run(command, cwd=self.project, env=self.env, timeout=TIMEOUT, check=True, **streams)
        return path

    def end_session(self):
        if self._child:
            self._child.close(patience=0)
            self._child = None

    def _serve(self):
        output = []
        command = [self.program(), "serve", "--hostname=127.0.0.1", f"--port={_free_port()}", *self.flags]
        self._child = Child(command, self, output.append)
        self._url = self.wait_for(lambda: re.search(r"http://127\.0\.0\.1:\d+", "".join(output)))[0]
        self.wait_for(self._healthy)
        seen = len(self.events)
        threading.Thread(target=self._listen, daemon=True).start()
        self.wait_for(lambda: self.events[seen:])
        self._session = self._post("/session", {}).raise_for_status().json()["id"]

    def _healthy(self):
        # A request sent during start-up can hang, so each try is short.
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"{self._url}/global/health", timeout=1, trust_env=False).is_success

    def _listen(self):
        stream = httpx.stream("GET", f"{self._url}/event", timeout=None, trust_env=False)
        with contextlib.suppress(httpx.TransportError), stream as response:
            for line in response.iter_lines():
                if '"server.heartbeat"' not in line:
                    self._receive(line.removeprefix("data: "))

    def _post(self, path, body):
        return httpx.post(self._url + path, json=body, timeout=TIMEOUT, trust_env=False)

    def _send(self, action, **body):
        if not self._child:
            self._serve()
        response = self._post(f"/session/{self._session}/{action}", body)
        # A plugin blocks input by throwing, which the client sees as a server error.
        if response.is_server_error:
            self.shown.append(response.text)
        else:
            response.raise_for_status()

    def _send_prompt(self, text):
        self._send("message", parts=[{"type": "text", "text": text}])

    def _send_command(self, line):
        name, _, arguments = line.removeprefix("/").partition(" ")
        if name == "compact":
            self._send("summarize", providerID="scripted", modelID="scripted")
        else:
            self._send("command", command=name, arguments=arguments)

    def _send_shell(self, command):
        self._send("shell", agent="build", command=command)

    def _observe(self, event):
        kind, details = event["type"], event.get("properties", {})
        if kind == "session.status" and details["sessionID"] == self._session:
            self._busy = details["status"]["type"] != "idle"
        elif kind == "tui.toast.show":
            self.shown.append(details["message"])
        elif kind == "session.error":
            self.shown.append(json.dumps(details.get("error")))
        elif kind == "permission.asked":
            self.asked.append(f"{details['permission']}: {', '.join(details['patterns'])}")
            self._post(f"/permission/{details['id']}/reply", {"reply": "once" if self.approve else "reject"})

    def _shell(self, command):
        return Reply(tool="bash", input={"command": command, "description": "Run a command"})

    def _read(self, path):
        return self._on_file("read", path)

    def _write(self, path, text):
        return self._on_file("write", path, content=text)

    def _edit(self, path, old, new):
        return self._on_file("edit", path, oldString=old, newString=new)

    def _on_file(self, tool, path, **fields):
        return Reply(tool=tool, input={"filePath": str(self.project / path), **fields})


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
