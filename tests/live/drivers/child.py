"""A long-running host process."""

import contextlib
import json
import os
import signal
import subprocess
import threading


class Child:
    """Runs in a process group of its own, and hands each line of its output to `on_line`."""

    def __init__(self, command, workspace, on_line):
        with workspace.log.open("a") as log:
            self._process = subprocess.Popen(
                command,
                cwd=workspace.project,
                env=workspace.env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
                start_new_session=True,
            )
        threading.Thread(target=self._read, args=(on_line,), daemon=True).start()

    def _read(self, on_line):
        with self._process.stdout as lines:
            for line in lines:
                on_line(line)

    @property
    def running(self):
        return self._process.poll() is None

    def send(self, message):
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def close(self, patience=15):
        """Give it time to leave at the end of its input, as session-end hooks run then, and end what is left."""
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()
        for wait, ending in ((patience, signal.SIGTERM), (5, signal.SIGKILL)):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(wait)
            # macOS answers "not permitted" for a group that holds only finished processes.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, ending)
        self._process.wait()
