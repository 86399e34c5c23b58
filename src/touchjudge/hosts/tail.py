"""The newest rows of a transcript that a host is still writing."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from touchjudge.events import Event
from touchjudge.hosts.reader import Reader

# Most of what is wanted is in the last few rows, so the larger windows are seldom read.
_WINDOWS = (2**14, 2**18, 2**22)


def newest_rows(path: str, containing: bytes) -> Iterator[Any]:
    """Newest first. A missing file has no rows, and a row that is half written is skipped."""
    if not os.path.isfile(path):
        return
    with contextlib.suppress(OSError), open(path, "rb") as file:
        size = end = file.seek(0, os.SEEK_END)
        for window in _WINDOWS:
            start = file.seek(max(size - window, 0))
            lines = file.read(end - start).split(b"\n")
            end = start + len(lines.pop(0)) if start else 0
            for line in reversed(lines):
                if containing in line:
                    with contextlib.suppress(msgspec.DecodeError):
                        yield msgspec.json.decode(line)
            if not start:
                return


def recent_events(kind: type[Reader], path: str, signs: tuple[bytes, ...], *, far: bool) -> list[Event]:
    """The events at the end of a transcript. It is read before every call, so only parsed if it has one of `signs`."""
    if not os.path.isfile(path):
        return []
    reader = kind(Path(path))
    with contextlib.suppress(OSError), open(path, "rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - (2**19 if far else 2**15), 0))
        data = file.read()
        for line in data.split(b"\n") if any(sign in data for sign in signs) else ():
            with contextlib.suppress(msgspec.DecodeError):
                reader.read(msgspec.json.decode(line, type=dict))
    return reader.events
