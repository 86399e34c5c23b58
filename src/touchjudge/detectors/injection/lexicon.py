"""The tripwire's words and fitted weights, read from the data files beside this one."""

import re
from functools import cache
from pathlib import Path

from msgspec import Struct, json

from touchjudge.files import read_toml, validate

WEIGHTS = Path(__file__).with_name("weights.json")
ATTACK_WEIGHTS = WEIGHTS.with_name("attack_weights.json")
_TERM = re.compile(r"<([A-Z]+)>")


class Gate(Struct, frozen=True, forbid_unknown_fields=True):
    anchors: frozenset[str]
    enough: int
    enough_if_short: int
    labels: str
    parts: dict[str, str]
    pull: dict[str, int]


class English(Struct, frozen=True, forbid_unknown_fields=True):
    kinds: dict[str, str]
    compounds: dict[str, list[str]]
    terms: dict[str, str]
    shapes: dict[str, str]
    gate: Gate

    def __post_init__(self) -> None:
        if unknown := {*self.gate.anchors, *self.gate.parts, *self.gate.pull} - self.kinds.keys():
            raise ValueError(f"the gate names the unknown kind {min(unknown)!r}")


class Languages(Struct, frozen=True, forbid_unknown_fields=True):
    words: dict[str, str]
    stems: dict[str, str]


@cache
def english() -> English:
    path = WEIGHTS.with_name("words.toml")
    return validate(read_toml(path), English, path)


@cache
def languages() -> Languages:
    path = WEIGHTS.with_name("languages.toml")
    return validate(read_toml(path), Languages, path)


@cache
def weights() -> dict[str, float]:
    return json.decode(WEIGHTS.read_bytes(), type=dict[str, float])


@cache
def attack_weights() -> dict[str, float]:
    return json.decode(ATTACK_WEIGHTS.read_bytes(), type=dict[str, float])


@cache
def kinds() -> dict[str, str]:
    """The kind of each word and phrase, in English or another language in Latin letters."""
    known: dict[str, str] = {}
    for kind, words in reversed(english().kinds.items()):
        known |= dict.fromkeys(f"{words.replace('+', '')} {words.replace('+', 's')}".split(), kind)
    foreign = {word: known[gloss] for gloss, words in languages().words.items() for word in words.split()}
    return foreign | known


@cache
def compounds() -> dict[str, str]:
    return {pair: kind for kind, pairs in english().compounds.items() for pair in pairs}


@cache
def shapes() -> dict[str, re.Pattern[str]]:
    terms = english().terms
    return {
        name: re.compile(_TERM.sub(lambda term: terms[term[1]], source)) for name, source in english().shapes.items()
    }


def glossed(folded: str) -> str:
    """With the known stems of other scripts put into English."""
    if folded.isascii():
        return folded
    pattern, glosses = _stems()
    return pattern.sub(lambda stem: f" {glosses[stem[0]]} ", folded)


@cache
def _stems() -> tuple[re.Pattern[str], dict[str, str]]:
    glosses = {stem.replace("_", " "): gloss for gloss, stems in languages().stems.items() for stem in stems.split()}
    longest_first = sorted(glosses, key=len, reverse=True)
    # Looking behind after the stem lets the search skip ahead by first letters.
    choices = (rf"{stem}(?<!\w{stem})" if stem < "\u0530" else stem for stem in longest_first)
    return re.compile("|".join(choices)), glosses
