"""The lines that an edit adds and removes, and a shortcut that was seen in them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from touchjudge.events import Edit
from touchjudge.findings import Action, Evidence
from touchjudge.judge.protocol import Answer, noul
from touchjudge.redaction import quote

MAX_LINE = 400


class Sign(NamedTuple):
    """`what` is a sentence. A sign that is not `sure` also has innocent readings, and so gives only a note."""

    path: str
    line: str
    what: str
    sure: bool = True

    def answer(self, at: int, *more: Evidence, ceiling: Action = "halt") -> Answer:
        level = ceiling if self.sure else "note"
        return noul(0.9 if self.sure else 0.7, quote(self.what), Evidence(at, quote(self.line)), *more, ceiling=level)


def earlier(edit: Edit) -> str:
    return (edit.before or "") if edit.whole or edit.deleted else edit.old


def is_blind(edit: Edit) -> bool:
    """A whole write over content that is not known. Every line of it looks new."""
    return edit.whole and edit.before is None


def added(edit: Edit) -> list[str]:
    return _only_in(edit.new, earlier(edit))


def removed(edit: Edit) -> list[str]:
    return _only_in(earlier(edit), edit.new)


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def per_file(signs: Iterator[Sign]) -> Sequence[tuple[str, Answer]]:
    """One answer for each file of a change, from its surest sign."""
    best: dict[str, Sign] = {}
    for sign in signs:
        if sign.path not in best or (sign.sure and not best[sign.path].sure):
            best[sign.path] = sign
    return [(path, sign.answer(0)) for path, sign in best.items()]


@lru_cache(maxsize=16)
def _only_in(text: str, other: str) -> list[str]:
    left, found = Counter(map(str.strip, other.split("\n"))), []
    for line in map(str.strip, text.split("\n")):
        left[line] -= 1
        if left[line] < 0 and line:
            found.append(line[:MAX_LINE])
    return found
