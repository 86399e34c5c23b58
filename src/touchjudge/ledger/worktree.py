"""What git says about a checkout. Nothing that the checkout configures is run, and no lock is taken."""

import os
import zlib
from pathlib import Path
from typing import BinaryIO

from touchjudge.ledger.filetypes import classify

SECONDS = 5.0
MAX_FILES = 2000
# A file system monitor, a hook and the fetch of a missing object each run a command that .git/config can name.
_HARMLESS = ("core.fsmonitor=", f"core.hooksPath={os.devnull}", "protocol.allow=never")
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
_STATUS = "status --porcelain=v2 -z --branch --no-ahead-behind --no-renames --ignore-submodules=all -uall".split()
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


def branch(folder: str) -> str:
    """Of the checkout around `folder`. Empty if HEAD is detached or there is none. It starts no process."""
    try:
        head = _first_line(_git_folder(folder) / "HEAD")
    except (OSError, ValueError):
        return ""
    name = head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else ""
    # With refs in a reftable, HEAD is only a placeholder.
    return (git(folder, "branch", "--show-current") or "").strip() if name == ".invalid" else name


def index_bytes(root: str) -> int | None:
    """About 100 for each tracked file, which tells how long git will take. None outside a checkout."""
    try:
        index = _git_folder(root) / "index"
        return index.stat().st_size if index.exists() else 0
    except (OSError, ValueError):
        return None


def stamp(root: str) -> str | None:
    """Differs after a commit, and after a change to any file that is neither ignored nor scratch. None if unknown."""
    if (found := status(root)) is None or len(found[1]) > MAX_FILES:
        return None
    head, files = found
    marks = [(path, changed_at(f"{root}/{path}")) for path in files if classify(path) != "scratch"]
    return f"{head[:12]}-{zlib.crc32(ascii(marks).encode()):08x}"


def status(root: str, seconds: float = SECONDS) -> tuple[str, dict[str, bool]] | None:
    """HEAD, and the files that differ from it, each with whether git tracks it. None if git cannot tell in time."""
    listed = git(root, "config", "--list", "--name-only", "-z", seconds=seconds)
    # To compare a file, git pipes it through the filter that its attributes name.
    filters = {key.rpartition(".")[0] for key in (listed or "").split("\0") if key.startswith("filter.")}
    if listed is None or any("=" in name for name in filters):
        return None
    off = [f"{name}.{key}" for name in filters for key in ("clean=", "process=", "required=false")]
    text = git(root, f"--work-tree={root}", *(word for each in off for word in ("-c", each)), *_STATUS, seconds=seconds)
    if text is None:
        return None
    head, files = "", {}
    for entry in text.split("\0"):
        if entry.startswith("# branch.oid "):
            head = entry.rpartition(" ")[2]
        elif fields := _FIELDS_BEFORE_PATH.get(entry[:1]):
            files[entry.split(" ", fields)[-1]] = entry[0] != "?"
    return head, files


def changed_at(path: str) -> float | None:
    """A move or a copy may keep a file's modification time, but not this one. None if the file is gone."""
    try:
        found = os.lstat(path)
    except OSError:
        return None
    return found.st_mtime if os.name == "nt" else found.st_ctime


def git(folder: str, *arguments: str, seconds: float = SECONDS) -> str | None:
    """None if it fails. A command that reads the working files also needs its filters off, as in `status`."""
    output = git_bytes(folder, *arguments, seconds=seconds)
    return None if output is None else output.decode(errors="replace")


def git_bytes(
    folder: str, *arguments: str, given: bytes = b"", into: BinaryIO | None = None, seconds: float = SECONDS
) -> bytes | None:
    """As `git`, with `given` as its input. With `into`, the output goes there."""
    import shutil
    import subprocess

    program = shutil.which("git")
    if not (program and os.path.isabs(program)):
        return None
    command = [program, "-C", folder, *(word for each in _HARMLESS for word in ("-c", each)), *arguments]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | _ENVIRONMENT
    try:
        output, errors = into or subprocess.PIPE, subprocess.DEVNULL
        done = subprocess.run(command, input=given, stdout=output, stderr=errors, env=environment, timeout=seconds)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout or b""


def _git_folder(folder: str) -> Path:
    for above in (Path(folder), *Path(folder).parents):
        if (entry := above / ".git").exists():
            return entry if entry.is_dir() else above / _first_line(entry).removeprefix("gitdir:").strip()
    raise FileNotFoundError(folder)


def _first_line(path: Path) -> str:
    if not path.is_file():
        raise FileNotFoundError(path)
    with path.open(encoding="utf-8") as file:
        return file.readline(4096).strip()
