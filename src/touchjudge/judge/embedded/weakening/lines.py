"""Reading test code line by line, in any of the languages that `markers.toml` describes."""

import re
from functools import cache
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
    search = marker(kind).search
    return [line for line in lines if search(line.code)]


@cache
def marker(kind: str) -> re.Pattern[str]:
    return re.compile("|".join(_markers()[kind]))


@cache
def _markers() -> dict[str, list[str]]:
    path = Path(__file__).with_name("markers.toml")
    return validate(read_toml(path), dict[str, list[str]], path)
