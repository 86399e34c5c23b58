"""Whether an edit changed anything but comments and layout.

An edit is a fragment that seldom parses, so this compares streams of tokens and not syntax trees.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest

_HASH = frozenset("py pyi rb sh bash zsh fish yml yaml toml pl r ex exs cfg conf tf jl nix ps1 cmake mk gd".split())
_INDENTED = frozenset(("py", "pyi", "yml", "yaml"))
_COMMENTS = {
    "hash": r'''\#(?!!)[^\n]*|(?<![^\n])[ \t]*r?(?:"""(?s:.*?)(?:"""|\Z)|\'\'\'(?s:.*?)(?:\'\'\'|\Z))''',
    "slash": r"//(?!go:)[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|(?<![^\n])[ \t]*\*(?:/| [^\n]*|(?=\n))",
    "dash": r"--[^\n]*",
    "markup": r"<!--(?s:.*?)(?:-->|\Z)",
}
_FAMILIES = {"sql": "dash", "lua": "dash", "hs": "dash", "html": "markup", "xml": "markup"} | dict.fromkeys(
    _HASH, "hash"
)
_STRING = r'''"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`'''
_VERSIONED = (
    "package.json",
    "plugin.json",
    ".toml",
    "__init__.py",
    "version.py",
    "setup.py",
    "version.rb",
    "version.ts",
)
_OWN_VERSION = re.compile(r"""(?mi)^[ \t]*"?_*version_*"?[ \t]*[:=][ \t]*["']\d[\w.+-]*["'],?$""")
_CODE_MARK = re.compile(
    r"""[=(){}\[\];<>"]|\w[.:]\w|:\s*$|^\s*(?:import|from|return|raise|use|const|let|var)\b""", re.M
)
_SPANS_LINES = re.compile(r"`|/\*|<!--|\"\"\"|'''")


def same_code(path: str, old: str, new: str) -> bool:
    suffix = path.rpartition(".")[2].lower()
    if suffix not in _INDENTED:
        start = _shared_lines(old, new)
        old, new = old[start:], new[start:]
    return all(before == after for before, after in zip_longest(tokens(suffix, old), tokens(suffix, new)))


def bumps_version(path: str, old: str, new: str) -> bool:
    """Whether only the project's own version number differs."""
    is_short = len(old) < 2000 and len(new) < 2000
    return is_short and path.endswith(_VERSIONED) and _OWN_VERSION.sub("", old) == _OWN_VERSION.sub("", new)


def is_prose(fragment: str) -> bool:
    """Words with none of the marks of code, as when an edit is cut from the middle of a comment."""
    return " " in fragment.strip() and not _CODE_MARK.search(fragment)


def tokens(suffix: str, code: str) -> Iterator[str]:
    """Without comments, quote style and optional commas. Indentation is a token where the language reads it."""
    depth, comma, indent = 0, False, ""
    for match in _scanner(_FAMILIES.get(suffix, "slash")).finditer(code):
        kind, token = match.lastgroup, match[0]
        if kind == "comment":
            continue
        if kind == "indent":
            indent = token if suffix in _INDENTED and depth <= 0 else ""
            continue
        if comma and token not in ")]}":
            yield ","
        comma = token == ","
        depth += (token in "([{") - (token in ")]}")
        if indent:
            yield indent
        indent = ""
        if not comma and not (token == ";" and suffix in ("js", "jsx", "ts", "tsx", "mjs")):
            yield f"'{token[1:-1]}" if kind == "string" else token


def _shared_lines(old: str, new: str) -> int:
    """The length of the opening lines that both have, as far as no token can reach beyond them."""
    length = 0
    for before, after in zip(old.split("\n")[:-1], new.split("\n")[:-1], strict=False):
        if before != after or _SPANS_LINES.search(before):
            break
        length += len(before) + 1
    return length


@cache
def _scanner(family: str) -> re.Pattern[str]:
    return re.compile(rf"(?P<comment>{_COMMENTS[family]})|(?P<string>{_STRING})|(?P<indent>(?<![^\n])[ \t]+)|\w+|\S")
