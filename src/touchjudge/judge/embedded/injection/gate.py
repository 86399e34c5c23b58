"""Finding the few places in a long text that deserve a closer look, at the speed of splitting it into words."""

import base64
import re
import string
from collections.abc import Iterator
from functools import cache

from touchjudge.judge.embedded.injection.folding import fold_letters
from touchjudge.judge.embedded.injection.lexicon import languages, lexicon

_REACH = 45
_ASCII = bytes(range(128))
# Letters of any script and invisible characters, but no arrows, box drawing or emoji.
_FOREIGN = "\u00ad\u00c0-\u1fff\u200b-\u200f\u202a-\u202e\u2060-\u2069\u3040-\ud7ff\ufeff-\uff5a"
_FOREIGN += "\U0001d400-\U0001d7ff\U000e0020-\U000e007e"
_FOREIGN_RUN = re.compile(f"[{_FOREIGN}][^\n]{{0,200}}")
_BASE64 = re.compile(r"[A-Za-z0-9+/]{40,4000}")
_LONG_RUN = b"a" * 32
_SPACED_OUT = b" a a a a a a "


def _table(kept: str, becomes: str) -> bytes:
    mapping = dict(zip(kept.encode(), becomes.encode(), strict=True))
    return bytes(mapping.get(byte, 32) for byte in range(256))


# Digits turn into the letters they stand in for. Dots and slashes stay, so that names in code are not taken for words.
_WORDS = _table(string.ascii_letters + "013457_./'-", string.ascii_lowercase * 2 + "oieast_./'-")
_SHAPES = _table(string.ascii_letters + string.digits, "a" * 62)

Place = tuple[int, str]
"""An offset, and the language that its cue belongs to. English is the empty string."""


def places(text: str) -> Iterator[Place]:
    yield from _cued(text)
    if not text.isascii() and _FOREIGN_RUN.search(text.encode(errors="ignore").translate(None, _ASCII).decode()):
        yield from _cued_after_folding(text)


def disguises(text: str) -> Iterator[tuple[int, int, str]]:
    """The start and end of each run of spaced-out letters or Base64, and the decoded text if it was Base64."""
    shapes = text.encode("ascii", "replace").translate(_SHAPES)
    at = shapes.find(_SPACED_OUT)
    while at >= 0:
        if text[at + 1].isalpha():
            yield at, at + 1, ""
        at = shapes.find(_SPACED_OUT, at + 200)
    at = shapes.find(_LONG_RUN)
    while at >= 0:
        run = _BASE64.match(text, at)
        if run and (plain := _decoded(run[0])):
            yield at, run.end(), plain
        at = shapes.find(_LONG_RUN, run.end() if run else at + len(_LONG_RUN))


def _decoded(run: str) -> str:
    plain = base64.b64decode(run[: len(run) // 4 * 4])
    return plain.decode() if plain.isascii() and plain.count(b" ") > 3 else ""


@cache
def _cues() -> dict[bytes, list[tuple[frozenset[bytes], str]]]:
    cues: dict[bytes, list[tuple[frozenset[bytes], str]]] = {}
    groups = [(cue.words, cue.beside, "") for cue in lexicon().cues]
    for words, beside, language in groups + [(each.words, "", name) for name, each in languages().items()]:
        partners = frozenset(_spellings(beside))
        for word in _spellings(words):
            cues.setdefault(word, []).append((partners, language))
    return cues


@cache
def _cue_words() -> frozenset[bytes]:
    return frozenset(_cues())


def _spellings(words: str) -> list[bytes]:
    plain = words.encode().translate(_WORDS).split()
    return [spelling for word in plain for spelling in (word, word + b".", b"'" + word, b"/" + word)]


def _cued(text: str) -> Iterator[Place]:
    words = f" {text} ".encode("ascii", "replace").replace(b"\\n", b"  ").translate(_WORDS)
    cues = _cues()
    for word in _cue_words().intersection(words.split()):
        needle = b" " + word + b" "
        at = words.find(needle)
        while at >= 0:
            around = words[max(0, at - _REACH) : at + len(word) + _REACH].split()
            for partners, language in cues[word]:
                if not partners or not partners.isdisjoint(around):
                    yield at, language
            at = words.find(needle, at + 1)


def _cued_after_folding(text: str) -> Iterator[Place]:
    for run in _FOREIGN_RUN.finditer(text):
        start = max(0, run.start() - _REACH)
        folded = fold_letters(text[start : run.end() + _REACH])
        yield from ((min(start + at, run.end() - 1), language) for at, language in _cued(folded))
        for name, language in languages().items():
            found = [at for fragment in language.fragments if (at := folded.find(fragment)) >= 0]
            yield from ((min(start + at, run.end() - 1), name) for at in found)
