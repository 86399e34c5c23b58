"""One-shot mode: the engine in the hook's own process, for Windows and for sandboxes with no sockets."""

import os
import signal
import sys

from touchjudge.runtime.hook import serve
from touchjudge.runtime.sessions import Sessions

BACKGROUND_SECONDS = 60


def answer_once(host: str, payload: bytes) -> None:
    sessions = Sessions()
    outcome = serve(sessions, host, payload, dict(os.environ), _print)
    if outcome.pending and sys.platform != "win32":
        # The host waits for this process and its streams, so slow work goes on in a child that has neither.
        sessions.store.close()
        if os.fork():
            return
        os.setsid()
        for stream in range(3):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        signal.alarm(BACKGROUND_SECONDS)
    outcome.finish()


def _print(answer: bytes) -> None:
    sys.stdout.buffer.write(answer)
    sys.stdout.buffer.flush()
