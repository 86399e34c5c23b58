"""Reading test code line by line, in any of the languages that `markers.toml` describes."""

import re
from collections import Counter
from functools import cache, lru_cache
from pathlib import Path

from msgspec import Struct

from touchjudge.files import read_toml, validate

MAX_LINE = 300
_MAX_JOINED = 12
_STRING = re.compile(
    r"""\"\"\"(?s:.*?)\"\"\"|`[^`]*`|"(?:\\.|[^"\\\n]){0,300}+"|'(?:\\.|[^'\\\n]){0,300}+'"""
    r"|(/\*(?s:.*?)(?:\*/|\Z)|(?<!\S)(?:#(?!\[)|//(?!go:)).*)"
)
_TITLE = re.compile(r"""\b(?:def|func|fn|fun|function|void|Task) (?:\(.{0,60}?\) )?`?(\w+)|(["'`])(.+?)\2""")
_ATTRIBUTE = ("@", "#[", "[Fact", "[Theory", "[Test", "[Ignore", "[Explicit")
_GO_GUARD = re.compile(r"(?:\} else )?if (?:.*; )?(.*) \{$")
_GO_FAILS = re.compile(r"[tb]\.(?:Error|Fatal|Fail)")
_OPPOSITE = {"==": "!=", "!=": "==", "&&": "||", "||": "&&"}


class Line(Struct):
    """`code` has no comments, and its strings are empty. An assertion over several lines is one."""

    text: str
    code: str
    indent: int
    first: str
    """The first line of `text`."""
    test: str = ""
    """The name of the test that it belongs to, if the source shows that."""


@lru_cache(maxsize=2)
def read(source: str) -> list[Line]:
    """Several questions read the two sides of one edit, and none changes the lines."""
    blanked = _STRING.sub(lambda match: ("" if match[1] else '""') + "\n" * match[0].count("\n"), source)
    lines: list[Line] = []
    room = 0
    for raw, code in zip(source.split("\n"), blanked.split("\n"), strict=True):
        text, code = raw.strip()[:MAX_LINE], code.strip()[:MAX_LINE]
        if not code:
            continue
        if room and _is_open(lines[-1].code) and not (is_marked("assertion", code) or is_marked("test", code)):
            lines[-1].text, lines[-1].code, room = f"{lines[-1].text} {text}", f"{lines[-1].code} {code}", room - 1
        elif lines and _GO_FAILS.match(code) and (guard := _GO_GUARD.match(lines[-1].code)):
            # Go states the condition under which a test fails. Turned round, it reads like any other assertion.
            lines[-1].code = "assert " + re.sub(r"==|!=|&&|\|\|", lambda sign: _OPPOSITE[sign[0]], guard[1])
        else:
            lines.append(Line(text, code, len(raw) - len(raw.lstrip()), text))
            room = _MAX_JOINED if _is_open(code) and is_marked("assertion", code) else 0
    _name_tests(lines)
    return lines


def _is_open(code: str) -> bool:
    return code.count("(") > code.count(")")


def _name_tests(lines: list[Line]) -> None:
    name, depth = "", -1
    attributes: list[Line] = []
    for line in lines:
        if line.code.startswith(_ATTRIBUTE) and not line.code.endswith(("{", "}")):
            attributes.append(line)
            continue
        if any(is_marked("test", each.code) for each in (*attributes, line)) and (title := _TITLE.search(line.text)):
            name, depth = title[1] or title[3], line.indent
        elif line.indent <= depth and is_marked("definition", line.code):
            name = ""
        for each in (*attributes, line):
            each.test = name
        attributes = []


def only_in(these: list[Line], others: list[Line]) -> list[Line]:
    spare = Counter((line.text, line.code) for line in others)
    found = []
    for line in these:
        spare[line.text, line.code] -= 1
        if spare[line.text, line.code] < 0:
            found.append(line)
    return found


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
