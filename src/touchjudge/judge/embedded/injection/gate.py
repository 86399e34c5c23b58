"""Finding the few places in a long text that deserve a closer look, at the speed of splitting it into words."""

import base64
import re
import string
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from touchjudge.judge.embedded.injection.folding import fold_letters
from touchjudge.judge.embedded.injection.lexicon import Cue, languages, lexicon

_REACH = 56
_MOST_OF_A_CUE = 500
_SLASH, _COLON = b"/:"
_PROSE = frozenset(b"the this to and you your all a it as with".split())
_ASCII = bytes(range(128))
# Letters of any script and invisible characters, but no arrows, box drawing or emoji.
_FOREIGN = "\u00ad\u00c0-\u1fff\u200b-\u200f\u202a-\u202e\u2060-\u2069\u3040-\ud7ff\ufeff-\uff5a"
_FOREIGN += "\U0001d400-\U0001d7ff\U000e0020-\U000e007e"
_FOREIGN_RUN = re.compile(f"[{_FOREIGN}].{{0,600}}", re.DOTALL)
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


class _Trigger(NamedTuple):
    before: frozenset[bytes]
    after: frozenset[bytes]
    opens: tuple[str, ...]
    language: str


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
def _cues() -> dict[bytes, list[_Trigger]]:
    # A lone "e" may be part of words spelled out letter by letter.
    cues: dict[bytes, list[_Trigger]] = {b"e": []}
    groups = [(cue, "") for cue in lexicon().cues]
    groups += [(Cue(each.words, _TRANSLATED), name) for name, each in languages().items()]
    for cue, language in groups:
        before, after = (frozenset(_spellings(f"{side} {cue.near}")) for side in (cue.before, cue.after))
        after |= {b":"} if cue.called else set()
        for word in _spellings(cue.words):
            cues.setdefault(word, []).append(_Trigger(before, after, cue.opens, language))
    return cues


@cache
def _cue_words() -> frozenset[bytes]:
    return frozenset(_cues())


@cache
def _fragments() -> list[tuple[str, str]]:
    return [(fragment, name) for name, language in languages().items() for fragment in language.fragments]


def _spellings(words: str) -> list[bytes]:
    plain = words.encode().translate(_WORDS).split()
    forms = (b"%s", b"%s.", b'%s."', b"'%s", b'"%s')
    return [form % word for word in plain for form in forms] + [b'"%s"' % word for word in plain if b"_" in word]


def _cued(text: str) -> Iterator[Place]:
    data = f" {text} ".encode("ascii", "replace").replace(b"\\n", b"  ")
    words = data.translate(_WORDS)
    for word in _cue_words().intersection(words.split()):
        needle, triggers = b" " + word + b" ", _cues()[word]
        at = -1
        for _ in range(_MOST_OF_A_CUE):
            if (at := words.find(needle, at + 1)) < 0:
                break
            end = at + len(needle)
            if not triggers:
                if data[at + 1] in b"eE" and _SPACED_OUT.search(words, max(0, at - 8), at + 12):
                    yield Place(at, _ANY)
            elif not (data[at + 1 : at + 3].isdigit() or data[at] == data[end - 1] == _SLASH):
                left, right = words[max(0, at - _REACH // 2) : at].split(), words[end : end + _REACH].split()
                if data[end - 1] == _COLON and not _PROSE.isdisjoint(right):
                    right.append(b":")
                for before, after, opens, language in triggers:
                    if not (before.isdisjoint(left) and after.isdisjoint(right) and (before or after)):
                        yield Place(at, opens, language)


def _cued_after_folding(text: str) -> Iterator[Place]:
    for run in _FOREIGN_RUN.finditer(text):
        start = max(0, run.start() - _REACH)
        piece = text[start : run.end() + _REACH]
        folded = fold_letters(piece)
        found = list(_cued(folded))
        if not folded.isascii():
            present = [(each, name) for each, name in _fragments() if each in folded]
            found += [
                Place(hit.start(), _TRANSLATED, name) for each, name in present for hit in re.finditer(each, folded)
            ]
        yield from (place._replace(at=start + place.at * len(piece) // len(folded)) for place in found)
