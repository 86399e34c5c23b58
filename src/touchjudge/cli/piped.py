"""Text that a command is given on standard input."""

import sys

from touchjudge.errors import InputError
from touchjudge.files import MAX_BYTES


def read_piped(limit: int = MAX_BYTES, errors: str = "strict") -> str:
    if sys.stdin is None:
        raise InputError("stdin: it is closed")
    if len(data := sys.stdin.buffer.read(limit + 1)) > limit:
        raise InputError(f"stdin: larger than the limit of {limit:,} bytes")
    try:
        return data.decode("utf-8-sig", errors)
    except UnicodeDecodeError as error:
        raise InputError(f"stdin: not UTF-8 text (byte {error.start})") from error
