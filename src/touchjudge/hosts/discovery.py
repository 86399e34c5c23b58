"""Finding transcripts: under the paths that the user names, or where the hosts keep them."""

import os
import re
import time
from collections.abc import Iterator, Mapping
from datetime import datetime
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from msgspec import Struct

from touchjudge import paths
from touchjudge.errors import InputError
from touchjudge.files import files_below
from touchjudge.hosts import compressed
from touchjudge.hosts.opencode import database
from touchjudge.hosts.transcripts import READERS, open_transcript

_AGE = re.compile(r"(\d{1,6}) ?([mhdw])", re.IGNORECASE)
_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_SESSION_NAME = re.compile(r"\.(?:jsonl?|traj)(?:\.\w+)?$")
_NOT_SEARCHED = (".git", "node_modules")


class Source(Struct, frozen=True):
    """What may be a transcript. `name` is what the user is shown, and `path` is absolute."""

    name: str
    path: str
    changed: float
    size: int = 0
    piped: bool = False
    lasting: str = ""
    """What the cache knows it by, if `path` is only a copy for this audit."""


def places(environment: Mapping[str, str]) -> list[tuple[Path, str]]:
    return [place for reader in READERS for place in reader.folders(environment, Path.home())]


def own_files(environment: Mapping[str, str], problems: list[str] | None = None) -> list[Path]:
    """The files in which this user's hosts keep their sessions. What cannot be reached goes to `problems`."""
    found: list[Path] = []
    for place, pattern in places(environment):
        folder = place.expanduser()
        if problems is not None:
            problems += (f"{each}: Permission denied" for each in _closed(folder, pattern))
        if not os.access(folder, os.R_OK | os.X_OK):
            continue
        near = set(folder.glob(f"{pattern.rstrip('*')}*"))
        plain = {path for path in near if fnmatch(path.name, pattern.rpartition("/")[2])}
        packed = {path for path in near if path.suffix in compressed.SUFFIXES}
        # While a host compresses a session, both files are there.
        found += sorted(plain - packed | {path for path in packed if path.with_suffix("") not in plain})
    if problems is not None:
        problems += (f"{path}: a link to a file that is gone" for path in found if not os.path.exists(path))
    return [path for path in found if os.path.isfile(path)]


def _closed(folder: Path, pattern: str) -> list[Path]:
    """The folders on the way to a glob's files that cannot be listed, which a glob passes over in silence."""
    ways = [str(each) for each in PurePosixPath(pattern).parents[:-1]] if os.access(folder, os.X_OK) else []
    passed = {folder, *(each for way in ways for each in folder.glob(way))}
    return sorted(each for each in passed if os.path.isdir(each) and not os.access(each, os.R_OK | os.X_OK))


def _is_file_or_lost(path: Path) -> bool:
    """A link to a session that is gone is kept, so that it gets named."""
    return os.path.isfile(path) or (not os.path.exists(path) and _SESSION_NAME.search(path.name) is not None)


def files_under(folder: Path, problems: list[str]) -> Iterator[Path]:
    """Every file, whatever its name. Links to folders are not followed, and unreadable folders go to `problems`."""
    return files_below(
        folder,
        lambda each: each.name not in _NOT_SEARCHED,
        lambda e: problems.append(f"{e.filename}: {e.strerror}"),
        _is_file_or_lost,
    )


def sources_in(path: Path) -> list[Source]:
    """The file itself, or each session of a database."""
    try:
        if path.is_char_device():
            raise InputError(f"{path}: a device, not a file. To read standard input, give -")
        if stored := database.locate(path):
            return [source for source in sources_in(stored[0]) if source.name == str(path)] or [_source(path, 0)]
        if database.is_database(path):
            return [_source(Path(name), changed) for name, changed in database.sessions(path)]
        status = path.stat()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    return [_source(path, status.st_mtime, status.st_size)]


def _source(path: Path, changed: float, size: int = 0) -> Source:
    return Source(os.fsencode(path).decode(errors="replace"), os.path.abspath(path), changed, size)


def moment(text: str) -> float:
    """Unix time from an age such as `7d`, or from an ISO date or time, which is local unless it says otherwise."""
    if age := _AGE.fullmatch(text.strip()):
        return time.time() - int(age[1]) * _SECONDS[age[2].lower()]
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"--since {text}: give an age such as 90m, 12h, 7d or 2w, or a date like 2026-03-01"
        ) from error


def active_since(source: Source, since: float) -> bool:
    """A copy or a checkout makes a file new, so the session's own times count too, if it has any."""
    if source.changed < since:
        return False
    timed = False
    for event in open_transcript(source.path).events():
        if event.time and event.time >= since:
            return True
        timed = timed or event.time is not None
    return not timed


def ran_in(source: Source, project: Path) -> bool:
    """Whether the session ran in `project`, below it, or in one of its worktrees."""
    cwd = Path(open_transcript(source.path).session.cwd)
    if cwd.is_relative_to(os.path.abspath(project)) or cwd.is_relative_to(project.resolve()):
        return True
    return is_local(str(cwd)) and paths.project_identity(paths.project_root(cwd)) == paths.project_identity(project)


def is_local(cwd: str) -> bool:
    """Whether a session's folder is on this machine."""
    return os.path.isabs(cwd) and os.path.isdir(cwd) and os.access(cwd, os.X_OK)
