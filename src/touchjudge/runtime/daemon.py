"""The daemon, which a hook client starts with a bound socket and a held lock. It may be killed at any time."""

import contextlib
import os
import select
import signal
import socket
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

from touchjudge.runtime import warmup
from touchjudge.runtime.hook import serve
from touchjudge.runtime.sessions import Sessions

IDLE_SECONDS = 15 * 60
TICK_SECONDS = 0.5
# A check that holds the interpreter for this long gets the daemon killed, and the next hook starts another.
FROZEN_SECONDS = 15
STUCK_SECONDS = 60
GRACE_SECONDS = 2
THREADS = 16
# Each thread has a connection, whose cache would otherwise fill to 2 MB. A write by any other empties it anyway.
PAGE_CACHE_KILOBYTES = 128


class Daemon:
    def __init__(self, name: str, listener: socket.socket, idle_seconds: float) -> None:
        self.address, self.frozen_marker = Path(f"{name}.sock"), Path(f"{name}.frozen")
        self.listener, self.idle_seconds = listener, idle_seconds
        self.inode = self.address.stat().st_ino
        self.sessions = Sessions()
        self.requests = ThreadPoolExecutor(THREADS, initializer=self._limit_cache)
        self.background = ThreadPoolExecutor(4, initializer=self._limit_cache)
        self.answering: set[Future[None]] = set()
        self.heard: dict[socket.socket, float] = {}
        """When each request came, or last showed that its verify runs."""
        self.finishing: set[Future[None]] = set()
        self.last_request = time.monotonic()
        self.stopping = False

    def run(self, lock: int) -> None:
        signal.signal(signal.SIGTERM, lambda *_: setattr(self, "stopping", True))
        # Makes the signal end the wait below at once.
        wakeup, writer = socket.socketpair()
        writer.setblocking(False)
        signal.set_wakeup_fd(writer.fileno())
        self.listener.setblocking(False)
        with self.sessions.guard("starting the daemon"):
            warmup.load_checks()
        self.frozen_marker.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            os.write(lock, b"\n")
        rehearsed = False
        while self._goes_on():
            select.select([self.listener, wakeup], [], [], min(TICK_SECONDS, self.idle_seconds))
            if not self._accept() and not rehearsed and not self.answering:
                rehearsed = True
                self.background.submit(warmup.rehearse)
        # In this order, so that no client is left in a queue that nobody reads.
        if self._owns_socket():
            self.address.unlink()
        self._accept()
        self.listener.close()
        wait(list(self.answering), GRACE_SECONDS)
        wait(list(self.finishing), GRACE_SECONDS)

    def _limit_cache(self) -> None:
        # A database that cannot be opened is the request's to report.
        with contextlib.suppress(Exception):
            self.sessions.store.db.execute(f"PRAGMA cache_size = -{PAGE_CACHE_KILOBYTES}")

    def _goes_on(self) -> bool:
        if sys.platform != "win32":
            signal.alarm(FROZEN_SECONDS)
        self.frozen_marker.unlink(missing_ok=True)
        now = time.monotonic()
        self.answering = {request for request in self.answering if not request.done()}
        stuck = now - min(self.heard.copy().values(), default=now) > STUCK_SECONDS
        idle = now - self.last_request > self.idle_seconds and not self.answering and not self.finishing
        return not (self.stopping or stuck or idle) and self._owns_socket()

    def _owns_socket(self) -> bool:
        try:
            return self.address.stat().st_ino == self.inode
        except OSError:
            return False

    def _accept(self) -> bool:
        before = len(self.answering)
        with contextlib.suppress(BlockingIOError, ConnectionAbortedError):
            while True:
                connection, _ = self.listener.accept()
                self.last_request = self.heard[connection] = time.monotonic()
                self.answering.add(self.requests.submit(self._answer, connection))
        return len(self.answering) > before

    def _answer(self, connection: socket.socket) -> None:
        has_left_the_pool = False

        def pulse() -> bool:
            nonlocal has_left_the_pool
            if not has_left_the_pool:
                # So that no number of verifies can use up the threads. The old pool ends with its last request.
                has_left_the_pool, self.requests = True, ThreadPoolExecutor(THREADS, initializer=self._limit_cache)
            self.last_request = self.heard[connection] = time.monotonic()
            try:
                connection.sendall(b"\0")
            except OSError:
                return False
            return True

        with connection, self.sessions.guard("reading a request"), contextlib.ExitStack() as stack:
            stack.callback(self.heard.pop, connection)
            connection.settimeout(FROZEN_SECONDS)
            header, _, payload = b"".join(iter(lambda: connection.recv(65536), b"")).partition(b"\0\0")
            host, *variables = os.fsdecode(header).split("\0")
            environment = dict(variable.partition("=")[::2] for variable in variables)
            outcome = serve(self.sessions, host, payload, environment, connection.sendall, pulse)
            if outcome.pending:
                work = self.background.submit(outcome.finish)
                self.finishing.add(work)
                work.add_done_callback(self.finishing.discard)


def main() -> None:
    name, listener, lock = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    for descriptor in (listener, lock):
        os.set_inheritable(descriptor, False)
    # A quick request gives up the interpreter at each read and query, and waits this long to get it from a slow one.
    sys.setswitchinterval(0.001)
    given = os.environ.get("TOUCHJUDGE_IDLE_MS", "")
    idle_seconds = int(given) / 1000 if given.isdecimal() else IDLE_SECONDS
    try:
        Daemon(name, socket.socket(fileno=listener), idle_seconds).run(lock)
    finally:
        # An ordinary exit would wait for a stuck thread.
        os._exit(0)


if __name__ == "__main__":
    main()
