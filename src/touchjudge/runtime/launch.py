"""Starting the daemon, for a hook client that found none. Like the client, it runs by its path, without the package."""

import _socket
import errno
import os
import sys

assert sys.platform != "win32"


def connect(name: str) -> "_socket.socket | None":
    """None if the daemon is frozen or sockets are forbidden. While a daemon starts, callers queue on its socket."""
    while True:
        if is_frozen(name) and not start_daemon(name):
            return None
        connection = _socket.socket(_socket.AF_UNIX)
        if not (refusal := connection.connect_ex(f"{name}.sock")):
            return connection
        connection.close()
        if refusal not in (errno.ENOENT, errno.ECONNREFUSED):
            return None
        if not start_daemon(name):
            import time

            time.sleep(0.01)


def is_frozen(name: str) -> bool:
    """A daemon that is slow to start is not frozen. It ends the line in its lock file once it is ready."""
    if not os.path.exists(f"{name}.frozen"):
        return False
    with open(f"{name}.lock", "rb") as lock:
        return lock.read().endswith(b"\n")


def start_daemon(name: str) -> bool:
    """False if another process holds the lock. The kernel frees it when a daemon dies, however it dies."""
    import fcntl

    with open(os.open(f"{name}.lock", os.O_CREAT | os.O_RDWR, 0o600), "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        lock.truncate(0)
        for stale in filter(os.path.lexists, (f"{name}.sock", f"{name}.frozen")):
            os.unlink(stale)
        listener = _socket.socket(_socket.AF_UNIX)
        try:
            listener.bind(f"{name}.sock")
            listener.listen(256)
            lock.write(str(_spawn(name, listener.fileno(), lock.fileno())))
        finally:
            listener.close()
    return True


def _spawn(name: str, listener: int, lock: int) -> int:
    if pid := os.fork():
        return pid
    try:
        # A stream left open would keep the host waiting for as long as the daemon lives.
        os.setsid()
        os.chdir("/")
        for stream in range(3):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        low, high = sorted((listener, lock))
        for first, last in ((3, low), (low + 1, high), (high + 1, 4096)):
            os.closerange(first, last)
        os.set_inheritable(listener, True)
        os.set_inheritable(lock, True)
        module = ["-E", "-P", "-m", "touchjudge.runtime.daemon"]
        os.execv(sys.executable, [sys.executable, *module, name, str(listener), str(lock)])
    finally:
        os._exit(0)
