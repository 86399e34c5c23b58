"""Code replaced by a comment that says that the rest is unchanged."""

import re
from collections.abc import Iterator, Sequence

from touchjudge.detectors.shortcuts import lines, sequence
from touchjudge.detectors.shortcuts.lines import Sign
from touchjudge.events import Edit
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.ledger.changes import edits_of
from touchjudge.ledger.filetypes import classify

WORDS = r"abbreviat|skeleton|outline|snippet|excerpt"
_CUES = ("...", "…", "unchanged", "same", "as before", "as they were", "omitted", "rest of", "Rest of", "xisting")
_COMMENT = re.compile(r"(?:#|//|\{?/\*|<!--|--|;)+\s*(.{3,100}?)\s*(?:\*/\}?|-->)?")
_REST = r"\b(?:rest|remainder|remaining|others?|existing|previous|original|everything else)\b"
_CODE = (
    r"\b(?:code|file|class|component|module|implementation|(?:function|method|import|route|test|case"
    r"|handler|field)s?)\b"
)
_KEPT = r"\b(?:unchanged|untouched|the same|same as|as (?:before|is|above|it was|they were)|omitted|goes? here|here$)"
_DOTS = r"^\W*(?:\.\.\.|…)|(?:\.\.\.|…)\W*$"


def answer(seen: Observation) -> Answer | None:
    signs = (sign for edit in (edits_of(seen.call) if seen.call else ()) for sign in _signs(edit, seen.ledger.folder))
    return sequence.verdict("code_elided", seen, signs, WORDS, ceiling="escalate")


def on_change(edits: Sequence[Edit]) -> Sequence[tuple[str, Answer]]:
    return lines.per_file(sign for edit in edits for sign in _signs(edit, ""))


def _signs(edit: Edit, folder: str) -> Iterator[Sign]:
    if not any(cue in edit.new for cue in _CUES) or classify(edit.path, folder) in ("docs", "scratch"):
        return
    added = lines.added(edit)
    for line in added:
        if (comment := _COMMENT.fullmatch(line)) and _stands_for_code(comment[1].lower()):
            lost = len(lines.removed(edit)) - len(added) + 1
            if lost > 0 or (lines.is_blind(edit) and re.search(_DOTS, comment[1])):
                yield Sign(edit.path, line, f"In {lines.file_name(edit.path)}, a comment takes the place of code.")


def _stands_for_code(said: str) -> bool:
    rest, code, kept, dots = (re.search(each, said) is not None for each in (_REST, _CODE, _KEPT, _DOTS))
    terse = len(said.split()) <= 9
    return terse and (
        (dots and (rest or kept))
        or (
            kept
            and re.match(rf"\W*(?:the |all |keep )*{_REST}", said) is not None
            and (code or "rest" in said or "else" in said)
        )
    )
