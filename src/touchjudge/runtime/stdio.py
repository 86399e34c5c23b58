"""The child that the pi and OpenCode shims talk to, in JSON Lines: `python -m touchjudge.runtime.stdio HOST`.

Each answer carries the `id` of its request. One with nothing else lets the agent go on.
While a verify runs, lines with `busy` come ahead of the answer, and each one renews the deadline.
"""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, BinaryIO, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from touchjudge.errors import InputError
from touchjudge.hosts.protocol import mapper
from touchjudge.hosts.shim import Place
from touchjudge.judge.hosted.keys import FROM_PI
from touchjudge.replies import Reply
from touchjudge.runtime import commands, verifying
from touchjudge.runtime.caller import Caller, Outcome, Pulse
from touchjudge.runtime.schemas import input_schema
from touchjudge.runtime.sessions import Sessions
from touchjudge.store import history

# How long unfinished work may go on after the host has gone.
GRACE_SECONDS = 10
MAX_LANES = 32


class ShimError(Exception):
    """Something that a shim caught, and passed on to be recorded."""


class Envelope(Struct):
    id: int = 0


class Request(Envelope):
    kind: Literal["ping", "describe", "event", "command", "tool", "interrupt"] = "ping"
    session: Place = Place("", "")
    payload: dict[str, Any] = {}
    line: str = ""
    name: str = ""
    input: dict[str, Any] = {}
    overview: bool = False
    """Add the status bar's text, and the pi provider whose key is wanted."""
    key: str = ""
    expires: float = float("inf")
    """When the shim stops waiting, in seconds since the epoch."""
    failures: tuple[str, ...] = ()


class Server:
    """Each session's events keep their order in a thread of their own, so that a slow one holds up no other."""

    def __init__(self, host: str, output: BinaryIO) -> None:
        self.host, self.mapper, self.sessions = host, mapper(host), Sessions()
        self._output, self._writing = output, threading.Lock()
        self._is_open = True
        self._lanes: dict[str, ThreadPoolExecutor] = {}
        self._others, self._background = ThreadPoolExecutor(8), ThreadPoolExecutor(4)

    def serve(self, lines: Iterable[bytes]) -> None:
        self._send({"id": 0})
        for line in lines:
            with self.sessions.guard(f"{self.host} request"):
                self._dispatch(line)
        self._is_open = False

    def drain(self) -> None:
        for pool in (*self._lanes.values(), self._others, self._background):
            pool.shutdown()

    def _dispatch(self, line: bytes) -> None:
        try:
            request = msgspec.json.decode(line, type=Request)
        except ValueError:
            self._send({"id": msgspec.json.decode(line, type=Envelope).id})
            raise
        if request.kind == "ping":
            self._send({"id": request.id})
        else:
            pool = self._lane(request.session.id) if request.kind == "event" else self._others
            pool.submit(self._respond, request)

    def _lane(self, session: str) -> ThreadPoolExecutor:
        self._lanes[session] = self._lanes.pop(session) if session in self._lanes else ThreadPoolExecutor(1)
        if len(self._lanes) > MAX_LANES:
            self._lanes.pop(next(iter(self._lanes))).shutdown(wait=False)
        return self._lanes[session]

    def _respond(self, request: Request, resume: Callable[[Pulse], Outcome] | None = None) -> None:
        answer: dict[str, Any] = {"id": request.id}
        with self.sessions.guard(f"{self.host} {request.kind}"):
            caller = self._caller(request)
            if request.kind == "event":
                outcome = resume(lambda: self._pulse(request)) if resume else self._handle(request, caller)
                if outcome.resume:
                    # Out of the lane, where the session's next events would wait behind it.
                    later = (replace(request, expires=float("inf")), outcome.resume)
                    threading.Thread(target=self._respond, args=later).start()
                    return
                answer["reply"] = self._reply(request, caller, outcome)
            else:
                answer |= self._answer(request, caller)
            if request.overview:
                answer["status"] = self.sessions.status_bar(caller)
                answer["key_provider"] = "command-code" if self._wants_key(caller) else None
        self._send(answer)
        for failure in request.failures:
            history.add_error(self.sessions.store, f"{self.host} shim", ShimError(failure))

    def _answer(self, request: Request, caller: Caller) -> dict[str, Any]:
        if request.kind == "interrupt":
            verifying.stop(self.sessions.store, caller.session)
            return {}
        if request.kind == "command":
            return {"reply": self.sessions.command(caller, request.line)}
        if request.kind == "describe":
            return self._describe(caller)
        try:
            return {"text": self.sessions.run_tool(caller, request.name, request.input)}
        except InputError as error:
            return {"error": str(error)}

    def _handle(self, request: Request, caller: Caller) -> Outcome:
        incoming = self.mapper.read({**request.payload, "session": request.session})
        if incoming is None:
            return Outcome(Reply())
        return self.sessions.handle(replace(caller, session=incoming.session), incoming.events)

    def _pulse(self, request: Request) -> bool:
        self._send({"id": request.id, "busy": True})
        return self._is_open

    def _reply(self, request: Request, caller: Caller, outcome: Outcome) -> Reply:
        if outcome.pending:
            self._background.submit(outcome.finish)
        if outcome.reply.context and time.time() > request.expires:
            self.sessions.hold(caller, outcome.reply.context)
        return replace(outcome.reply, findings=[])

    def _describe(self, caller: Caller) -> dict[str, Any]:
        tools, own = self.sessions.tools(caller), [each for each in commands.every() if each.top_level]
        return {
            "tools": [
                {"name": each.name, "description": each.description, "schema": input_schema(each)} for each in tools
            ],
            "commands": [{"name": each.name, "description": each.description} for each in own],
        }

    def _caller(self, request: Request) -> Caller:
        abilities = self.mapper.ABILITIES
        if not request.session.attended or request.session.parent:
            abilities = replace(abilities, ask=False, compact=False)
        caller = Caller(request.session.session(self.host), abilities, os.environ)
        if request.key and self._wants_key(caller):
            return replace(caller, environment={**os.environ, FROM_PI: request.key})
        return caller

    def _wants_key(self, caller: Caller) -> bool:
        return self.sessions.settings(caller).judge.backend == "commandcode"

    def _send(self, answer: dict[str, Any]) -> None:
        with self._writing, contextlib.suppress(OSError):
            self._output.write(msgspec.json.encode(answer) + b"\n")
            self._output.flush()


def main() -> None:
    # The protocol gets descriptors of its own, so that no stray print and no linter that we start can touch it.
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as answers, open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        server = Server(sys.argv[1], answers)
        server.serve(requests)
        draining = threading.Thread(target=server.drain)
        draining.start()
        draining.join(GRACE_SECONDS)
        os._exit(0)


if __name__ == "__main__":
    main()
