"""A host's terminal interface, on a pseudo-terminal."""

import contextlib
import fcntl
import os
import pty
import re
import signal
import struct
import subprocess
import termios
import threading
import time

ESCAPES = re.compile(r"\x1b\[[0-9;?<>=]*[A-Za-z]|\s")


class Terminal:
    """The host's `for_terminal` gives its arguments, and words that it shows once it takes input."""

    def __init__(self, host):
        self._host, self._drawn = host, b""
        arguments, self._ready = host.for_terminal()
        self._keyboard, screen = pty.openpty()
        fcntl.ioctl(screen, termios.TIOCSWINSZ, struct.pack("4H", 50, 160, 0, 0))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), screen)
        environment = host.env | {"TERM": "xterm-256color"}
        command = [host.program(), *arguments]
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
        self.wait_to_show(self._ready)
        # As a paste, and the return key only once it shows, or the key would count as part of the text.
        os.write(self._keyboard, f"\x1b[200~{line}\x1b[201~".encode())
        self.wait_to_show(line.split()[-1])
        time.sleep(0.2)
        self.press("\r")

    def press(self, key):
        os.write(self._keyboard, key.encode())

    def has_shown(self, text):
        return ESCAPES.sub("", text) in ESCAPES.sub("", self._drawn.decode(errors="replace"))

    def wait_to_show(self, text):
        try:
            self._host.wait_for(lambda: self.has_shown(text), timeout=60)
        except TimeoutError as error:
            error.add_note(f"{text!r} is not in: {ESCAPES.sub('', self._drawn.decode(errors='replace'))[-2000:]}")
            raise

    def _read(self):
        with contextlib.suppress(OSError):
            while data := os.read(self._keyboard, 65536):
                self._drawn += data
