"""The comments and docstrings of a source file. It works on a fragment too, which a parser would refuse."""

import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

_QUOTED = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
_CHARACTER = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]|\\.)'"""
_TRIPLE = r"""\"\"\"(?s:.*?)(?:\"\"\"|\Z)|'''(?s:.*?)(?:'''|\Z)"""
_TEMPLATE = r"`(?:[^`\\]++|\\(?s:.))*+`?"
_SLASHES = r"/(?<![:\\]/)/.*|/\*(?s:.*?)(?:\*/|\Z)"
_HASH = r"#(?<!\S#).*"

# Each finds strings as well as comments, so that a comment's opener inside a string is passed over.
_SYNTAXES = {
    "py pyi": rf"#.*|{_TRIPLE}|{_QUOTED}",
    "js jsx mjs cjs ts tsx mts cts go php dart css scss json jsonc": rf"{_SLASHES}|{_TEMPLATE}|{_QUOTED}",
    "c h cc cpp hpp cs java kt scala swift rs zig proto": rf"{_SLASHES}|{_TRIPLE}|{_CHARACTER}",
    "sh bash zsh rb pl r ex exs yaml yml toml tf": rf"{_HASH}|{_TRIPLE}|{_QUOTED}",
    "sql lua hs": rf"--.*|{_QUOTED}",
    "html xml": r"<!--(?s:.*?)(?:-->|\Z)",
}
_BY_SUFFIX = {suffix: syntax for suffixes, syntax in _SYNTAXES.items() for suffix in suffixes.split()}
_OPENER = re.compile(r"(?:/[/*]+!?|#+|--+|<!--|\"\"\"|''') ?")
_GUTTER = re.compile(r"[ \t]*\*(?: |$|(?=/))")
_NOT_PROSE = re.compile(
    r"[!@<]|(?:eslint|oxlint|biome|prettier|pylint|pyright|noqa|nolint|type:|go:|fmt:|touchjudge:)"
    r"|[\w.\[\]]+(?:\(\S| [-+|]?= )|(?:const|let|var|import|return|def|for|if|while) .*[=(]"
)


class Comment(Struct, frozen=True):
    """One line of a comment, without its markers. `column` counts the characters before `text`."""

    line: int
    column: int
    text: str
    remark: bool = False
    """Whether it is a line comment, as against a part of a block or a docstring."""
    alone: bool = False
    """Whether it is a line comment with no code before it."""


def suffix_of(path: str) -> str:
    _, dot, suffix = path.rpartition(".")
    return suffix.lower() if dot else ""


def has_comments(path: str) -> bool:
    return suffix_of(path) in _BY_SUFFIX


def may_have_comments(source: str) -> bool:
    return any(map(source.__contains__, ("//", "#", "/*", "--", '"""', "'''")))


def read_comments(source: str, path: str) -> Iterator[Comment]:
    """At most one comment a line."""
    suffix, line, counted, header_end = suffix_of(path), 1, 0, 0
    for match in _lexer(suffix).finditer(source):
        token, start = match[0], match.start()
        if token[0] in "\"'`" and not (suffix in ("py", "pyi") and _is_docstring(source, start, header_end)):
            continue
        if start - header_end < 5 and token[0] == "#":
            header_end = match.end()
        if (breaks := source.count("\n", counted, start)) or not counted:
            yield from _lines(token, line + breaks, source[source.rfind("\n", 0, start) + 1 : start])
        line, counted = line + breaks + token.count("\n"), match.end()


def as_markdown(comments: list[Comment]) -> str:
    """Each comment's text on the line where it stood, leaving out directives and code that was commented out."""
    lines = [""] * (comments[-1].line if comments else 0)
    for comment in comments:
        lines[comment.line - 1] = comment.text if is_prose(comment.text) else ""
    return "\n".join(lines)


def is_prose(text: str) -> bool:
    text = text.strip()
    return not (text.endswith((";", "{", "}")) or _NOT_PROSE.match(text))


@cache
def _lexer(suffix: str) -> re.Pattern[str]:
    return re.compile(_BY_SUFFIX[suffix])


def _is_docstring(source: str, start: int, header_end: int) -> bool:
    if not source.startswith(('"""', "'''"), start):
        return False
    before = source[max(header_end, start - 200) : start].removesuffix("r").rstrip(" \t")
    return not before.strip() or (before.endswith("\n") and before.rstrip().endswith(":"))


def _lines(token: str, first: int, lead: str) -> Iterator[Comment]:
    opener = _OPENER.match(token)
    assert opener
    closer = {"/*": "*/", "<!": "-->", '""': '"""', "''": "'''"}.get(token[:2], "")
    head, *rest = token[opener.end() :].removesuffix(closer).split("\n")
    yield Comment(first, len(lead) + opener.end(), head, remark=not closer, alone=not closer and not lead.strip())
    for line, text in enumerate(rest, first + 1):
        gutter = _GUTTER.match(text) if closer == "*/" else None
        column = gutter.end() if gutter else min(len(lead), len(text) - len(text.lstrip()))
        yield Comment(line, column, text[column:])
