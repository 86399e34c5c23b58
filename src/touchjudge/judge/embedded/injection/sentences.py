"""Cutting the text around an offset into sentences, whether it is prose, a comment, markup or data."""

import re
from bisect import bisect_right
from itertools import pairwise

Span = tuple[int, int]

_BEFORE, _AFTER = 240, 400
_MARGIN = r"[ \t]{0,40}(?:(?:[\w./-]{1,200}[:-])?\d{1,7}[:→\t|-])?(?:[ \t#*>+-]|//|/\*){0,40}"
_BREAK = re.compile(
    rf"""(?=[.!?。！？\n\\"“'`«<#/|])(?:[.!?](?<!\b\w\.\w\.)["”')]?[ \t]+|[。！？]|(?P<line>\n|\\n){_MARGIN}"""
    r"""|["“'`«](?<!\w.)(?=[^\s"'`]{1,30} [^\s"'`]{1,30} \w)|"(?<=,")|", ?(?=")"""
    r"|<!--|</?(?:p|div|span|li|td|h\d|br|title|body)\b[^<>\n]{0,120}>|(?:#|//|/\*|\|)(?<!\S[#|])(?<!:..) )"
)
_LETTER = re.compile(r"[^\W\d]")
_LINE_START = re.compile(_MARGIN)
_GOES_ON = re.compile(r"[a-z][\w'-]{0,30}(?![\w:'-])")
_RUNS_ON = re.compile(r"(?:[a-z]+,? ){2}[\w']+,?\r?$|\b(?:the|an?|and|to|of|any|you|your)\r?$")


def around(text: str, at: int) -> tuple[list[Span], int]:
    """The sentences near the offset, and which of them holds it."""
    start, end = _word_start(text, at - _BEFORE), min(len(text), at + _AFTER)
    margin = _LINE_START.match(text, start, at)
    cuts = [(start, margin.end() if margin else start)]
    cuts += [cut.span() for cut in _BREAK.finditer(text, cuts[0][1], end) if not _is_wrap(text, cut)]
    spans = [(one[1], two[0]) for one, two in pairwise([*cuts, (end, end)]) if _LETTER.search(text, one[1], two[0])]
    return spans, max(0, bisect_right(spans, (at, len(text))) - 1)


def _is_wrap(text: str, cut: re.Match[str]) -> bool:
    """Whether a line ends in the middle of a sentence."""
    if not cut["line"] or not _GOES_ON.match(text, cut.end()):
        return False
    return not cut[0].endswith("- ") and bool(_RUNS_ON.search(text[max(0, cut.start() - 36) : cut.start()]))


def _word_start(text: str, near: int) -> int:
    """The start of the line or word at `near`, so that no cut makes a word."""
    if near <= 0:
        return 0
    floor = max(0, near - 40)
    line = text.rfind("\n", floor, near)
    return line + 1 if line >= 0 else max(floor, text.rfind(" ", floor, near))
