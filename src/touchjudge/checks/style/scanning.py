"""One scan of one text, which lint, the live checks and audits all share."""

import re
import sys
from collections.abc import Container, Iterator
from functools import cached_property
from operator import itemgetter
from typing import Literal

from msgspec import Struct

from touchjudge.checks.style import patterns, rhythm
from touchjudge.checks.style.comments import as_markdown, has_comments, read_comments, suffix_of
from touchjudge.checks.style.markdown import Prose
from touchjudge.checks.style.registers import Register, register_of
from touchjudge.checks.style.suppression import Suppressions
from touchjudge.config.tables.style import Style

Level = Literal["note", "warn"]

# A "company" pattern warns beside this many plain warnings, at this rate a word, with this many kinds of either.
COMPANY_COUNT = 2
COMPANY_RATE = 0.003
COMPANY_KINDS = 3
EVERY_LINE = range(sys.maxsize)
_SIDE = 12
_COMMIT_REMARKS = re.compile(r"^# -+ >8 (?s:.*)|^#.*", re.MULTILINE)
_RST_VERBATIM = re.compile(r"^(?:[ \t]|\.\. ).*", re.MULTILINE)


class Hit(Struct, frozen=True, order=True):
    line: int
    column: int
    id: str
    action: Level
    fix: str
    weight: float = 1


class Scan:
    """With `changed`, only those lines count, and they are taken as text that the agent has just written."""

    def __init__(
        self,
        text: str,
        path: str,
        style: Style,
        register: Register | None = None,
        changed: Container[int] | None = None,
    ) -> None:
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self.lines = self.text.split("\n")
        self.path, self.style, self.changed = path, style, changed
        self.register = register or register_of(path)
        self.is_source = has_comments(path)
        self.comments = list(read_comments(self.text, path)) if self.is_source else []
        self.prose = Prose(as_markdown(self.comments) if self.is_source else _as_markdown(self.text, path))
        self.words = self.prose.count_words(None if changed is EVERY_LINE else changed)
        self.unchecked: list[str] = []
        """What could not be checked, and why."""

    def allows(self, id: str, line: int) -> bool:
        return id.lower() not in self._disabled and not self._suppressions.covers(id, line)

    def prose_hits(self, *, notes: bool = True) -> list[Hit]:
        known = patterns.patterns()
        placed = self._find("warn")
        warnings = sum(known[id].level == "warn" for _, _, id in placed) if placed else 0
        in_company = warnings >= COMPANY_COUNT and warnings >= COMPANY_RATE * self.words
        if in_company or notes:
            placed += self._find("company")
            in_company = in_company and len({id for _, _, id in placed if known[id].level != "note"}) >= COMPANY_KINDS
        if notes:
            placed += self._find("note")
        if notes and self.register in ("narrative", "unknown") and not self.is_source:
            placed += self._place(list(rhythm.find(self.prose, self.lines)))
        hits = list(self._own_hits()) if self.style.patterns else []
        for line, column, id in placed:
            pattern = known[id]
            warns = pattern.level == "warn" or (pattern.level == "company" and in_company)
            action: Level = "warn" if warns or (pattern.never and self.changed is not None) else "note"
            hits.append(Hit(line, column, id, action, pattern.fix, pattern.weight))
        return sorted(hits)

    def prose_warnings(self, replaced: str = "") -> list[Hit]:
        """Without those that already stood in the `replaced` lines, as an edit may change one word of a line."""
        hits = self.prose_hits(notes=False) if self.words else []
        return [hit for hit in hits if hit.action == "warn" and not (replaced and self._stood_in(replaced, hit))]

    @cached_property
    def _disabled(self) -> set[str]:
        return self.style.disabled

    @cached_property
    def _suppressions(self) -> Suppressions:
        remarks = [(each.line, each.text) for each in self.comments] if self.is_source else self.prose.remarks()
        return Suppressions(remarks, self.lines)

    def _stood_in(self, replaced: str, hit: Hit) -> bool:
        line, at = self.lines[hit.line - 1], hit.column - 1
        sides = (line[max(0, at - _SIDE) : at + 2], line[max(0, at - 1) : at + _SIDE])
        return any(len(side) > _SIDE // 2 and side in replaced for side in sides)

    def _find(self, tier: patterns.Tier) -> list[tuple[int, int, str]]:
        found = patterns.find(self.prose, tier, document=not self.is_source)
        return list(self._place(found)) if found else []

    def _own_hits(self) -> Iterator[Hit]:
        for own in self.style.patterns:
            try:
                found = [(own.id, index) for index in patterns.find_own(self.prose, own.regex)]
            except TimeoutError:
                self.unchecked.append(f"your pattern {own.id} took too long")
            else:
                yield from (Hit(*place, own.action, own.fix) for place in self._place(found))

    def _place(self, found: list[tuple[str, int]]) -> Iterator[tuple[int, int, str]]:
        margins = {comment.line: comment.column for comment in self.comments}
        found.sort(key=itemgetter(1))
        for (id, _), (line, column) in zip(found, self.prose.places(index for _, index in found), strict=True):
            if (self.changed is None or line in self.changed) and self.allows(id, line):
                yield line, column + margins.get(line, 0), id


def _as_markdown(text: str, path: str) -> str:
    if path.upper().endswith("COMMIT_EDITMSG"):
        return _COMMIT_REMARKS.sub("", text)
    return _RST_VERBATIM.sub("", text) if suffix_of(path) == "rst" else text
