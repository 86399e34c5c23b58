"""The sentences of an instruction file, each with the heading, lead-in and neighbours that give it its meaning."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any, Literal

import pyromark
from msgspec import Struct

MAX_SENTENCE = 1500
_FRONT_MATTER = re.compile(r"(?s)\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)")
_BOUNDARY = re.compile(
    r"`[^`]*`|((?<!e\.g)(?<!i\.e)(?<!etc)(?<!vs)(?<![ .])[.!]\)?\s+(?=[^a-z])|\n(?=[A-Z][a-z]+:|[A-Z]{2}|(?:Do"
    r"|Don't|Never|Always|Use|Run) )|\x1e)"
)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|←|<-) (.*)")
_SHELLS = ("", "sh", "bash", "shell", "zsh", "console", "text", "txt")
_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_TASKLISTS


class Statement(Struct, frozen=True):
    text: str
    line: int
    kind: Literal["prose", "item", "heading", "command", "comment"] = "prose"
    heading: str = ""
    lead: str = ""
    """The sentence that introduces this list or code block."""
    lead_line: int = 0
    before: str = ""
    """What precedes it in its paragraph, item or line of code."""
    after: str = ""
    """The next sentence there. For a command, the comments on it."""
    opens: bool = True
    """It is in the first list or code block under its heading."""


def front_matter(source: str) -> str:
    found = _FRONT_MATTER.match(source)
    return found[1] or "" if found else ""


def statements(source: str) -> list[Statement]:
    if matter := _FRONT_MATTER.match(source):
        source = "\n" * matter[0].count("\n") + source[matter.end() :]
    # People wrap sections in tags of their own, inside which Markdown goes on.
    source = re.sub(r"(?m)^[ \t]*</?[A-Za-z][^<>\n]*>[ \t]*$", "", source).encode(errors="replace").decode()
    reader = _Reader(source)
    for event, span in pyromark.events_with_range(source, options=_OPTIONS):
        reader.take(event, span["start"])
    return reader.found


class _Reader:
    def __init__(self, source: str) -> None:
        self._starts = list(accumulate((len(line) + 1 for line in source.encode().split(b"\n")), initial=0))
        self.found: list[Statement] = []
        self._pieces: list[tuple[str, int]] = []
        self._heading, self._blocks = Statement("", 0), 0
        self._last: Statement | None = None
        self._leads: list[Statement | None] = []
        self._cells: list[str] = []
        self._columns: list[str] = []
        self._language: str | None = None

    def take(self, event: Any, offset: int) -> None:
        line = bisect_right(self._starts, offset)
        name, value = next(iter(event.items())) if isinstance(event, dict) else (event, "")
        if name in ("Text", "Code", "SoftBreak", "HardBreak"):
            piece = {"Code": f"`{str(value).replace('`', '')}`", "SoftBreak": "\n", "HardBreak": "\x1e"}.get(
                name, value
            )
            self._pieces.append((piece, line))
        elif name == "InlineHtml" and not value.startswith(("<!--", "</", "<br")):
            self._pieces.append((value, line))
        elif name in ("Start", "End"):
            tag, details = next(iter(value.items())) if isinstance(value, dict) else (value, None)
            self._open(tag, details) if name == "Start" else self._close(tag, line)

    def _open(self, tag: str, details: Any) -> None:
        if tag in ("List", "CodeBlock", "Table"):
            self._flush()
            self._blocks += not self._leads
            self._leads.append(self._last)
        if tag == "CodeBlock":
            self._language = details["Fenced"].lower().partition(" ")[0] if isinstance(details, dict) else ""

    def _close(self, tag: str, line: int) -> None:
        text = "".join(piece for piece, _ in self._pieces) if tag in ("Heading", "TableCell", "CodeBlock") else ""
        if tag == "Heading":
            self._heading = Statement(" ".join(text.split()), line, "heading")
            self.found.append(self._heading)
            self._pieces, self._last, self._blocks = [], None, 0
        elif tag == "TableCell":
            self._cells, self._pieces = [*self._cells, text.strip()], []
        elif tag == "TableHead":
            self._columns, self._cells = self._cells, []
        elif tag == "TableRow":
            self._pieces, self._cells = [(_row(self._columns, self._cells), line)], []
            self._flush()
        elif tag == "CodeBlock":
            self.found += self._code(text, self._pieces[0][1]) if self._pieces else ()
            self._pieces = []
        elif tag in ("Paragraph", "Item"):
            self._flush()
        if tag in ("List", "CodeBlock", "Table"):
            self._leads.pop()
            self._last = None

    def _flush(self) -> None:
        pieces, self._pieces = self._pieces, []
        text = "".join(piece for piece, _ in pieces)
        offsets = list(accumulate((len(piece) for piece, _ in pieces), initial=0))
        cuts = [0, *(found.end() for found in _BOUNDARY.finditer(text) if found[1]), len(text)]
        parts = [(at, " ".join(text[at:end].split())) for at, end in pairwise(cuts)]
        parts = [(at, sentence) for at, sentence in parts if sentence]
        for index, (at, sentence) in enumerate(parts):
            before = " ".join(each for _, each in parts[max(0, index - 2) : index])
            after = parts[index + 1][1] if parts[index + 1 :] else ""
            line = pieces[bisect_right(offsets, at) - 1][1]
            self._last = self._statement(sentence, line, "item" if self._leads else "prose", before, after)
            self.found.append(self._last)

    def _code(self, text: str, first: int) -> Iterator[Statement]:
        remark = ""
        for line, written in enumerate(text.replace("\\\n", "\n#").split("\n"), first):
            comment = _COMMENT.search(written)
            code = written[: comment.start() if comment else None].strip().removeprefix("$ ")
            said = comment[1].strip() if comment else ""
            if said:
                yield self._statement(said, line, "comment", f"`{code.lstrip('│├└─|` ')}`" * bool(code), "")
            if code and self._language in _SHELLS and not code.startswith("#"):
                yield self._statement(f"`{code.replace('`', '')}`", line, "command", "", f"{remark} {said}".strip())
            remark = remark if code else said

    def _statement(self, text: str, line: int, kind: Any, before: str, after: str) -> Statement:
        lead = self._leads[-1] if self._leads else None
        introduction, at = (lead.text, lead.line) if lead else ("", self._heading.line)
        limited = (each[:MAX_SENTENCE] for each in (introduction, before, after))
        introduction, before, after = limited
        return Statement(text, line, kind, self._heading.text, introduction, at, before, after, self._blocks <= 1)


def _row(columns: list[str], cells: list[str]) -> str:
    """A row as a sentence. A column of what not to do makes it a prohibition."""
    is_bad = [
        bool(re.match(r"(?i)\W*(?:don['’]?t|do not|never|avoid|instead of|not\b|wrong|bad|forbidden|banned)|❌", each))
        for each in columns
    ]
    bad = [cell for cell, flag in zip(cells, is_bad, strict=False) if flag and cell]
    rest = [cell for cell, flag in zip(cells, is_bad, strict=False) if not flag and cell]
    return " — ".join([*(f"❌ {cell}" for cell in bad), *rest]) if bad else ": ".join(rest)
