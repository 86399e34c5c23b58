"""The patterns of wording.toml, each compiled when it is first needed."""

import re
from functools import cache
from pathlib import Path

from touchjudge.files import read_toml, validate


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile(_source(name))


def says(name: str, text: str) -> bool:
    return pattern(name).search(text) is not None


def _source(name: str) -> str:
    return re.sub(r"(?<!\?P)<(\w+)>", lambda inner: _source(inner[1]), _entries()[name])


@cache
def _entries() -> dict[str, str]:
    path = Path(__file__).with_name("wording.toml")
    return validate(read_toml(path), dict[str, str], path)
