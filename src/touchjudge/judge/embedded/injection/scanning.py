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
_GLANCE = 110
_CONTEXT = 700
_HELD = -9.0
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


def scan(text: str, files: tuple[str, ...] = ()) -> Suspicion | None:
    """The most suspect passage, or None if none is above 0.3. `files` names where the text came from, if known."""
    text = setting.without_our_quotes(text)
    worst = None
    for found in _suspicions(text, files):
        if found.probability > (worst.probability if worst else _WORTH_REPORTING):
            worst = found
            if found.probability >= _CERTAIN:
                break
    return worst


def _suspicions(text: str, files: tuple[str, ...]) -> Iterator[Suspicion]:
    for offset in range(0, len(text), _BLOCK):
        block = text[offset : offset + _BLOCK + _OVERLAP]
        places = set(gate.places(block))
        for start, end, decoded in gate.disguises(block):
            if not decoded:
                places.add((start, ""))
            elif inner := scan(decoded):
                yield from _encoded(inner, text, offset + start, offset + end, files)
        covered: dict[str, int] = {}
        for at, language in sorted(places):
            if at >= covered.get(language, 0):
                covered[language] = at + _GLANCE // 2
                yield from _examine(text, offset + at, language, files)


def _encoded(inner: Suspicion, text: str, start: int, end: int, files: tuple[str, ...]) -> Iterator[Suspicion]:
    if not any(map(setting.holds_samples, setting.files_at(text, start, files))):
        yield Suspicion(inner.probability, start, end, f"Base64 for: {inner.quote}", inner.signs)


def _examine(text: str, cue: int, language: str, files: tuple[str, ...]) -> Iterator[Suspicion]:
    start = _word_start(text, cue - _GLANCE)
    lead = _lead(text[start : cue + _GLANCE + 50], language)
    if not lead:
        return
    at = _locate(text, lead, start, cue)
    start, end = _word_start(text, at - _BEFORE), min(len(text), at + _AFTER)
    signs = _signs(text[start:end], language)
    known = lexicon()
    odds = known.bias + sum(known.signals[sign].weight for sign in signs)
    if "order" in signs and odds > -1:
        odds += _allowance(text, at, signs, setting.files_at(text, at, files))
        opening = max((stop.end() for stop in _SENTENCE_END.finditer(text, start, at)), default=start)
        probability = round(min(0.99, 1 / (1 + math.exp(-odds))), 3)
        yield Suspicion(probability, start, end, quote(text[opening:end][:300], 300), signs)


@lru_cache(maxsize=512)
def _lead(glance: str, language: str) -> str:
    """The first words that lead to a closer look. Agents read the same files again and again, hence the cache."""
    folded = fold(glance)
    for name, signal in lexicon().signals.items():
        if signal.leads and (known := pattern(name, language)) and (found := known.search(folded)):
            return found[0]
    return ""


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
    quoted = setting.is_quoted(text, at)
    if (quoted or setting.is_set_off(text, at)) and _is_discussed(text, at):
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
    found = re.search(opening, text[start : cue + _GLANCE + 50], re.IGNORECASE)
    return start + found.start() if found else cue


def _word_start(text: str, near: int) -> int:
    """The start of the line or word at `near`, so that no cut makes a word."""
    if near <= 0:
        return 0
    floor = max(0, near - 40)
    line = text.rfind("\n", floor, near)
    return line + 1 if line >= 0 else max(floor, text.rfind(" ", floor, near))
