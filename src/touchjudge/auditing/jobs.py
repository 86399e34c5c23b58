"""What goes to a worker, and what comes back."""

import hashlib
import os
from collections.abc import Callable, Generator
from typing import Any

import msgspec
from msgspec import Struct

from touchjudge import __version__
from touchjudge.auditing.report import SessionReport
from touchjudge.config.schema import Settings
from touchjudge.hosts.discovery import Source
from touchjudge.judge.calibration import calibration_in_effect
from touchjudge.judge.rubrics import load_rubrics

Stamp = tuple[int, int] | None


class Bookmark(Struct, frozen=True):
    """Where an audit stood at the end of a file. `size`, `lines` and `checksum` are those of the part that was read."""

    size: int
    lines: int
    checksum: int
    state: bytes


class Job(Struct, frozen=True):
    """With `preview`, a hosted judge is sent nothing. With `keep_requests`, what it would get comes back."""

    source: Source
    settings: Settings
    record: bool = False
    preview: bool = False
    keep_requests: bool = False
    cached: bool = False
    bookmark: Bookmark | None = None

    @property
    def hosted(self) -> bool:
        return self.settings.judge.backend != "embedded"


class Audited(Struct, frozen=True):
    report: SessionReport
    consulted: dict[str, Stamp] = {}
    """The subagents' files and the instruction files that were looked for, as they were then."""
    parts: tuple[str, ...] = ()
    """The files in which the session goes on."""
    request_count: int = 0
    cost_usd: float = 0
    requests: list[dict[str, Any]] = []
    bookmark: Bookmark | None = None


class Unread(Struct, frozen=True):
    """`foreign` marks a file that could be read and is no transcript."""

    message: str
    foreign: bool = False


Outcome = Audited | Unread
Outcomes = Generator[tuple[Job, Outcome], None, None]
Advance = Callable[[Job, int | None], object]
"""Told how many bytes of a job are read, and None when it has ended."""


def unwatched(job: Job, read: int | None) -> None:
    pass


def stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values, order="deterministic")).hexdigest()


def standards() -> str:
    """A digest of all that decides findings, beside a transcript and its settings."""
    return digest(__version__, load_rubrics().by_name, calibration_in_effect())
