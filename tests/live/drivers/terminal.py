"""Claude Code's terminal interface, on a pseudo-terminal."""

import contextlib
import fcntl
import json
import os
import pty
import re
import signal
import struct
import subprocess
import termios
import threading

ESCAPES = re.compile(r"\x1b\[[0-9;?<>=]*[A-Za-z]|\s")


class Terminal:
    """Tests judge by what reaches the model and the log. The screen only says when it is safe to type."""

    def __init__(self, host):
        self._host, self._drawn = host, b""
        path = host.home / ".claude/.claude.json"
        answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {str(host.project): {"hasTrustDialogAccepted": True}},
        }
        host.put(path, json.loads(path.read_text()) | answers)
        self._keyboard, screen = pty.openpty()
        fcntl.ioctl(screen, termios.TIOCSWINSZ, struct.pack("4H", 50, 160, 0, 0))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), screen)
        environment = host.env | {"TERM": "xterm-256color"}
        command = [host.program(), "--permission-mode=acceptEdits"]
        self._process = subprocess.Popen(command, cwd=host.project, env=environment, start_new_session=True, **streams)
        os.close(screen)
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._keyboard)

    def enter(self, line):
        """The line's last word must be new to the screen."""
        self._wait_to_show("accept edits")
        # As a paste, and the return key only once it shows, or the key would count as part of the text.
        os.write(self._keyboard, f"\x1b[200~{line}\x1b[201~".encode())
        self._wait_to_show(line.split()[-1])
        os.write(self._keyboard, b"\r")

    def _wait_to_show(self, text):
        wanted = ESCAPES.sub("", text)
        self._host.wait_for(lambda: wanted in ESCAPES.sub("", self._drawn.decode(errors="replace")), timeout=60)

    def _read(self):
        with contextlib.suppress(OSError):
            while data := os.read(self._keyboard, 65536):
                self._drawn += data
