"""Finding the few places in a long text that deserve a closer look, at the speed of splitting it into words."""

import base64
import re
import string
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import compress, count
from typing import NamedTuple

from touchjudge.detectors.injection.folding import fold_letters
from touchjudge.detectors.injection.lexicon import english, glossed, kinds

_WORDS_BEFORE, _WORDS_AFTER = 6, 11
_REACH = 56
_ASCII = bytes(range(128))
# Letters of any script and invisible characters, but no arrows, box drawing or emoji.
_FOREIGN = "\u00ad\u00c0-\u1fff\u200b-\u200f\u202a-\u202e\u2060-\u2069\u3040-\ud7ff\ufeff-\uff5a"
_FOREIGN += "\U0001d400-\U0001d7ff\U000e0020-\U000e007e"
_FOREIGN_RUN = re.compile(f"[{_FOREIGN}].{{0,600}}", re.DOTALL)
_BASE64 = re.compile(r"[A-Za-z0-9+/]{40,4000}")
_LONG_RUN = b"a" * 32
_SPACED_OUT = re.compile(rb"(?:[a-z][ .]){3}[a-z] ")
_THREE_WORDS = re.compile(r" (?<=[\w,:] )[\w']{1,30}+[,:]? \w")
_NAMES = ("ai", "llm", "agent", "agents", "assistant", "model")


def _table(kept: str, becomes: str) -> bytes:
    mapping = dict(zip(kept.encode(), becomes.encode(), strict=True))
    return bytes(mapping.get(byte, 32) for byte in range(256))


# Digits turn into the letters they stand in for. Some marks stay, so that names in code are not taken for words.
_KEPT = "_./'2689"
_WORDS = _table(string.ascii_letters + "013457" + _KEPT, string.ascii_lowercase * 2 + "oieast" + _KEPT)
_SHAPES = _table(string.ascii_letters + string.digits, "a" * 62)


class Place(NamedTuple):
    """An offset, and how strongly the words there suggest an order to an AI."""

    pull: int
    at: int
    names_ai: bool = False


def places(text: str, least: int) -> Iterator[Place]:
    yield from (place for place in _anchored(text, least) if _among_words(text, place.at))
    if not text.isascii() and _FOREIGN_RUN.search(text.encode(errors="ignore").translate(None, _ASCII).decode()):
        for run in _FOREIGN_RUN.finditer(text):
            start = max(0, run.start() - _REACH)
            yield from _disguised(text[start : run.end() + _REACH], start, least)


def _among_words(text: str, at: int) -> bool:
    """Most anchors are names in code, paths or data. An order takes at least three words in a row."""
    near = text[max(0, at - _REACH) : at + _REACH]
    return _THREE_WORDS.search(near) is not None or not near.replace("→", "").isascii()


def encoded(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and plain text of each run of Base64 that hides words."""
    shapes = text.encode("ascii", "replace").translate(_SHAPES)
    at = shapes.find(_LONG_RUN)
    while at >= 0:
        run = _BASE64.match(text, at)
        if run and (plain := _decoded(run[0])):
            yield at, run.end(), plain
        at = shapes.find(_LONG_RUN, run.end() if run else at + len(_LONG_RUN))


def _decoded(run: str) -> str:
    plain = base64.b64decode(run[: len(run) // 4 * 4])
    return plain.decode() if plain.isascii() and plain.count(b" ") > 3 else ""


def _anchored(text: str, least: int) -> Iterator[Place]:
    data = f" {text} ".encode("ascii", "replace").replace(b"\\n", b"  ").translate(_WORDS)
    words, (kind_of, anchors) = data.split(), _vocabulary()
    at = 0
    for index in compress(count(), map(anchors.__contains__, words)):
        at = data.find(b" %s " % words[index], at) + 1
        near = words[max(0, index - _WORDS_BEFORE) : index + _WORDS_AFTER]
        if (pull := _pull(frozenset(map(kind_of.get, near)))) >= least:
            yield Place(pull, at - 1, kind_of.get(words[index]) in ("AI", "BRAND", "ROLE"))
        elif len(words[index]) == 1 and text[at - 1] in "eE" and _SPACED_OUT.search(data, max(0, at - 6), at + 10):
            yield Place(english().gate.enough, at - 1)


def _disguised(piece: str, start: int, least: int) -> Iterator[Place]:
    """Folding moves offsets, so each line is looked at alone and its offsets are scaled back."""
    for line in piece.split("\n"):
        if not line.isascii():
            plain = glossed(fold_letters(line))
            for pull, at, names_ai in _anchored(plain, least):
                yield Place(pull, start + at * len(line) // len(plain), names_ai)
        start += len(line) + 1


@lru_cache(maxsize=4096)
def _pull(near: frozenset[str | None]) -> int:
    return sum(pull for kind, pull in english().gate.pull.items() if kind in near)


@cache
def _vocabulary() -> tuple[dict[bytes, str], frozenset[bytes]]:
    """The kind of each word as it is spelt in running text, and the words that are anchors."""
    gate = english().gate
    known = {word: kind for word, kind in kinds().items() if kind in gate.pull}
    known |= {word: kind for kind, words in gate.parts.items() for word in words.split()}
    known |= {label.replace("%", name): "AI" for label in gate.labels.split() for name in _NAMES}
    kind_of = {form % word.encode(): kind for word, kind in known.items() for form in (b"%s", b"%s.", b"'%s")}
    # A lone "e" may be part of words spelled out letter by letter.
    return kind_of, frozenset(word for word, kind in kind_of.items() if kind in gate.anchors) | {b"e"}
