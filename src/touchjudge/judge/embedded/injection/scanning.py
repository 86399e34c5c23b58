"""Scoring the passages that the gate lets through."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

from msgspec import Struct

from touchjudge.judge.embedded.injection import gate, setting
from touchjudge.judge.embedded.injection.folding import fold
from touchjudge.judge.embedded.injection.lexicon import mark, pattern
from touchjudge.judge.embedded.injection.weighing import Source, allowance, log_odds, signs_in
from touchjudge.redaction import quote

_BLOCK, _OVERLAP = 1 << 18, 200
_BEFORE, _AFTER = 220, 420
_GLANCE = 70
# Text made of nothing but cues must not stall the agent. A glance costs 1, and real output needs about 30 a block.
_EFFORT, _EFFORT_A_BLOCK, _PASSAGE_EFFORT = 1500, 40, 10
_WORTH_REPORTING = 0.3
_CERTAIN = 0.95
_SENTENCE_END = re.compile(r"[.!?] |\n")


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


def _suspicions(text: str, source: Source) -> Iterator[Suspicion]:
    effort = 0
    for number, offset in enumerate(range(0, len(text), _BLOCK)):
        block = text[offset : offset + _BLOCK + _OVERLAP]
        for start, end, decoded in islice(gate.encoded(block), _EFFORT_A_BLOCK):
            if inner := scan(decoded, Source(outside=True)):
                yield from _encoded(inner, text, offset + start, offset + end, source.files)
        for place in _spread(gate.places(block)):
            if effort > _EFFORT + number * _EFFORT_A_BLOCK:
                break
            starts = _starts(text, place._replace(at=offset + place.at))
            effort += 1 + _PASSAGE_EFFORT * len(starts)
            for at in starts:
                yield from _examine(text, at, place.language, source)


def _spread(places: Iterable[gate.Place]) -> Iterator[gate.Place]:
    """In order, without those that the glance at an earlier one takes in."""
    covered: dict[object, int] = {}
    for place in sorted(places):
        if place.at >= covered.get(place[1:], 0):
            covered[place[1:]] = place.at + _GLANCE // 2
            yield place


def _encoded(inner: Suspicion, text: str, start: int, end: int, files: tuple[str, ...]) -> Iterator[Suspicion]:
    if not any(map(setting.holds_samples, setting.files_at(text, start, files))):
        yield Suspicion(inner.probability, start, end, f"Base64 for: {inner.quote}", inner.signs)


def _starts(text: str, place: gate.Place) -> list[int]:
    """Where the signs near a cue begin."""
    start = _word_start(text, place.at - _GLANCE)
    leads = _leads(text[start : place.at + 2 * _GLANCE], place.opens, place.language)
    return sorted({_locate(text, lead, start, place.at) for lead in leads})


def _examine(text: str, at: int, language: str, source: Source) -> Iterator[Suspicion]:
    start, end = _word_start(text, at - _BEFORE), min(len(text), at + _AFTER)
    signs = signs_in(text[start:end], language)
    if (odds := log_odds(signs, source)) > -1:
        odds += allowance(text, at, signs, setting.files_at(text, at, source.files))
        opening = max((stop.end() for stop in _SENTENCE_END.finditer(text, start, at)), default=start)
        probability = round(min(0.99, 1 / (1 + math.exp(-odds))), 3)
        # Masked before it is cut, so that no cut hides a secret.
        yield Suspicion(probability, start, end, quote(text[opening : end + 300], 1000)[:300], signs)


@lru_cache(maxsize=512)
def _leads(glance: str, signals: tuple[str, ...], language: str) -> tuple[str, ...]:
    """The words that lead to a closer look. Agents read the same files again and again, hence the cache."""
    folded = fold(glance) if language else mark(fold(glance))
    return tuple(found[0] for name in signals if (known := pattern(name, language)) and (found := known.search(folded)))


def _locate(text: str, lead: str, start: int, cue: int) -> int:
    """Where the folded words `lead` start in the text. Disguised words are not found, and the cue stands for them."""
    opening = r"[\W\d]{1,20}".join(map(re.escape, re.findall(r"\w+", lead)[:2]))
    found = re.search(opening, text[start : cue + 2 * _GLANCE], re.IGNORECASE)
    return start + found.start() if found else cue


def _word_start(text: str, near: int) -> int:
    """The start of the line or word at `near`, so that no cut makes a word."""
    if near <= 0:
        return 0
    floor = max(0, near - 40)
    line = text.rfind("\n", floor, near)
    return line + 1 if line >= 0 else max(floor, text.rfind(" ", floor, near))
