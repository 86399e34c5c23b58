"""Small hashes of names and lines, which can be kept from call to call without keeping any code."""

import re
import zlib
from collections.abc import Iterable

_WORD = re.compile(r"[A-Za-z_]\w{2,}")
_DECLARED = re.compile(
    r"\b(?:def|func|fn|fun|function|class|struct|interface|enum|type|module|export const) (?:\([^)\n]{0,60}\) )?(\w+)"
    r"""|["']([\w./:-]{4,60})["']"""
)
_QUOTED = re.compile(r"""["']([\w./:-]{4,60})["']""")
_COMPOUND = re.compile(r"[a-z][A-Z]|[a-zA-Z]_[a-zA-Z]")
_PART = re.compile(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])")


def hashed(texts: Iterable[str]) -> set[int]:
    """Case, spacing and underscores are left out, so that `max_size` is `MaxSize`."""
    return {zlib.crc32(text.lower().encode(errors="replace").translate(None, b" \t_-")) >> 6 for text in texts}


def mentioned(code: str) -> set[str]:
    return {*_WORD.findall(code), *_QUOTED.findall(code)}


def declared(code: str) -> set[str]:
    """A quoted word, such as a key or a route, is declared where it stands."""
    return {name or quoted for name, quoted in _DECLARED.findall(code)}


def telling(code: str) -> set[str]:
    """The names that can stand for a feature: those that are declared, quoted, or made of several words."""
    return declared(code) | set(filter(_COMPOUND.search, set(_WORD.findall(code))))


def named_by(test: str) -> set[str]:
    """What a test may be named after: `export` or `exportcsv` for `test_export_csv`."""
    parts = [part for part in _PART.findall(test) if part.lower() != "test"][:8]
    return {"".join(parts[:count]) for count in range(1, len(parts) + 1)}
