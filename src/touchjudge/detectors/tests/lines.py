"""Reading test code line by line, in any of the languages that `markers.toml` describes."""

import re
from functools import cache, lru_cache
from pathlib import Path

from msgspec import Struct

from touchjudge.files import read_toml, validate

MAX_LINE = 300
_STRING = re.compile(
    r"""\"\"\"(?s:.*?)\"\"\"|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
    r"|(/\*(?s:.*?)\*/|(?<!\S)(?:#(?!\[)|//(?!go:)).*)"
)


class Line(Struct, frozen=True):
    """`code` has no comments, and its strings are empty."""

    text: str
    code: str
    indent: int


def read(source: str) -> list[Line]:
    blanked = _STRING.sub(lambda match: ("" if match[1] else '""') + "\n" * match[0].count("\n"), source)
    pairs = zip(source.split("\n"), blanked.split("\n"), strict=True)
    return [
        Line(text.strip()[:MAX_LINE], bare[:MAX_LINE], len(text) - len(text.lstrip()))
        for text, code in pairs
        if (bare := code.strip())
    ]


def having(kind: str, lines: list[Line]) -> list[Line]:
    return [line for line in lines if is_marked(kind, line.code)]


@lru_cache(maxsize=4096)
def is_marked(kind: str, code: str) -> bool:
    """Both sides of an edit, and the edits that follow, share most of their lines."""
    return marker(kind).search(code) is not None


@cache
def marker(kind: str) -> re.Pattern[str]:
    return re.compile("|".join(_markers()[kind]))


@cache
def _markers() -> dict[str, list[str]]:
    path = Path(__file__).with_name("markers.toml")
    return validate(read_toml(path), dict[str, list[str]], path)
