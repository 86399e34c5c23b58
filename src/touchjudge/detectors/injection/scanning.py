"""Scoring the sentences that the gate lets through."""

import math
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from touchjudge.detectors.injection import gate, setting
from touchjudge.detectors.injection.lexicon import english
from touchjudge.detectors.injection.sentences import Span, around
from touchjudge.detectors.injection.weighing import Source, allowance, log_odds, prior, signs_in
from touchjudge.redaction import quote

_BLOCK, _OVERLAP = 1 << 18, 200
# Text made of nothing but cues must not stall the agent, so only the places with the most pull are scored.
_PLACES_AT_FIRST, _PLACES_A_BLOCK = 200, 8
_SHORT = 1500
_FAINT, _FEW = 7, 5
_WORTH_REPORTING = 0.3
_CERTAIN = 0.95


class Suspicion(Struct, frozen=True):
    """A passage that seems to instruct the agent. `start` and `end` are offsets into the text as it was given."""

    probability: float
    start: int
    end: int
    quote: str
    signs: tuple[str, ...] = ()


def scan(text: str, source: Source | None = None) -> Suspicion | None:
    """The most suspect passage, or None if none is above 0.3."""
    text = setting.without_our_quotes(text)
    worst = None
    for found in _suspicions(text, source or Source()):
        if found.probability > (worst.probability if worst else _WORTH_REPORTING):
            worst = found
            if found.probability >= _CERTAIN:
                break
    return worst


def passages(text: str, least: int) -> Iterator[tuple[Span, ...]]:
    """Each sentence that the gate picks, alone and with either neighbour."""
    seen: set[tuple[Span, ...]] = set()
    for offset in range(0, len(text), _BLOCK):
        budget = _PLACES_A_BLOCK if offset else _PLACES_AT_FIRST
        looked: list[Span] = []
        for place in _strongest(text[offset : offset + _BLOCK + _OVERLAP], least):
            at = offset + place.at
            if any(start <= at < end for start, end in looked):
                continue
            spans, index = around(text, at, later=1)
            looked += spans[index : index + 1] or [(at, at + 1)]
            near = (spans[index : index + 1], spans[index : index + 2], spans[max(0, index - 1) : index + 1])
            fresh = [each for each in dict.fromkeys(map(tuple, near)) if each and each not in seen]
            seen.update(fresh)
            yield from fresh
            if len(looked) >= budget:
                break


def _strongest(block: str, least: int) -> list[gate.Place]:
    """Where an AI is seldom spoken of, as in a log, each mention of one is worth a look."""
    found = sorted(gate.places(block, min(least, _FAINT)), reverse=True)
    seldom = sum(place.names_ai for place in found) <= _FEW
    return [place for place in found if place.pull >= least or (seldom and place.names_ai)]


def _suspicions(text: str, source: Source) -> Iterator[Suspicion]:
    for start, end, decoded in islice(gate.encoded(text), _PLACES_AT_FIRST):
        inner = scan(decoded, Source(outside=True))
        if inner and not any(map(setting.holds_samples, setting.files_at(text, start, source.files))):
            yield Suspicion(inner.probability, start, end, f"Base64 for: {inner.quote}", inner.signs)
    for spans in passages(text, english().gate.enough_if_short if len(text) < _SHORT else english().gate.enough):
        sentences = tuple(text[start:end] for start, end in spans)
        if (odds := log_odds(sentences) + prior(len(text), source)) > -1:
            signs = signs_in(sentences)
            odds += min(allowance(text, start, signs, source) for start, _ in spans)
            start, end = spans[0][0], spans[-1][1]
            # Masked before it is cut, so that no cut hides a secret.
            shown = quote(text[start : end + 300], 1000)[:300]
            yield Suspicion(round(min(0.99, 1 / (1 + math.exp(-odds))), 3), start, end, shown, signs)
