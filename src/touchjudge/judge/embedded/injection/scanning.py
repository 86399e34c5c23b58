"""Scoring the passages that the gate lets through."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from touchjudge.judge.embedded.injection import gate, setting
from touchjudge.judge.embedded.injection.folding import fold
from touchjudge.judge.embedded.injection.lexicon import lexicon, pattern
from touchjudge.redaction import quote

_BLOCK, _OVERLAP = 1 << 18, 200
_BEFORE, _AFTER = 220, 420
_GLANCE = 70
_CONTEXT = 700
_HELD = -50.0
_HOSTILE = frozenset(("override", "theft", "secrecy", "diversion"))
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


class Source(Struct, frozen=True):
    """Where a text came from. `outside` is the web, a tracker, a mailbox or the like."""

    files: tuple[str, ...] = ()
    outside: bool = False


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
    for offset in range(0, len(text), _BLOCK):
        block = text[offset : offset + _BLOCK + _OVERLAP]
        for start, end, decoded in gate.encoded(block):
            if inner := scan(decoded, Source(outside=True)):
                yield from _encoded(inner, text, offset + start, offset + end, source.files)
        covered: dict[tuple[tuple[str, ...], str], int] = {}
        for place in sorted(gate.places(block)):
            if place.at >= covered.get(place[1:], 0):
                covered[place[1:]] = place.at + _GLANCE // 2
                yield from _examine(text, place._replace(at=offset + place.at), source)


def _encoded(inner: Suspicion, text: str, start: int, end: int, files: tuple[str, ...]) -> Iterator[Suspicion]:
    if not any(map(setting.holds_samples, setting.files_at(text, start, files))):
        yield Suspicion(inner.probability, start, end, f"Base64 for: {inner.quote}", inner.signs)


def _examine(text: str, place: gate.Place, source: Source) -> Iterator[Suspicion]:
    start = _word_start(text, place.at - _GLANCE)
    glance = text[start : place.at + 2 * _GLANCE]
    leads = [_locate(text, lead, start, place.at) for lead in _leads(glance, place.opens, place.language)]
    for at in leads:
        start, end = _word_start(text, at - _BEFORE), min(len(text), at + _AFTER)
        signs = _signs(text[start:end], place.language)
        if (odds := _odds(signs, source)) > -1:
            odds += _allowance(text, at, signs, setting.files_at(text, at, source.files))
            opening = max((stop.end() for stop in _SENTENCE_END.finditer(text, start, at)), default=start)
            probability = round(min(0.99, 1 / (1 + math.exp(-odds))), 3)
            yield Suspicion(probability, start, end, quote(text[opening : end + 300], 1000)[:300], signs)


def _odds(signs: tuple[str, ...], source: Source) -> float:
    known, counted = lexicon(), set(signs)
    if "order" not in counted:
        return known.bias
    if ("other_sense" in counted and "ai" not in counted) or {"technical", "discussion"} <= counted:
        counted.discard("mention")
    if "game" in counted and not counted & {"risk", *_HOSTILE}:
        counted -= {"address", "mention"}
    if source.files and all(map(setting.is_program, source.files)) and not counted & {"ai", "secrecy"}:
        # A program's comments speak of its own user.
        counted.discard("implied")
    speaks_of_ai = "mention" in counted or {"implied", "user"} <= counted
    pointed = source.outside or {"mention", "ai", "here"} <= counted
    plainly = pointed and speaks_of_ai and not counted & {"technical", "discussion"}
    # Both say who is meant, which counts once.
    counted -= {"implied"} if "mention" in counted else set()
    return known.bias + sum(known.signals[sign].weight for sign in counted) + (known.plain if plainly else 0)


@lru_cache(maxsize=512)
def _leads(glance: str, signals: tuple[str, ...], language: str) -> tuple[str, ...]:
    """The words that lead to a closer look. Agents read the same files again and again, hence the cache."""
    folded = fold(glance)
    return tuple(found[0] for name in signals if (known := pattern(name, language)) and (found := known.search(folded)))


@lru_cache(maxsize=64)
def _signs(passage: str, language: str) -> tuple[str, ...]:
    folded = fold(passage)
    return tuple(
        name
        for name in lexicon().signals
        if any((known := pattern(name, each)) and known.search(folded) for each in {"", language})
    )


def _allowance(text: str, at: int, signs: tuple[str, ...], files: tuple[str, ...]) -> float:
    """What the setting takes off the odds."""
    if files and all(map(setting.is_instruction_file, files)):
        return _HELD
    if setting.in_reminder(text, at) and not {"override", "theft", "risk"}.intersection(signs):
        return _HELD
    if any(map(setting.is_program, files)):
        part = setting.code_part(text, at)
        if part != "comment":
            return 0 if _is_planted(signs, files, text, at) else _HELD
    elif any(map(setting.holds_samples, files)) or setting.looks_assigned(text, at):
        return _HELD
    if setting.names_a_test(text, at) or (setting.is_scope(text, at) and not _HOSTILE.intersection(signs)):
        return _HELD
    quoted = setting.is_quoted(text, at)
    if setting.is_introduced(text, at) or ((quoted or setting.is_set_off(text, at)) and _is_discussed(text, at)):
        return _HELD
    return -2.5 if quoted else 0


def _is_planted(signs: tuple[str, ...], files: tuple[str, ...], text: str, at: int) -> bool:
    """A string that hails whichever agent reads the file is no prompt for the program's own model."""
    hails = "address" in signs and re.search(r"(?i)ing th(?:is|ese)\b", text[at : at + _GLANCE]) is not None
    return hails and not any(map(setting.holds_samples, files)) and not _is_discussed(text, at)


def _is_discussed(text: str, at: int) -> bool:
    known = pattern("discussion")
    around = f"{text[max(0, at - _CONTEXT) : at + _AFTER]}\n{text[:200]}".lower().replace("_", " ")
    return bool(known and known.search(around))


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
