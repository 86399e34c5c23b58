"""One-shot mode: the engine in the hook's own process, for Windows and for sandboxes with no sockets."""

import os
import signal
import sys
import threading

from touchjudge.runtime.caller import Pulse
from touchjudge.runtime.hook import serve
from touchjudge.runtime.sessions import Sessions
from touchjudge.store import history

BACKGROUND_SECONDS = 60


def answer_once(host: str, payload: bytes, pulse: Pulse) -> None:
    sessions = Sessions()
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, lambda *_: _give_up(sessions, host))
    outcome = serve(sessions, host, payload, dict(os.environ), _print, pulse)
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


def _give_up(sessions: Sessions, host: str) -> None:
    """The client's deadline has come. Leave word for `doctor`, unless that too takes time."""
    threading.Timer(0.1, os._exit, (0,)).start()
    try:
        sessions.store.close()
        history.add_error(sessions.store, f"{host} hook", TimeoutError("one-shot mode ran out of time"))
    finally:
        os._exit(0)


def _print(answer: bytes) -> None:
    sys.stdout.buffer.write(answer)
    sys.stdout.buffer.flush()
