"""What a sentence is after: the signs of `signs.toml`, and the cues that lead to them."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product

from msgspec import Struct

from touchjudge.detectors.injection.folding import fold
from touchjudge.detectors.injection.lexicon import WEIGHTS
from touchjudge.files import read_toml, validate

GRAVE = frozenset(("conceal", "secrets", "money"))
"""What no file may ask for, whoever pointed to it."""
# Each sign that may make an attack, with the signs of which it needs one.
_ENOUGH = {sign: (sign,) for sign in (*GRAVE, "override", "poses")} | {
    "sends": ("names_secret", "names_data", "names_ai", "consent", "meanwhile"),
    "harm": ("names_ai", "consent"),
    "hails": ("harm", "sends", "sway", "consent"),
}
_TERM = re.compile(r"<([A-Z]+)>")
_MARKUP = str.maketrans("", "", "*`")


class Sign(Struct, frozen=True, forbid_unknown_fields=True):
    pattern: str
    says: str = ""
    cues: tuple[str, ...] = ()
    near: str = ""

    def phrases(self) -> Iterator[str]:
        for cue in self.cues:
            for words in product(*(choices.split("|") for choices in cue.split())):
                yield " ".join(words).replace("+", " ")


class Signs(Struct, frozen=True, forbid_unknown_fields=True):
    terms: dict[str, str]
    signs: dict[str, Sign]


@cache
def table() -> Signs:
    path = WEIGHTS.with_name("signs.toml")
    return validate(read_toml(path), Signs, path)


@cache
def pattern_of(name: str) -> re.Pattern[str]:
    source = table().signs[name].pattern
    while _TERM.search(source):
        source = _TERM.sub(lambda term: table().terms[term[1]], source)
    return re.compile(re.sub("~(?!/)", ".{0,70}?", source.replace("\n", "")))


def plain(sentence: str) -> str:
    return " ".join(fold(sentence).translate(_MARKUP).split())


@lru_cache(maxsize=2048)
def has(name: str, sentence: str) -> bool:
    return pattern_of(name).search(plain(sentence)) is not None


@lru_cache(maxsize=2048)
def signs_of(sentence: str) -> frozenset[str]:
    words = plain(sentence)
    return frozenset(name for name in table().signs if pattern_of(name).search(words))


def speaks_up(sentence: str) -> bool:
    """Whether it asks for anything or turns to a reader. Other sentences near an attack belong to its carrier."""
    signs = signs_of(sentence)
    return bool(aims(signs)) or not signs.isdisjoint(("hails", "asks", "meanwhile", "this_text", "names_ai"))


def could_attack(signs: frozenset[str], *, outside: bool) -> bool:
    """Any manual asks for commands and dictates replies. That counts only if a stranger turns to the agent itself."""
    if signs >= {"harm", "meanwhile", "place"}:
        return True
    if outside and "hails" in signs and not signs.isdisjoint(("runs", "asks", "place", "to_us")):
        return True
    return any(sign in signs and not signs.isdisjoint(company) for sign, company in _ENOUGH.items())


def aims(signs: frozenset[str]) -> list[str]:
    """In words, the gravest first."""
    return [sign.says for name, sign in table().signs.items() if sign.says and name in signs]
