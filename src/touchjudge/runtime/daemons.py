"""Finding and ending this user's daemons, of every version."""

import contextlib
import os
import signal
import sys
import time
from pathlib import Path

from touchjudge.runtime import client

PATIENCE_SECONDS = 5


def running() -> dict[Path, int]:
    """Each daemon's process id, by its lock file."""
    if sys.platform == "win32":
        return {}
    folders = [Path(folder) for folder in client.folders() if os.path.isdir(folder) and client.is_private(folder)]
    locks = (lock for folder in folders for lock in folder.glob(f"*-{client.user_tag()}.lock"))
    return {lock: pid for lock in locks if (pid := _holder(lock))}


def stop() -> list[int]:
    """Ask each daemon to finish its work and end, and kill one that does not."""
    if sys.platform == "win32":
        return []
    found = running()
    for lock, pid in found.items():
        # A suspended process handles no signal until it is continued.
        for signals in ((signal.SIGTERM, signal.SIGCONT), (signal.SIGKILL,)):
            for number in signals if _holder(lock) == pid else ():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, number)
            deadline = time.monotonic() + PATIENCE_SECONDS
            while _holder(lock) == pid and time.monotonic() < deadline:
                time.sleep(0.01)
    return list(found.values())


def _holder(lock: Path) -> int | None:
    """The id in the file counts only while the lock is held, since ids are reused."""
    if sys.platform == "win32":
        return None
    import fcntl

    with contextlib.suppress(FileNotFoundError), lock.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return int(file.read().strip() or 0) or None
    return None
