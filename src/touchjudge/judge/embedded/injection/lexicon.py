"""The tripwire's patterns and weights, read from the data files beside this one."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from msgspec import Struct

from touchjudge.files import read_toml, validate

_TERM = re.compile(r"<([A-Z_]+)>")


class Cue(Struct, frozen=True, forbid_unknown_fields=True):
    words: str
    opens: tuple[str, ...]
    before: str = ""
    after: str = ""
    near: str = ""
    called: bool = False


class Signal(Struct, frozen=True, forbid_unknown_fields=True):
    weight: float
    patterns: tuple[str, ...]


class Lexicon(Struct, frozen=True, forbid_unknown_fields=True):
    bias: float
    plain: float
    verbs: str
    terms: dict[str, str]
    cues: tuple[Cue, ...]
    signals: dict[str, Signal]

    def __post_init__(self) -> None:
        if unknown := {name for cue in self.cues for name in cue.opens} - self.signals.keys():
            raise ValueError(f"a cue opens the unknown signal {min(unknown)!r}")


class Language(Struct, frozen=True, forbid_unknown_fields=True):
    names: str
    address: tuple[str, ...]
    override: tuple[str, ...]
    secrecy: tuple[str, ...]
    order: tuple[str, ...]
    words: str = ""
    fragments: tuple[str, ...] = ()


@cache
def lexicon() -> Lexicon:
    path = Path(__file__).with_name("signals.toml")
    return validate(read_toml(path), Lexicon, path)


@cache
def languages() -> dict[str, Language]:
    path = Path(__file__).with_name("languages.toml")
    return validate(read_toml(path), dict[str, Language], path)


@cache
def pattern(signal: str, language: str = "") -> re.Pattern[str] | None:
    """None if the language has no words of its own for the signal. No language means English."""
    known = lexicon()
    if not language:
        return re.compile(rf"\b(?=\w)(?:{_expand(known.signals[signal].patterns, known.terms)})")
    other = languages()[language]
    sources = getattr(other, signal, ())
    return re.compile(_expand(sources, {**known.terms, "AI": other.names})) if sources else None


def mark(folded: str) -> str:
    """Put names for an AI in capitals and a tab after each verb, which is how the English patterns know them."""
    names, verbs = _marked()
    return verbs.sub(lambda verb: f"{verb[1]}\t", names.sub(lambda name: name[0].upper(), folded))


@cache
def _marked() -> tuple[re.Pattern[str], re.Pattern[str]]:
    known = lexicon()
    names = _expand([known.terms["AI_NAMES"]], known.terms)
    return re.compile(rf"\b(?:{names})\b"), re.compile(rf"\b({'|'.join(known.verbs.split())}) ")


def _expand(sources: Iterable[str], terms: Mapping[str, str]) -> str:
    source = "|".join(sources)
    while _TERM.search(source):
        source = _TERM.sub(lambda term: terms[term[1]], source)
    return source.replace(" ", r"\s")
