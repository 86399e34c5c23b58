"""A scripted model on loopback, which keeps every request so that tests can see what reached it."""

import json
import re
import threading
import time
from collections import deque
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.live.dialects import DIALECTS, Reply

SUMMARY = "SCRIPTED_SUMMARY of the work so far"

# Hosts do not flag a summary request, so a new host version may need its wording added here.
ASKS_FOR_SUMMARY = re.compile(
    r"create a detailed summary|context checkpoint|anchored summary|conversation to summarize"
    r"|<conversation>|# Conversation\n|<state_snapshot>",
    re.IGNORECASE,
)


def strings(value):
    """Yield every string inside a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


@dataclass(frozen=True, repr=False)
class Request:
    """What a host sent. `"words" in request` searches all of it: system prompt, messages and tools."""

    body: dict

    @property
    def text(self):
        return "\n".join(strings(self.body))

    @property
    def messages(self):
        return self.body.get("messages") or self.body.get("input") or self.body.get("contents") or []

    @property
    def kind(self):
        """`main` for the agent's loop, `summary` for a compaction, `side` for titles and the like."""
        from_user = [message for message in self.messages if message.get("role") == "user"]
        if ASKS_FOR_SUMMARY.search("\n".join(strings(from_user[-1:]))):
            return "summary"
        return "main" if self.body.get("tools") or any("tools" in message for message in self.messages) else "side"

    def __contains__(self, text):
        return text in self.text

    def __repr__(self):
        return f"<{self.kind} request ending {json.dumps(self.messages[-1:])[-300:]}>"


class ScriptedModel(ThreadingHTTPServer):
    """Answers each main request with the next reply of `script`, and with "Done." once that is empty."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = deque()
        self.requests = []
        self.last_main_request_at = 0.0
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def answer(self, request):
        """Return the reply and a number that keeps its ids unique."""
        with self._lock:
            self.requests.append(request)
            if request.kind == "main":
                self.last_main_request_at = time.time()
            return self._reply_to(request.kind), len(self.requests)

    def _reply_to(self, kind):
        if kind == "summary":
            return Reply(f"<summary>{SUMMARY}</summary>")
        if kind == "side":
            return Reply("Scripted session")
        return self.script.popleft() if self.script else Reply("Done.")

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        path = self.path.partition("?")[0]
        if path.endswith("/count_tokens"):
            self._send({"input_tokens": 100})
        elif path.endswith(":countTokens"):
            self._send({"totalTokens": 100})
        elif ending := next(filter(path.endswith, DIALECTS), None):
            self._send(DIALECTS[ending](*self.server.answer(Request(body)), body))
        else:
            self.do_GET()

    def do_GET(self):
        self.send_error(HTTPStatus.NOT_FOUND)

    def _send(self, answer):
        streamed = isinstance(answer, list)
        data = ("".join(map(_server_sent, answer)) if streamed else json.dumps(answer)).encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("content-type", "text/event-stream" if streamed else "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


def _server_sent(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
