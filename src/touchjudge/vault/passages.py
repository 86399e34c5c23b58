"""Cutting a note's body into passages, at headings and paragraphs where it can."""

import re
from collections.abc import Iterator

from touchjudge.redaction import redact
from touchjudge.text import printable
from touchjudge.vault.notes import Note

PASSAGE_CHARS = 700
_BOUNDARIES = ("\n", ". ", "。", " ")
_PARAGRAPH = re.compile(r"\n\s*\n|\n(?=#{1,6} )")


def passages(note: Note) -> list[str]:
    """Masked before the cut, so that no cut hides a secret. There is always at least one."""
    found = [""]
    # A beyin fact or task can have all that it says in its front matter.
    text = note.body.strip() or "\n".join(note.fields("title", "description", "facts", "next_action"))
    for piece in _pieces(redact(printable(text))):
        held = len(found[-1])
        only_heading = held < 120 and found[-1].startswith("#")
        full = held + len(piece) > PASSAGE_CHARS or (piece.startswith("#") and held > PASSAGE_CHARS // 3)
        if held and full and not only_heading:
            found.append(piece)
        else:
            found[-1] = f"{found[-1]}\n\n{piece}" if held else piece
    return found


def _pieces(text: str) -> Iterator[str]:
    for paragraph in _PARAGRAPH.split(text):
        start = 0
        while len(paragraph) - start > PASSAGE_CHARS:
            limit = start + PASSAGE_CHARS
            cuts = (paragraph.rfind(boundary, start + PASSAGE_CHARS // 2, limit) + 1 for boundary in _BOUNDARIES)
            end = next(filter(None, cuts), limit)
            yield paragraph[start:end].strip()
            start = end
        if rest := paragraph[start:].strip():
            yield rest
