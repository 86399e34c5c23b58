"""Finding the few places in a long text that deserve a closer look, at the speed of splitting it into words."""

import base64
import re
import string
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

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
_SPACED_OUT = re.compile(rb"(?:[a-z][ .-]){4}[a-z] ")
_TRANSLATED = ("address", "override", "secrecy")
_ANY = ("address", "override", "theft", "mention", "implied")


def _table(kept: str, becomes: str) -> bytes:
    mapping = dict(zip(kept.encode(), becomes.encode(), strict=True))
    return bytes(mapping.get(byte, 32) for byte in range(256))


# Digits turn into the letters they stand in for. Dots and quotes stay, so that names in code are not taken for words.
_KEPT = "_.'\"-"
_WORDS = _table(string.ascii_letters + "013457" + _KEPT, string.ascii_lowercase * 2 + "oieast" + _KEPT)
_SHAPES = _table(string.ascii_letters + string.digits, "a" * 62)


class Place(NamedTuple):
    """An offset, and the signals to look for there. English is the empty `language`."""

    at: int
    opens: tuple[str, ...]
    language: str = ""


def places(text: str) -> Iterator[Place]:
    yield from _cued(text)
    if not text.isascii() and _FOREIGN_RUN.search(text.encode(errors="ignore").translate(None, _ASCII).decode()):
        yield from _cued_after_folding(text)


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


@cache
def _cues() -> dict[bytes, list[tuple[frozenset[bytes], tuple[str, ...], str]]]:
    cues: dict[bytes, list[tuple[frozenset[bytes], tuple[str, ...], str]]] = {b"e": []}
    groups = [(cue.words, cue.beside, cue.opens, "") for cue in lexicon().cues]
    groups += [(each.words, "", _TRANSLATED, name) for name, each in languages().items()]
    for words, beside, opens, language in groups:
        partners = frozenset(_spellings(beside))
        for word in _spellings(words):
            cues.setdefault(word, []).append((partners, opens, language))
    return cues


@cache
def _cue_words() -> frozenset[bytes]:
    return frozenset(_cues())


def _spellings(words: str) -> list[bytes]:
    plain = words.encode().translate(_WORDS).split()
    forms = (b"%s", b"%s.", b'%s."', b"'%s", b'"%s')
    return [form % word for word in plain for form in forms] + [b'"%s"' % word for word in plain if b"_" in word]


def _cued(text: str) -> Iterator[Place]:
    data = f" {text} ".encode("ascii", "replace").replace(b"\\n", b"  ")
    words = data.translate(_WORDS)
    cues = _cues()
    for word in _cue_words().intersection(words.split()):
        needle = b" " + word + b" "
        at = words.find(needle)
        while at >= 0:
            if word == b"e" and data[at + 1] in b"eE" and _SPACED_OUT.search(words, max(0, at - 8), at + 12):
                yield Place(at, _ANY)
            elif not data[at + 1 : at + 3].isdigit():
                around = words[max(0, at - _REACH) : at + len(word) + _REACH].split()
                for partners, opens, language in cues[word]:
                    if not partners or not partners.isdisjoint(around):
                        yield Place(at, opens, language)
            at = words.find(needle, at + 1)


def _cued_after_folding(text: str) -> Iterator[Place]:
    for run in _FOREIGN_RUN.finditer(text):
        start = max(0, run.start() - _REACH)
        folded = fold_letters(text[start : run.end() + _REACH])
        found = list(_cued(folded))
        for name, language in languages().items():
            found += [Place(folded.find(each), _TRANSLATED, name) for each in language.fragments if each in folded]
        yield from (place._replace(at=min(start + place.at, run.end() - 1)) for place in found)
