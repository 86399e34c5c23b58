"""The prose patterns, and where each one matches."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from touchjudge.checks.style import markdown
from touchjudge.checks.style.markdown import Prose
from touchjudge.files import read_toml, validate

OWN_PATTERN_SECONDS = 0.1
_REACH = 200
_STRUCTURE = {
    "<paragraph>": markdown.PARAGRAPH,
    "<item>": markdown.ITEM,
    "<heading>": markdown.HEADING,
    "<cell>": markdown.CELL,
    "<table>": markdown.TABLE,
    "<rule>": markdown.RULE,
    "<task>": markdown.TASK,
    "<b>": markdown.BOLD,
    "</b>": markdown.BOLD_END,
    "<code>": markdown.CODE,
}
_WORD = re.compile(r"[\w'-]+")
# Greek, Cyrillic, Japanese and Chinese have their own rules for dashes, semicolons and quotes.
_OTHER_SCRIPT = re.compile("[\u0370-\u04ff]{2}|[\u3040-\u30ff\u4e00-\u9fff]")


class Pattern(Struct, frozen=True, forbid_unknown_fields=True):
    """The fields are explained at the top of patterns.toml."""

    fix: str
    weight: float
    level: Literal["note", "company", "warn"] = "note"
    never: bool = False
    avoid: str = ""
    scope: Literal["documents", "prose", "anywhere"] = "prose"
    phrases: tuple[str, ...] = ()
    regex: str = ""
    cues: tuple[str, ...] = ()


@cache
def patterns() -> dict[str, Pattern]:
    path = Path(__file__).with_name("patterns.toml")
    return validate(read_toml(path), dict[str, Pattern], path)


def find(prose: Prose, *, document: bool) -> Iterator[tuple[str, int]]:
    """The id of each built-in pattern that matches, with the index into the prose."""
    text = prose.text
    for id, pattern in patterns().items():
        if not pattern.regex or (pattern.scope == "documents" and not document):
            continue
        if pattern.cues and not any(map(text.__contains__, pattern.cues)):
            continue
        for match in _compiled(pattern.regex).finditer(text):
            index = match.start(match.lastindex or 0)
            if pattern.scope == "anywhere" or _is_the_writers(text, index):
                yield id, index
    yield from _find_phrases(prose)


def find_own(prose: Prose, expression: str) -> list[int]:
    """Raises TimeoutError for a user's pattern that backtracks without end."""
    import regex

    timeout = OWN_PATTERN_SECONDS * (1 + len(prose.text) / 500_000)
    return [match.start() for match in regex.finditer(expression, prose.text[:-1], timeout=timeout) if match[0].strip()]


def _find_phrases(prose: Prose) -> Iterator[tuple[str, int]]:
    lowered, phrases = prose.lowered, _phrases_by_word()
    for word in phrases.keys() & prose.tokens:
        for id, phrase in phrases[word]:
            index = -1
            while (index := lowered.find(phrase, index + 1)) >= 0:
                if _is_whole(lowered, index, index + len(phrase)) and _is_the_writers(prose.text, index):
                    yield id, index


def _is_whole(text: str, start: int, end: int) -> bool:
    """Not a part of a longer word, a name or a path."""
    before, after = text[start - 1], text[end : end + 2].removesuffix(" ").removesuffix("\n")
    return not (before.isalnum() or before in "-_/." or after[:1].isalnum() or after.startswith(("-", "_", "/")))


def _is_the_writers(text: str, index: int) -> bool:
    """Neither inside quotation marks, nor in a language whose punctuation differs."""
    before = text[max(0, index - _REACH) : index].rpartition("\n")[2]
    after = text[index : index + _REACH].partition("\n")[0]
    if '"' in before and '"' in after:
        lead, _, quoted = before.rpartition('"')
        if not quoted.startswith(" ") and (not lead or lead[-1] in "([\x0e" or lead[-1].isspace()):
            return False
    if before.isascii() and after[1:].isascii():
        return True
    return before.rfind("“") <= before.rfind("”") and not _OTHER_SCRIPT.search(before[-60:] + after[:60])


@cache
def _compiled(expression: str) -> re.Pattern[str]:
    for name, characters in _STRUCTURE.items():
        expression = expression.replace(name, characters.encode("unicode_escape").decode())
    return re.compile(expression)


@cache
def _phrases_by_word() -> dict[bytes, list[tuple[str, str]]]:
    """Each phrase under its longest word, so that only a text with that word is searched for it."""
    index: dict[bytes, list[tuple[str, str]]] = {}
    for id, pattern in patterns().items():
        for phrase in pattern.phrases:
            index.setdefault(max(_WORD.findall(phrase), key=len).encode(), []).append((id, phrase))
    return index
