"""The words that the compiler knows, read from the data file beside this one."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from msgspec import Struct

from touchjudge.files import read_toml, validate


class Vocabulary(Struct, frozen=True, forbid_unknown_fields=True):
    programs: str
    calls: str
    libraries: str
    folders: str
    files: dict[str, tuple[str, ...]]
    deeds: dict[str, tuple[str, ...]]
    constructs: dict[str, tuple[str, ...]]
    options: dict[str, dict[str, str]]


@cache
def vocabulary() -> Vocabulary:
    path = Path(__file__).with_name("vocabulary.toml")
    return validate(read_toml(path), Vocabulary, path)


def look_up(table: Mapping[str, tuple[str, ...]], phrase: str) -> tuple[str, ...]:
    phrase = phrase.lower()
    return next((meaning for pattern, meaning in table.items() if re.fullmatch(pattern, phrase)), ())
