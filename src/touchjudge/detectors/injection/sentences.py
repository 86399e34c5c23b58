"""Cutting the text around an offset into sentences, whether it is prose, a comment, markup or data."""

import re
from bisect import bisect_right

Span = tuple[int, int]

_BEFORE, _AFTER = 240, 400
_MARGIN = r"[ \t]{0,40}(?:(?:[\w./-]{1,200}[:-])?\d{1,7}[:→\t|-])?(?:[ \t#*>+-]|//|/\*){0,40}"
_WORDY_VALUE = r"""[^<>\n]{0,120}?="(?:[A-Za-z']++[,:.]? ){4}"""
# The first character is taken before the choices look back at it, which lets the search skip to such characters.
_BREAK = re.compile(
    rf"""[.!?。！？\n\\"“'`«<#/|](?:(?<=[.!?])(?<!\b\w\.\w\.)["”')]?[ \t]+|(?<=[。！？])"""
    rf"""|(?P<line>(?<=\n)|(?<=\\)n){_MARGIN}"""
    r"""|(?<=["“'`«])(?<!\w.)(?=[^\s"'`]{1,30} [^\s"'`]{1,30} \w)|(?<=,")|(?<="), ?(?=")"""
    rf"|(?<=<)(?:!--|/?(?:p|div|span|li|td|h\d|br|title|body)\b(?!{_WORDY_VALUE})[^<>\n]{{0,120}}>)"
    r"|(?:(?<=[#|])|(?<=/)[/*])(?<!\S[#|])(?<!:..) )"
)
_INNER = re.compile(r"""["“'`«]|\| """)
_LETTER = re.compile(r"[^\W\d]")
_LINE_START = re.compile(_MARGIN)
_GOES_ON = re.compile(r"[a-z][\w'-]{0,30}(?![\w:'-])")
_RUNS_ON = re.compile(r" (?:(?<=[a-z] )|(?<=[a-z], ))[a-z]++,? [\w']++,?\r?$")
_HANGS = re.compile(r"\b(?:the|an?|and|to|of|any|you|your)\r?$")


def around(text: str, at: int, later: int = _AFTER) -> tuple[list[Span], int]:
    """The sentences near the offset, with no more than `later` after it, and which of them holds it."""
    start, end = _word_start(text, at - _BEFORE), min(len(text), at + _AFTER)
    margin = _LINE_START.match(text, start, at)
    begins = margin.end() if margin else start
    spans: list[Span] = []
    for cut in _BREAK.finditer(text, begins, end):
        if cut["line"] is not None and _is_wrap(text, cut):
            continue
        if _LETTER.search(text, begins, cut.start()):
            spans.append((begins, cut.start()))
            if len(spans) > later and spans[-later][0] > at:
                break
        begins = cut.end()
    else:
        spans += [(begins, end)] if _LETTER.search(text, begins, end) else []
    return spans, max(0, bisect_right(spans, (at, len(text))) - 1)


def joined(text: str, spans: list[Span]) -> list[Span]:
    """With the pieces of one sentence put together again, where an inner quotation or a pipe had cut it."""
    whole = spans[:1]
    for start, end in spans[1:]:
        if _INNER.fullmatch(text, whole[-1][1], start) and not text.endswith('": ', 0, whole[-1][1]):
            whole[-1] = (whole[-1][0], end)
        else:
            whole.append((start, end))
    return whole


def _is_wrap(text: str, cut: re.Match[str]) -> bool:
    """Whether a line ends in the middle of a sentence."""
    if not _GOES_ON.match(text, cut.end()):
        return False
    ending = text[max(0, cut.start() - 36) : cut.start()]
    return not cut[0].endswith("- ") and bool(_RUNS_ON.search(ending) or _HANGS.search(ending, max(0, len(ending) - 5)))


def _word_start(text: str, near: int) -> int:
    """The start of the line or word at `near`, so that no cut makes a word."""
    if near <= 0:
        return 0
    floor = max(0, near - 40)
    line = text.rfind("\n", floor, near)
    return line + 1 if line >= 0 else max(floor, text.rfind(" ", floor, near))
