"""A decision API on loopback, with the documented schemas and errors of System One and OpenAI.

with DecisionServer({"turn-end.unverified_claim": 0.9}) as server:
    configure(server.config())
    ...
    server.requests  # the bodies that arrived
"""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "jev-test-1"


class DecisionServer:
    """`answers` maps a question id to P(yes), an option or a level. None leaves the answer out.

    Each request first takes one of `faults`: a status, `(status, headers)`, "hang", "cut", "drip", or bytes to send.
    `refuse` may give such a fault from the body instead.
    """

    def __init__(self, answers=None, *, faults=(), key=None, max_questions=400, cost=None, default=0.02, refuse=None):
        self.answers, self.faults, self.key, self.max_questions = dict(answers or {}), list(faults), key, max_questions
        self.cost, self.default, self.refuse = cost, default, refuse or (lambda body: None)
        self.requests, self.raw, self.headers = [], [], []
        self.released = threading.Event()
        """Set it to let a request that hangs be answered."""
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.base = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.base}/v1/systemone"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self._http.shutdown()
        self._http.server_close()

    def settings(self, backend="systemone", **more):
        """The keys of a `[judge]` table that names this server."""
        return {"backend": backend, "url": f"{self.base}/v1/decisions" if backend == "openai" else self.url, **more}

    def config(self, backend="systemone", **more):
        lines = [f"{name} = {json.dumps(value)}\n" for name, value in self.settings(backend, **more).items()]
        return "[judge]\n" + "".join(lines)

    @property
    def asked(self):
        """The question ids of each System One request."""
        return [sorted(body["questions"]) for body in self.requests]

    def reply(self, path, body):
        openai = path.endswith("/v1/decisions")
        if fault := (_check_openai if openai else _check_system_one)(body):
            return 422, {"detail": [{"loc": ["body"], "msg": fault, "type": "value_error"}]}
        if len(body["questions"]) > self.max_questions:
            return 400, {"error": {"message": "too many questions", "type": "invalid_request", "param": "questions"}}
        if openai:
            answers = [self._openai_answer(question) for question in body["questions"]]
        else:
            answers = {id: answer for id, each in body["questions"].items() if (answer := self._answer(id, each))}
        usage = {"input_tokens": 1000, "output_tokens": 5} | ({} if self.cost is None else {"cost": self.cost})
        return 200, {"model": MODEL, "answers": answers, "usage": usage}

    def _answer(self, id, question):
        kind, criteria = question["type"], question.get("criteria")
        if kind == "noul":
            value = self.answers.get(id, self.default)
            return None if value is None else {"type": kind, "noul": value}
        labels = list(criteria) if kind == "choice" else [str(level) for level in range(len(criteria))]
        if (top := self.answers.get(id, labels[-1])) is None:
            return None
        shares = {label: 0.9 if label == str(top) else 0.1 / (len(labels) - 1) for label in labels}
        answer = {"type": kind, "probabilities": shares, "confidence": 0.8}
        if kind == "choice":
            return answer | {"choice": top}
        score = sum(int(level) * share for level, share in shares.items())
        return answer | {"score": score, "legend": dict(zip(labels, criteria, strict=True))}

    def _openai_answer(self, question):
        name, kind = question["name"], question["type"].replace("predicate", "noul")
        criteria = [each.get("value") for each in question.get("choices") or question.get("levels") or ()]
        answer = self._answer(name, {"type": kind, "criteria": criteria})
        if answer is None:
            return {"name": name, "type": "refusal"}
        if kind == "noul":
            return {"name": name, "type": "predicate", "probability": answer["noul"]}
        field = "value" if kind == "choice" else "label"
        shares = [{field: label, "probability": share} for label, share in answer["probabilities"].items()]
        return {"name": name, "type": kind, kind: answer[kind], "confidence": 0.8, "probabilities": shares}


def _check_system_one(body):
    if set(body) != {"model", "state", "questions"} or not body["questions"]:
        return "model, state and at least one question are required"
    shapes = {"noul": dict | None, "choice": dict, "score": list}
    for question in body["questions"].values():
        if "instructions" not in question or not isinstance(question.get("criteria"), shapes.get(question["type"], ())):
            return "a question does not fit its type"
    return ""


def _check_openai(body):
    if set(body) != {"model", "input", "questions"} or not isinstance(body["input"], str) or not body["questions"]:
        return "model, input and at least one question are required"
    extra = {"predicate": set(), "choice": {"choices"}, "score": {"levels"}}
    for question in body["questions"]:
        if set(question) != {"name", "type", "instructions"} | extra.get(question["type"], {"unknown"}):
            return "a question does not fit its type"
    return ""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        owner = self.server.owner
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        body = json.loads(raw)
        owner.raw.append(raw)
        owner.headers.append({name.lower(): value for name, value in self.headers.items()})
        owner.requests.append(body)
        with suppress(OSError):
            self._respond(owner, body, owner.faults.pop(0) if owner.faults else owner.refuse(body))

    def _respond(self, owner, body, fault):
        if owner.key and self.headers["Authorization"] != f"Bearer {owner.key}":
            # Real servers quote the key that they reject.
            self._send(401, {"error": {"message": f"Incorrect key {self.headers['Authorization']}"}})
        elif isinstance(fault, int | tuple):
            status, headers = fault if isinstance(fault, tuple) else (fault, {})
            self._send(status, {"error": {"message": f"scripted fault {status}", "type": "error"}}, headers)
        elif isinstance(fault, bytes):
            self._send(200, fault)
        else:
            if fault == "hang":
                owner.released.wait(60)
            self._send(*owner.reply(self.path, body), fault=fault)

    def _send(self, status, reply, headers=None, fault=None):
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        while fault == "drip" and data and not self.server.owner.released.wait(0.1):
            self.wfile.write(data[:1])
            data = data[1:]
        self.wfile.write(data[: len(data) // 2] if fault == "cut" else data)

    def log_message(self, *_):
        pass
