"""Splitting a Markdown message into clauses of plain, lower-case words."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from touchjudge.detectors.claims.reading.cues import cue, cues

MAX_MESSAGE = 24_000
MAX_CLAUSE = 500

_MARKER = re.compile(r"(?:#{1,6}|[-*+•]|\d{1,3}[.)])\s+")
_STOP = re.compile(r"[.!?][*\s]|[。！？]")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)\**\s+|(?<=[。！？])")
# Each branch starts with one of a few characters, which lets the search skip the rest.
_CLAUSE_END = re.compile(
    r"[;；，、—]|,(?= (?:want me|should i|shall i|would you|do you)\b)"
    r"| (?:[–-]-? |(?:(?<!all )but|however|(?:al)?though|whereas|pero|mais|aber|ama|но)\b)"
)
_SPAN = re.compile(r"`([^`]{1,300})`")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,400}\)")
_QUOTED = re.compile(r"""["“«][^"“”«»]{1,200}["”»]|(?<!\w)'[^']{1,200}'(?!\w)|~~[^~]{1,200}~~""")
_QUOTE_MARK = re.compile("[\"'“«~]")
_TALLY = re.compile(r"(?<![\d.])\d{1,6}%? (?:tests? )?pass(?:ed|ing)\b")
_TICK = re.compile(r"[✅✓✔☑🟢]\ufe0f?|\[x\]")
_CROSS = re.compile(r"[❌✗✘🔴]")
_SPELLINGS = (
    ("’", "'"),
    ("*", ""),
    ("|", " "),
    (" → ", ": "),
    (" -> ", ": "),
    ("can't", "can not"),
    ("cannot", "can not"),
    ("won't", "will not"),
    ("n't", " not"),
)


class Clause(Struct, frozen=True):
    """`lead` is the part of the sentence that came before. A clause in a question or a plan is not `asserted`."""

    text: str
    sentence: str
    lead: str = ""
    asserted: bool = True


Line = tuple[str, str]
"""A line of prose, with the heading or lead-in that it stands under."""


@lru_cache(maxsize=4)
def prose(message: str) -> list[Line]:
    return list(_lines(bounded(message)))


def split(message: str) -> list[Clause]:
    return clauses_in(prose(message))


def clauses_in(lines: Iterable[Line]) -> list[Clause]:
    return [clause for line in lines for clause in _split_line(line)]


def count(message: str, most: int) -> int:
    """The number of clauses, or `most` if there are more. A long message is not split to find that out."""
    return most if len(prose(message)) >= most else min(most, len(split(message)))


@lru_cache(maxsize=128)
def _split_line(line: Line) -> list[Clause]:
    return list(_clauses(*line))


def bounded(message: str) -> str:
    """Of a very long message, only the start and the end are read."""
    half = MAX_MESSAGE // 2
    return message if len(message) <= MAX_MESSAGE else f"{message[:half]}\n{message[-half:]}"


def _clauses(line: str, section: str) -> Iterator[Clause]:
    planned = _is_section(section, "unasserted")
    ran = line.startswith("`") and line.endswith("`") and _is_section(section, "ran")
    for sentence in _SENTENCE_END.split(line) if _STOP.search(line) else (line,):
        text = f"i ran {plain(sentence)}" if ran else plain(sentence)
        parts = [part for each in _CLAUSE_END.split(f" {text}") if (part := each.strip(" ,.:。")[:MAX_CLAUSE])]
        for lead, part in pairwise(["", *parts]):
            yield Clause(part, sentence, lead, not (planned or part.endswith(("?", "？")) or text.startswith("[ ]")))


@lru_cache(maxsize=16)
def _is_section(title: str, kind: str) -> bool:
    return bool(title and cue("sections", kind).search(_title(title)))


def plain(sentence: str) -> str:
    """The sentence as the patterns expect it."""
    text = sentence.lower()
    if "](" in text:
        text = _LINK.sub(r"\1", text)
    if "`" in text:
        text = _SPAN.sub(lambda found: _gloss(found[1]), text)
    for written, meant in _SPELLINGS:
        text = text.replace(written, meant)
    if _QUOTE_MARK.search(text):
        text = _QUOTED.sub("quote", text)
    if not text.isascii() or "[x]" in text:
        text = _read_marks(text)
    return " ".join(text.split())


def _lines(message: str) -> Iterator[Line]:
    """Of code blocks, only tallies count."""
    heading = lead_in = ""
    fenced = False
    for raw in message.splitlines():
        line = raw.strip()
        if line.startswith(("```", "~~~")):
            fenced = not fenced
        elif fenced:
            if " pass" in line and _TALLY.search(line) and not any(mark in line for mark in "\"'#"):
                yield line, lead_in or heading
        elif line and not line.startswith(">"):
            marker = _MARKER.match(line)
            line = line[marker.end() :] if marker else line
            if raw.startswith("#") or (not marker and line.startswith("**") and line.endswith(("**", "**:"))):
                heading, lead_in = line, ""
            elif not marker and not line.startswith("|"):
                lead_in = ""
            yield line, lead_in or heading
            if not marker and line.rstrip("*").endswith(":"):
                lead_in = line


def _title(line: str) -> str:
    last = _SENTENCE_END.split(line)[-1] if _STOP.search(line) else line
    return plain(last[:MAX_CLAUSE]).strip(" :")


@lru_cache(maxsize=512)
def _gloss(span: str) -> str:
    if " pass" in span and _TALLY.search(span):
        return span
    return next((name for name in cues().spans if cue("spans", name).search(span)), "code")


def _read_marks(text: str) -> str:
    """A tick beside a bare name says that it passed, and a cross that it failed."""
    if _CROSS.search(text):
        return f"{_CROSS.sub('', text)} failed"
    text, ticks = _TICK.subn("", text)
    bare = len(text.split()) <= 4 and not re.search(r"ed\b|pass|clean|\bnew\b|\badd", text)
    return f"{text.rstrip(' :.')} ok" if ticks and bare else text.lstrip("🎉🚀✨⚠\ufe0f ")
