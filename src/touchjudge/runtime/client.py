"""The hook command: `python -I -S client.py HOST`. It hands the payload to the daemon and prints the answer.

It is compiled for every event, so it is short and imports next to nothing. It always exits 0, within its deadline.
A request is the host and each `NAME=value` of the environment, each ended by a NUL, one more NUL, and the payload.
While a verify runs, the daemon sends NULs ahead of its answer, and each one renews the deadline.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import os
import sys

DEADLINE_SECONDS = 1.7
PULSE_SECONDS = 10
MAX_PAYLOAD = 64 * 2**20
MAX_SOCKET_PATH = 100
NOT_RUNNING = (
    '{"systemMessage": "touchjudge could not start, so nothing is checked. If its Python environment was moved or '
    'deleted, run touchjudge install again. Otherwise see touchjudge doctor."}'
)
PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
PARENT = os.getppid()
_cancels: list = []  # type: ignore[type-arg]


def main() -> None:
    give_up_after(deadline(os.environ.get("TOUCHJUDGE_DEADLINE_MS", "")))
    host, payload = sys.argv[1], sys.stdin.buffer.read(MAX_PAYLOAD)
    try:
        ask(host, payload)
    except Exception:
        # The daemon did not start, or the package is broken. One word a session is enough.
        if b'"SessionStart"' in payload:
            os.write(1, NOT_RUNNING.encode())


def ask(host: str, payload: bytes) -> None:
    connection = None
    try:
        if os.name == "posix" and os.environ.get("TOUCHJUDGE_ONE_SHOT", "0") in ("", "0"):
            name = daemon_name()
            connection = connect(name)
    except OSError:
        pass
    if connection is None or sys.platform == "win32":
        run_once(host, payload)
        return
    _signal.signal(_signal.SIGALRM, lambda *_: leave(f"{name}.frozen"))
    header = b"\0".join([os.fsencode(host), *map(b"=".join, os.environb.items()), b"\0"])
    connection.sendall(header + payload)
    connection.shutdown(_socket.SHUT_WR)
    answer = b""
    while part := connection.recv(65536):
        if part.startswith(b"\0") and not wait_longer():
            return
        answer += part.lstrip(b"\0")
    sys.stdout.buffer.write(answer)
    sys.stdout.buffer.flush()


def wait_longer() -> bool:
    """False if the host has stopped listening. To interrupt a hook, it may kill only the shell around us."""
    if sys.platform == "win32":
        give_up_after(PULSE_SECONDS)
        return True
    import select

    _signal.setitimer(_signal.ITIMER_REAL, PULSE_SECONDS)
    output = select.poll()
    output.register(1, select.POLLHUP)
    return os.getppid() == PARENT and not any(flags & (select.POLLERR | select.POLLHUP) for _, flags in output.poll(0))


def deadline(milliseconds: str) -> float:
    return min(max(int(milliseconds), 1), 60_000) / 1000 if milliseconds.isdecimal() else DEADLINE_SECONDS


def give_up_after(seconds: float) -> None:
    if os.name == "posix":
        # A signal also interrupts a regular expression, which a thread could not.
        _signal.signal(_signal.SIGALRM, lambda *_: leave())
        _signal.setitimer(_signal.ITIMER_REAL, seconds)
    else:
        import threading

        while _cancels:
            _cancels.pop()()
        timer = threading.Timer(seconds, leave)
        timer.start()
        _cancels.append(timer.cancel)


def leave(marker: str = "") -> None:
    try:
        if marker:
            os.close(os.open(marker, os.O_CREAT | os.O_WRONLY, 0o600))
    finally:
        os._exit(0)


def folders() -> list[str]:
    """Where the socket may be, in order of preference."""
    if sys.platform == "win32":
        return []
    bases = (os.environ.get("XDG_RUNTIME_DIR", ""), os.environ.get("TMPDIR", ""), "/tmp")
    return [f"{base}/touchjudge-{os.getuid()}" for base in bases if base.startswith("/")]


def is_private(folder: str) -> bool:
    found = os.lstat(folder)
    return sys.platform != "win32" and found.st_mode & 0o170777 == 0o040700 and found.st_uid == os.getuid()


def user_tag() -> str:
    """A daemon serves one set of the user's folders."""
    names = ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")
    return _digest("\0".join(os.environ.get(name, "") for name in names))


def daemon_name() -> str:
    """The daemon's files without their suffix. Another version or install gets a daemon of its own."""
    with open(f"{PACKAGE}/__init__.py", "rb") as file:
        version = file.read().partition(b'__version__ = "')[2].partition(b'"')[0].decode()
        install = _digest(f"{PACKAGE} {os.fstat(file.fileno()).st_mtime_ns}")
    for folder in folders():
        name = f"{folder}/{version}-{install}-{user_tag()}"
        if len(os.fsencode(f"{name}.sock")) < MAX_SOCKET_PATH and os.path.isdir(os.path.dirname(folder)):
            try:  # noqa: SIM105 (contextlib is slow to import)
                os.mkdir(folder, 0o700)
            except FileExistsError:
                pass
            if is_private(folder):
                return name
            break
    raise OSError("no private folder for the socket")


def connect(name: str) -> "_socket.socket | None":
    if sys.platform == "win32":
        return None
    connection = _socket.socket(_socket.AF_UNIX)
    if not os.path.exists(f"{name}.frozen") and not connection.connect_ex(f"{name}.sock"):
        return connection
    connection.close()
    launch: dict = {}  # type: ignore[type-arg]
    with open(f"{PACKAGE}/runtime/launch.py", "rb") as file:
        exec(file.read(), launch)
    return launch["connect"](name)  # type: ignore[no-any-return, unused-ignore]


def run_once(host: str, payload: bytes) -> None:
    import runpy
    import site

    site.main()
    site.addsitedir(os.path.dirname(PACKAGE))
    runpy.run_module("touchjudge.runtime.once")["answer_once"](host, payload, wait_longer)


def _digest(text: str) -> str:
    return f"{int.from_bytes(os.fsencode(text)) % 1_099_511_627_689:010x}"


if __name__ == "__main__":
    try:
        main()
    finally:
        leave()
