"""Runs a command line in a process group of its own, which never outlives the call."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from typing import IO

TICK_SECONDS = 0.2
HEAD_BYTES, TAIL_BYTES = 50_000, 150_000
_GRACE_SECONDS = 0.5
# The background job waits for the end of our pipe, so the group also ends if this process is killed outright.
_GUARDED = (
    "exec 3<&0 </dev/null; ( (trap '' TERM; read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); "
    'exec /bin/sh -c "$1" 3<&-'
)


def run(line: str, folder: str, environment: Mapping[str, str], goes_on: Callable[[], bool]) -> tuple[int | None, str]:
    """The exit status and both ends of the output. The status is None if `goes_on` stopped it."""
    is_posix = sys.platform != "win32"
    process = subprocess.Popen(
        ["/bin/sh", "-c", _GUARDED, "sh", line] if is_posix else line,
        shell=not is_posix,
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE if is_posix else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        start_new_session=True,
    )
    output, status = bytearray(), None
    reader = threading.Thread(target=_read, args=(process.stdout, output), daemon=True)
    try:
        reader.start()
        while status is None and goes_on():
            with contextlib.suppress(subprocess.TimeoutExpired):
                status = process.wait(TICK_SECONDS)
    finally:
        _end(process)
    # A process that left the group may hold the pipe for ever.
    reader.join(_GRACE_SECONDS)
    return status, bytes(output).decode(errors="replace")


def _read(stream: IO[bytes], output: bytearray) -> None:
    with stream:
        while chunk := stream.read(65536):
            output += chunk
            if len(output) > HEAD_BYTES + TAIL_BYTES:
                output[HEAD_BYTES:-TAIL_BYTES] = b"\n"


def _end(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        for each in (signal.SIGTERM, signal.SIGKILL):
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                os.killpg(process.pid, each)
                process.wait(_GRACE_SECONDS)
    if process.stdin:
        process.stdin.close()
