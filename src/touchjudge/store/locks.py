"""One caller at a time for each session, across threads and processes."""

import contextlib
import hashlib
import time
from pathlib import Path

# Longer than a hook waits: an event whose caller has gone still belongs in the ledger.
WAIT_SECONDS = 10
_KEPT_SECONDS = 7 * 24 * 3600


def file_lock(path: Path, seconds: float) -> contextlib.AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(path, mode=0o600).acquire(seconds, poll_interval=0.004)


def session_lock(state_folder: Path, key: str) -> contextlib.AbstractContextManager[object]:
    folder = state_folder / "locks"
    if not folder.is_dir():
        state_folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        folder.mkdir(exist_ok=True, mode=0o700)
    return file_lock(folder / hashlib.sha256(key.encode(errors="replace")).hexdigest()[:24], WAIT_SECONDS)


def sweep(state_folder: Path) -> None:
    """Remove the lock files of sessions long over."""
    for path in state_folder.glob("locks/*"):
        with contextlib.suppress(OSError):
            if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                path.unlink()
