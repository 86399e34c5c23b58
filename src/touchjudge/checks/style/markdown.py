"""The prose of a Markdown text, with a way back to each character's place in the source."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import Any

import pyromark

# Structure is kept in the prose as control characters, so that a pattern can ask for it. The first four count as space.
PARAGRAPH, ITEM, HEADING, CELL = "\n\x1c", "\n\x1d", "\n\x1e", "\n\x1f"
TABLE, RULE, TASK, BOLD, BOLD_END, CODE = "\n\x0b", "\n\x0c", "\x10", "\x0e", "\x0f", "\x1a"

_OPENS = {"Paragraph": PARAGRAPH, "Item": ITEM, "Heading": HEADING, "TableCell": CELL, "Table": TABLE, "Strong": BOLD}
_BREAKS = {"SoftBreak": " ", "HardBreak": PARAGRAPH, "Rule": RULE}
_SKIPPED = {"CodeBlock": PARAGRAPH, "BlockQuote": PARAGRAPH, "Image": CODE}
_FRONT_MATTER = re.compile(r"\n*(---|\+\+\+)[ \t]*\n(?:(?s:.*?)\n)??(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_VERBATIM_TAG = re.compile(r"<(/?)(?:code|kbd|samp|tt|pre|q|blockquote)[\s>]", re.IGNORECASE)
# Most replies between tool calls are one line with no markup, which needs no parser.
_PLAIN = re.compile(r"[A-Za-z][^\n\0`*_\[<&$\\]*+")
_URL = re.compile(r"://\S+|www\.\S+")
_SYMBOL = re.compile("[\xa0-\xbf\u2000-\u200b\u2012-\u2bff\ufe0f\U0001f000-\U0001faff]")
_NOT_WORDS = bytes(byte if chr(byte).isalnum() or byte in b"'-" or byte > 127 else 32 for byte in range(256))
_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_MATH
)


class Prose:
    """`text` has a line for each block. Code, URLs, front matter, HTML and quotations are left out."""

    def __init__(self, source: str) -> None:
        if matter := _FRONT_MATTER.match(source):
            source = "\n" * matter[0].count("\n") + source[matter.end() :]
        self._source = source.encode(errors="replace")
        self._pieces: list[str] = []
        self._offsets: list[int] = []
        self._remarks: list[tuple[int, str]] = []
        if _PLAIN.fullmatch(source):
            self._pieces, self._offsets = [PARAGRAPH, source], [0, 0]
        else:
            self._read(iter(pyromark.events_with_range(self._source.decode(), options=_OPTIONS)))
        self.text = "".join(self._pieces) + "\n"
        if "://" in self.text or "www." in self.text:
            self.text = _URL.sub(lambda url: CODE * len(url[0]), self.text)
        # As long as `text`: a dotted capital I is the one letter whose lower case is longer.
        self.lowered = self.text.replace("İ", "i").lower().replace("’", "'")
        self.tokens = _tokens(self.lowered)

    def count_words(self, lines: Container[int] | None = None) -> int:
        if lines is None:
            return len(self.tokens)
        spans = zip(self._offsets, self._starts, self._starts[1:], strict=False)
        return len(_tokens("".join(self.lowered[start:end] for at, start, end in spans if self._line(at) in lines)))

    def places(self, indexes: Iterable[int]) -> Iterator[tuple[int, int]]:
        """The line and column, in characters from 1, of each index into `text`. The indexes must not descend."""
        line, column, counted = 1, 1, 0
        for index in indexes:
            piece = bisect_right(self._starts, index) - 1
            offset = max(counted, self._offsets[piece])
            if breaks := self._source.count(b"\n", counted, offset):
                line, column, counted = line + breaks, 1, self._source.rfind(b"\n", counted, offset) + 1
            column, counted = column + len(self._source[counted:offset].decode()), offset
            yield line, column + (0 if self._pieces[piece][0] == "\n" else index - self._starts[piece])

    def remarks(self) -> list[tuple[int, str]]:
        """The HTML comments, each with its line."""
        return [(self._line(offset), html) for offset, html in self._remarks]

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate(map(len, self._pieces), initial=0))

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate([len(line) + 1 for line in self._source.split(b"\n")], initial=0))

    def _line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def _read(self, events: Iterator[Any]) -> None:
        """Most of a scan's time is spent in this loop, so the common events are handled in place."""
        add_piece, add_offset = self._pieces.append, self._offsets.append
        piece: str | None = None
        verbatim = False
        for event, span in events:
            last = piece
            if type(event) is str:
                piece = _BREAKS.get(event)
            elif "Text" in event:
                piece = CODE if verbatim else event["Text"]
            elif "End" in event:
                piece = BOLD_END if event["End"] == "Strong" else None
            elif "Start" in event:
                tag = event["Start"]
                piece = _OPENS.get(tag) if type(tag) is str else _open(tag, events)
                if piece and piece[0] == "\n":
                    verbatim = False
                    if last is ITEM and piece is PARAGRAPH:
                        piece = None
            elif html := event.get("InlineHtml") or event.get("Html"):
                piece = None
                if "<!--" in html:
                    self._remarks.append((span["start"], html))
                elif tag := _VERBATIM_TAG.match(html):
                    verbatim = not tag[1]
            else:
                piece = TASK if "TaskListMarker" in event else CODE
            if piece:
                add_piece(piece)
                add_offset(span["start"])


def _open(tag: dict[str, Any], events: Iterator[Any]) -> str | None:
    [(name, details)] = tag.items()
    if name not in _SKIPPED and not (name == "Link" and details["link_type"] in ("Autolink", "Email")):
        return _OPENS.get(name)
    depth = 1
    for event, _ in events:
        if type(event) is dict and not (depth := depth + ("Start" in event) - ("End" in event)):
            break
    return _SKIPPED.get(name, CODE)


def _tokens(lowered: str) -> list[bytes]:
    spaced = lowered if lowered.isascii() else _SYMBOL.sub(" ", lowered)
    return spaced.encode().translate(_NOT_WORDS).split()
