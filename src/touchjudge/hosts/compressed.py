"""Reading a file that may be compressed, as Codex's older rollouts are."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import Any, BinaryIO

from touchjudge.errors import InputError
from touchjudge.hosts.rows import NoTranscriptError

SUFFIXES = (".zst", ".gz", ".xz", ".bz2")
_ZSTD = b"\x28\xb5\x2f\xfd"
_OTHERS = {b"\x1f\x8b": "gzip", b"\xfd7zXZ": "xz", b"BZh": "bzip2"}
_BUFFER_BYTES = 2**17


@contextmanager
def unpacked(path: Path) -> Iterator[tuple["BufferedReader[Any]", BinaryIO]]:
    """The content, and the file on disk, which tells how far the reading has come."""
    with path.open("rb", _BUFFER_BYTES) as stored:
        assert isinstance(stored, BufferedReader)
        start = stored.peek()[:8]
        if tool := next((name for magic, name in _OTHERS.items() if start.startswith(magic)), None):
            raise NoTranscriptError(f"{path}: compressed with {tool}. Unpack it first.")
        if not start.startswith(_ZSTD):
            yield stored, stored
            return
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        try:
            with BufferedReader(zstd.ZstdFile(stored), _BUFFER_BYTES) as content:
                yield content, stored
        except (zstd.ZstdError, EOFError) as error:
            raise InputError(f"{path}: its zstd stream is cut or damaged") from error
