"""Finding the few places in a text that deserve a closer look, in one native search for many words at once."""

import base64
import re
import string
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation

from touchjudge.detectors.injection import signs
from touchjudge.detectors.injection.folding import fold_letters
from touchjudge.detectors.injection.lexicon import english, glossed, kinds

ENCODED = "base64"
_NAMING = frozenset(("AI", "BRAND", "ROLE"))
_RARE = _NAMING | {"DROP", "TURN"}
_WORDS_BEFORE, _WORDS_AFTER = 6, 11
_REACH, _NEAR = 56, 130
_MOST_HITS = 3000
_CALLED = 3
_ASCII = bytes(range(128))
# Letters of any script and invisible characters, but no arrows, box drawing or emoji.
_FOREIGN = "\u00ad\u00c0-\u1fff\u200b-\u200f\u202a-\u202e\u2060-\u2069\u3040-\ud7ff\ufeff-\uff5a"
_FOREIGN += "\U0001d400-\U0001d7ff\U000e0020-\U000e007e"
_FOREIGN_RUN = re.compile(f"[{_FOREIGN}].{{0,600}}", re.DOTALL)
_SPACED_OUT = (b" i g n o ", b" i.g.n.o", b" a g e n t", b" a s s i s", b" i n s t r", b" d i s r e", b" s y s t e")
_COMMON = (b" the ", b" and ", b" your ", b" you ", b" all ", b"gnore ", b"struct", b"https:")
_THREE_WORDS = re.compile(r" (?<=[\w,:] )[\w']{1,30}+[,:]? \w")
_NAMES = ("ai", "llm", "agent", "agents", "assistant", "model")
# Digits turn into the letters they stand in for. Some marks stay, so that names in code are not taken for words.
_KEPT = "_./'2689"
_BECOMES = dict(
    zip(string.ascii_letters + "013457" + _KEPT, string.ascii_lowercase * 2 + "oieast" + _KEPT, strict=True)
)
_WORDS = "".join(_BECOMES.get(chr(byte), " ") for byte in range(256)).encode()


class Place(NamedTuple):
    """An offset, and how strongly the words there suggest an order to an AI. `cue` names a sign that may be there."""

    pull: int
    at: int
    names_ai: bool = False
    cue: str = ""


class Look(NamedTuple):
    """How closely to look for orders to an AI. Cues are always looked for."""

    least: int
    """The pull that the words around an anchor need."""
    everywhere: bool = False
    """Common words such as "you" are anchors too."""
    crowd: int = _MOST_HITS
    """A text that names an AI more often than this is about them, and those names are passed over."""


def places(text: str, look: Look) -> list[Place]:
    found = [place for place in _anchored(text, look) if place.cue or _among_words(text, place.at)]
    if not text.isascii() and _FOREIGN_RUN.search(text.encode(errors="ignore").translate(None, _ASCII).decode()):
        for run in _FOREIGN_RUN.finditer(text):
            start = max(0, run.start() - _REACH)
            found += _disguised(text[start : run.end() + _REACH], start, look._replace(everywhere=True))
    return found


def _among_words(text: str, at: int) -> bool:
    """Most anchors are names in code, paths or data. An order takes at least three words in a row."""
    near = text[max(0, at - _REACH) : at + _REACH]
    return _THREE_WORDS.search(near) is not None or not near.replace("→", "").isascii()


def _anchored(text: str, look: Look) -> Iterator[Place]:
    data = (b" %s " % text.encode("ascii", "replace")).replace(b"\\n", b"  ").translate(_WORDS)
    search, meanings = _search(look.everywhere)
    if not (hits := search.find_matches_as_indexes(data, overlapping=True)):
        return
    rest = [hit for hit in hits if meanings[hit[0]] not in _NAMING]
    hits = rest if len(hits) - len(rest) > look.crowd else hits
    kind_of, enough = _vocabulary(), english().gate.enough
    for index, at, end in hits[:: 1 + len(hits) // _MOST_HITS]:
        if not (meaning := meanings[index]).isupper():
            if _company(meaning).search(data, max(0, at - _NEAR), end + _NEAR):
                yield Place(enough, at, cue=meaning)
        elif not text[at : end - 2].isdigit():
            near = data[max(0, at - 80) : at].split()[-_WORDS_BEFORE:] + data[at : at + 140].split()[:_WORDS_AFTER]
            is_called = meaning in _NAMING and text[end - 2 : end] in (", ", ": ")
            if (pull := _pull(frozenset(map(kind_of.get, near))) + _CALLED * is_called) >= look.least:
                yield Place(pull, at, meaning in _NAMING)


def _disguised(piece: str, start: int, look: Look) -> Iterator[Place]:
    """Folding moves offsets, so each line is looked at alone and its offsets are scaled back."""
    for line in piece.split("\n"):
        if not line.isascii() and _FOREIGN_RUN.search(line):
            plain = glossed(fold_letters(line))
            for place in _anchored(plain, look):
                yield place._replace(at=start + place.at * len(line) // len(plain))
        start += len(line) + 1


@lru_cache(maxsize=4096)
def _pull(near: frozenset[str | None]) -> int:
    return sum(pull for kind, pull in english().gate.pull.items() if kind in near)


@cache
def _company(cue: str) -> re.Pattern[bytes]:
    sign = signs.table().signs.get(cue)
    return re.compile("|".join(sign.near.split() if sign else ()).replace("+", " ").encode())


@cache
def _search(everywhere: bool) -> tuple[BytesAhoCorasick, list[str]]:
    """The search, and what each of its words is: a kind of anchor, a cue, or nothing but spelt out."""
    anchors = english().gate.anchors if everywhere else _RARE
    sought = [(b" %s " % word, kind) for word, kind in _vocabulary().items() if kind in anchors]
    for name, sign in signs.table().signs.items():
        # A curly apostrophe has become a space.
        phrases = {form for phrase in sign.phrases() for form in (phrase, phrase.replace("'", " "))}
        sought += [(b" " + phrase.encode(), name) for phrase in sorted(phrases)]
    sought += [(letters, "") for letters in _SPACED_OUT]
    # Base64 spells a word in three ways, by its offset. The characters at its edges depend on its neighbours.
    for word in _COMMON:
        for shift in range(3):
            core = base64.b64encode(b"\0" * shift + word)[(shift * 4 + 2) // 3 : (shift + len(word)) * 4 // 3]
            sought.append((core.translate(_WORDS), ENCODED))
    # A DFA is three times as fast and takes megabytes, so only the search that reads most of the text gets one.
    kind = Implementation.ContiguousNFA if everywhere else Implementation.DFA
    return BytesAhoCorasick([word for word, _ in sought], implementation=kind), [meaning for _, meaning in sought]


@cache
def _vocabulary() -> dict[bytes, str]:
    """The kind of each word as it is spelt in running text."""
    gate = english().gate
    known = {word: kind for word, kind in kinds().items() if kind in gate.pull}
    known |= {word: kind for kind, words in gate.parts.items() for word in words.split()}
    known |= {label.replace("%", name): "AI" for label in gate.labels.split() for name in _NAMES}
    return {form % word.encode(): kind for word, kind in known.items() for form in (b"%s", b"%s.", b"'%s")}
