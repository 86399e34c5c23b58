"""One caller at a time for each session, across threads and processes."""

import contextlib
import hashlib
import time
from pathlib import Path

from filelock import BaseFileLock, FileLock

from touchjudge.store.store import Store

# Longer than a hook waits: an event whose caller has gone still belongs in the ledger.
WAIT_SECONDS = 10
_KEPT_SECONDS = 7 * 24 * 3600


def session_lock(store: Store, key: str) -> contextlib.AbstractContextManager[BaseFileLock]:
    folder = _folder(store)
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        folder.mkdir(exist_ok=True, mode=0o700)
    name = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:24]
    return FileLock(folder / name, mode=0o600).acquire(WAIT_SECONDS, poll_interval=0.004)


def sweep(store: Store) -> None:
    """Remove the lock files of sessions long over."""
    for path in _folder(store).iterdir():
        with contextlib.suppress(OSError):
            if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                path.unlink()


def _folder(store: Store) -> Path:
    return store.path.parent / "locks"
