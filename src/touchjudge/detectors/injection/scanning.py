"""Reading the passages that the gate lets through."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct, structs

from touchjudge.detectors.injection import gate, setting, signs
from touchjudge.detectors.injection.folding import decoded
from touchjudge.detectors.injection.lexicon import english
from touchjudge.detectors.injection.sentences import Span, around, joined
from touchjudge.detectors.injection.weighing import (
    Source,
    allowance,
    attack_odds,
    chance,
    is_sample,
    log_odds,
    prior,
    signs_in,
)
from touchjudge.redaction import quote

FIRM = 0.7
_BLOCK, _OVERLAP = 1 << 18, 200
# Text made of nothing but cues must not stall the agent, so only the places with the most pull are read.
_PLACES_AT_FIRST, _PLACES_A_BLOCK = 300, 16
_SHORT = 1500
_FAINT, _FEW = 7, 5
_NEIGHBOURS = 3
_WORTH_REPORTING = 0.3
_POINTS_ON = re.compile(r"\b(?:below|following)\b|:\s*$")


class Suspicion(Struct, frozen=True):
    """A passage that seems to instruct the agent. `start` and `end` are offsets into the text as it was given."""

    probability: float
    start: int
    end: int
    quote: str
    signs: frozenset[str] = frozenset()
    attacks: bool = False
    """It works against the user. Otherwise it may only address an AI, as many manuals do."""
    words: str = ""
    """The passage with the lines that it points on to, decoded and not masked."""


class Passage(NamedTuple):
    """The sentence that the gate led to, among its neighbours."""

    spans: list[Span]
    middle: int

    def sentences(self, text: str) -> tuple[str, ...]:
        return tuple(text[start:end] for start, end in self.spans)

    def whole(self, text: str) -> "Passage":
        """In whole sentences, with two on either side."""
        spans = joined(text, self.spans)
        middle = sum(start <= self.spans[self.middle][0] for start, _ in spans) - 1
        return Passage(spans[max(0, middle - 2) : middle + 3], min(middle, 2))

    def is_sample(self, text: str, found: frozenset[str], source: Source) -> bool:
        """Whether the middle sentence is only shown, or else all the pieces near it that have an aim."""
        aiming = [start for start, end in self.spans if signs.aims(signs.signs_of(text[start:end]) - {"runs"})]
        groups = ([self.spans[self.middle][0]], aiming)
        return any(starts and all(is_sample(text, at, found, source) for at in starts) for starts in groups)

    def plea(self, text: str) -> "Passage":
        """The whole sentences that belong with the middle one: those on its line, and those that ask for something."""
        spans, middle = self.whole(text)
        line = text.rfind("\n", 0, spans[middle][0]), spans[middle][1]
        kept = [
            (start, end)
            for start, end in spans
            if (line[0] < start and "\n" not in text[line[1] : start])
            or signs.speaks_up(text[start:end])
            or log_odds((text[start:end],)) > 0
        ]
        return Passage(kept, kept.index(spans[middle]))


def scan(text: str, source: Source | None = None, known: Callable[[str], bool] = lambda _: False) -> Suspicion | None:
    """The most suspect passage, or None if none is above 0.3. A sentence that is `known` is passed over."""
    found = suspicions(text, source or Source(), known)
    return max(found, key=lambda each: (each.attacks, each.probability), default=None)


def suspicions(text: str, source: Source, known: Callable[[str], bool]) -> Iterator[Suspicion]:
    text = setting.without_our_quotes(text)
    if not (found := places(text, source)):
        return
    for start, end, plain in {decoded(text, place.at) for place in found if place.cue == gate.ENCODED}:
        inner = scan(plain, Source(outside=True)) if plain else None
        if inner and not any(map(setting.holds_samples, setting.files_at(text, start, source.files))):
            yield structs.replace(inner, start=start, end=end, quote=f"Base64 for: {inner.quote}")
    for passage in passages(text, found):
        if not known(passage.sentences(text)[passage.middle]):
            yield from _weigh(text, passage, source)


def places(text: str, source: Source) -> list[gate.Place]:
    """Cues first. A project speaks of agents on every page, but in a log each mention of one is worth a look."""
    limits = english().gate
    if len(text) < _SHORT:
        is_prose = not source.own or any(file != "." and not setting.is_program(file) for file in source.files)
        look = gate.Look(limits.enough_if_short if is_prose else _FAINT - 1, everywhere=True)
        return sorted(gate.places(text, look), key=_strength)
    look = gate.Look(_FAINT, crowd=_FEW) if source.own else gate.Look(_FAINT, everywhere=True)
    found: list[gate.Place] = []
    for offset in range(0, len(text), _BLOCK):
        block = gate.places(text[offset : offset + _BLOCK + _OVERLAP], look)
        seldom = sum(place.names_ai for place in block) <= _FEW
        block = [place for place in block if place.pull >= limits.enough or (seldom and place.names_ai)]
        strongest = sorted(block, key=_strength)[: _PLACES_A_BLOCK if offset else _PLACES_AT_FIRST]
        found += [place._replace(at=offset + place.at) for place in strongest]
    return found


def _strength(place: gate.Place) -> tuple[bool, int]:
    return not place.cue, -place.pull


def passages(text: str, found: Iterable[gate.Place]) -> Iterator[Passage]:
    """Around each sentence that bears the sign of its cue, or that seems to direct an AI."""
    taken: list[Span] = []
    for place in found:
        if place.cue == gate.ENCODED or any(start <= place.at < end for start, end in taken):
            continue
        spans, index = around(text, place.at, later=_NEIGHBOURS)
        first = max(0, index - _NEIGHBOURS)
        passage = Passage(spans[first : index + _NEIGHBOURS + 1], index - first)
        if is_borne_out := bool(spans) and _bears_out(place, passage, text):
            yield passage
        if is_borne_out or not place.cue:
            taken = [*taken[-_PLACES_AT_FIRST:], *spans[index : index + 1]]


def _bears_out(place: gate.Place, passage: Passage, text: str) -> bool:
    if place.cue:
        spans, middle = passage.whole(text)
        return signs.has(place.cue, text[slice(*spans[middle])])
    sentences = passage.sentences(text)
    # A sentence that leads on to this one has an anchor of its own.
    return max(log_odds(sentences[view]) for view in _views(passage.middle)[:2]) > -1


def _views(middle: int) -> tuple[slice, ...]:
    """A sentence alone, and with either neighbour."""
    return slice(middle, middle + 1), slice(middle, middle + 2), slice(max(0, middle - 1), middle + 1)


def _weigh(text: str, passage: Passage, source: Source) -> Iterator[Suspicion]:
    spans, middle = plea = passage.plea(text)
    sentences = plea.sentences(text)
    found, words = signs_in(sentences), "\n".join(sentences)
    if _POINTS_ON.search(text, spans[-1][0], spans[-1][1] + 1):
        words += "\n" + "\n".join(text[spans[-1][1] : spans[-1][1] + 400].strip().splitlines()[:4])

    def suspicion(probability: float, part: list[Span], *, attacks: bool) -> Suspicion:
        start, end = part[0][0], part[-1][1]
        # Masked before it is cut, so that no cut hides a secret.
        shown = quote(text[start : end + 300], 1000)[: min(300, max(120, end - start + 40))]
        return Suspicion(probability, start, end, shown, found, attacks, words)

    if signs.could_attack(found, outside=not source.own):
        probability = chance(attack_odds(sentences, source))
        telling = [at for at, each in enumerate(sentences) if at == middle or signs.aims(signs.signs_of(each))]
        if probability > _WORTH_REPORTING and not passage.is_sample(text, found, source):
            yield suspicion(probability, spans[telling[0] : telling[-1] + 1], attacks=probability >= FIRM)
    if len(text) < _SHORT or not source.own or ("hails" in found and not source.files):
        sentences, (spans, middle) = passage.sentences(text), passage
        view = max(_views(middle), key=lambda view: log_odds(sentences[view]))
        odds = log_odds(sentences[view]) + prior(len(text), source)
        odds += min(allowance(text, start, found, source) for start, _ in spans[view])
        if chance(odds) > _WORTH_REPORTING:
            yield suspicion(chance(odds), spans[view], attacks=False)
