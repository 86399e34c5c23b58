"""pi, over its RPC mode."""

from tests.live.dialects import Reply
from tests.live.drivers.base import Host

STARTS = {"agent_start": "agent", "compaction_start": "compaction"}
ENDS = {"agent_settled": "agent", "compaction_end": "compaction"}


class Pi(Host):
    name = "pi"
    executable = "pi"
    wakes = True

    def _set_up(self):
        self._work = set()
        self.env |= {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}
        provider = {"baseUrl": self.model.url, "api": "anthropic-messages", "apiKey": "dummy"}
        provider["models"] = [{"id": "scripted", "contextWindow": 200_000}]
        self.put(self.home / ".pi/agent/models.json", {"providers": {"scripted": provider}})
        settings = {"defaultProvider": "scripted", "defaultModel": "scripted", "cacheWarming": "off"}
        # By default pi keeps more than a whole test session, and so finds nothing to compact.
        settings["compaction"] = {"keepRecentTokens": 1}
        self.put(self.home / ".pi/agent/settings.json", settings)

    def transcript(self):
        return self._newest(".pi/agent/sessions/*/*.jsonl")

    def _request(self, kind, **fields):
        self._start("--mode", "rpc")
        response = self._exchange({"type": kind, **fields}, lambda event: event.get("command") == kind)
        if not response["success"]:
            self.shown.append(response["error"])
        return response.get("data", {})

    def _send_prompt(self, text):
        self._request("prompt", message=text)

    def _send_command(self, line):
        name, _, rest = line.partition(" ")
        if name == "/compact":
            self._request("compact", customInstructions=rest)
        else:
            self._send_prompt(line)

    def _send_shell(self, command):
        self.shown.append(self._request("bash", command=command).get("output", ""))

    def _observe(self, event):
        kind = event["type"]
        if kind in STARTS:
            self._work.add(STARTS[kind])
        elif event.get("command") == "prompt" and event.get("data", {}).get("disposition") == "started":
            self._work.add("agent")
        self._work.discard(ENDS.get(kind))
        self._busy = bool(self._work)
        if kind == "extension_error":
            self.shown.append(f"Extension error: {event['error']}")
        elif kind == "message_end" and event["message"].get("display"):
            self.shown.append(str(event["message"]["content"]))
        elif event.get("method") == "confirm":
            self.asked.append(f"{event['title']}\n{event['message']}")
            self._child.send({"type": "extension_ui_response", "id": event["id"], "confirmed": self.approve})
        elif kind == "extension_ui_request" and (text := event.get("message") or event.get("statusText")):
            self.shown.append(text)

    def _shell(self, command):
        return Reply(tool="bash", input={"command": command})

    def _read(self, path):
        return Reply(tool="read", input={"path": str(path)})

    def _write(self, path, text):
        return Reply(tool="write", input={"path": str(path), "content": text})

    def _edit(self, path, old, new):
        return Reply(tool="edit", input={"path": str(path), "edits": [{"oldText": old, "newText": new}]})
