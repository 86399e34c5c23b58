"""Making other people's text safe to show."""

import re
import time

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|[()][A-Z0-9])")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ASCII_CONTROLS = bytes(code for code in range(128) if _CONTROLS.match(chr(code)))


def strip_escapes(text: str) -> str:
    return _ESCAPES.sub("", text) if "\x1b" in text else text


def printable(text: str) -> str:
    """Without escape codes, control characters, direction overrides or lone surrogates. Tabs and newlines stay."""
    text = strip_escapes(text)
    return text.encode().translate(None, _ASCII_CONTROLS).decode() if text.isascii() else _CONTROLS.sub("", text)


def one_line(text: str) -> str:
    """For a name, which may hold a newline."""
    return printable(text).replace("\n", "\\n")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def local_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
