"""The newest rows of a transcript that a host is still writing."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import msgspec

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
