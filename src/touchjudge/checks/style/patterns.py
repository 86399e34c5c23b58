"""The prose patterns, and where each one matches."""

import re
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from touchjudge.checks.style import markdown
from touchjudge.checks.style.markdown import Prose
from touchjudge.files import read_toml, validate

Tier = Literal["note", "company", "warn"]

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
_OTHER_SCRIPT = "[\u0370-\u04ff]{2}|[\u3040-\u30ff\u4e00-\u9fff]"


class Pattern(Struct, frozen=True, forbid_unknown_fields=True):
    """The fields are explained at the top of patterns.toml."""

    fix: str
    weight: float
    level: Tier = "note"
    never: bool = False
    avoid: str = ""
    scope: Literal["documents", "prose", "anywhere"] = "prose"
    phrases: tuple[str, ...] = ()
    regex: str = ""
    cues: tuple[str, ...] = ()
    ascii: bool = True

    @property
    def tier(self) -> Tier:
        """Patterns are run a tier at a time, so that a scan for warnings can stop early."""
        return "warn" if self.never else self.level


@cache
def patterns() -> dict[str, Pattern]:
    path = Path(__file__).with_name("patterns.toml")
    return validate(read_toml(path), dict[str, Pattern], path)


def find(prose: Prose, tier: Tier, *, document: bool) -> list[tuple[str, int]]:
    """The id of each built-in pattern of the tier that matches, with the index into the prose."""
    text, found = prose.text, _find_phrases(prose, tier)
    for id, cues, pattern in _regexes(tier, document, text.isascii()):
        for cue in cues:
            if cue in text:
                indexes = [match.start(match.lastindex or 0) for match in _compiled(pattern.regex).finditer(text)]
                found += [(id, at) for at in indexes if pattern.scope == "anywhere" or _is_the_writers(text, at)]
                break
    return found


def find_own(prose: Prose, expression: str) -> list[int]:
    """Raises TimeoutError for a user's pattern that backtracks without end."""
    import regex

    timeout = OWN_PATTERN_SECONDS * (1 + len(prose.text) / 500_000)
    return [match.start() for match in regex.finditer(expression, prose.text[:-1], timeout=timeout) if match[0].strip()]


@cache
def _regexes(tier: Tier, document: bool, only_ascii: bool) -> list[tuple[str, list[str], Pattern]]:
    chosen = []
    for id, pattern in patterns().items():
        cues = [cue for cue in pattern.cues or ("",) if (pattern.ascii and cue.isascii()) or not only_ascii]
        if pattern.regex and pattern.tier == tier and cues and (document or pattern.scope != "documents"):
            chosen.append((id, cues, pattern))
    return chosen


def _find_phrases(prose: Prose, tier: Tier) -> list[tuple[str, int]]:
    lowered, phrases, found = prose.lowered, _phrases_by_word(tier), []
    for word in phrases.keys() & prose.tokens:
        for id, phrase in phrases[word]:
            index = -1
            while (index := lowered.find(phrase, index + 1)) >= 0:
                if _is_whole(lowered, index, index + len(phrase)) and _is_the_writers(prose.text, index):
                    found.append((id, index))
    return found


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
    return before.rfind("“") <= before.rfind("”") and not _compiled(_OTHER_SCRIPT).search(before[-60:] + after[:60])


@cache
def _compiled(expression: str) -> re.Pattern[str]:
    for name, characters in _STRUCTURE.items():
        expression = expression.replace(name, characters.encode("unicode_escape").decode())
    return re.compile(expression)


@cache
def _phrases_by_word(tier: Tier) -> dict[bytes, list[tuple[str, str]]]:
    """Each phrase under its longest word, so that only a text with that word is searched for it."""
    index: dict[bytes, list[tuple[str, str]]] = {}
    for id, pattern in patterns().items():
        for phrase in pattern.phrases if pattern.tier == tier else ():
            index.setdefault(max(_WORD.findall(phrase), key=len).encode(), []).append((id, phrase))
    return index
