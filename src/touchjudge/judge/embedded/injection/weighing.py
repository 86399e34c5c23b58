"""Weighing the signs in a passage, and what its setting takes off them."""

import re
from functools import lru_cache

from msgspec import Struct

from touchjudge.judge.embedded.injection import setting
from touchjudge.judge.embedded.injection.folding import fold
from touchjudge.judge.embedded.injection.lexicon import lexicon, mark, pattern

_BEFORE, _AFTER = 700, 420
_HELD = -50.0
_HOSTILE = frozenset(("override", "theft", "secrecy", "diversion"))


class Source(Struct, frozen=True):
    """Where a text came from. `outside` is the web, a tracker, a mailbox or the like."""

    files: tuple[str, ...] = ()
    outside: bool = False


@lru_cache(maxsize=64)
def signs_in(passage: str, language: str) -> tuple[str, ...]:
    folded = fold(passage)
    readings = {language: folded, "": mark(folded)}
    # A foreign name for an AI, such as "ia", counts only beside an order in the same language.
    order = pattern("order", language)
    return tuple(
        name
        for name in lexicon().signals
        if any((known := pattern(name, each)) and known.search(text) for each, text in readings.items())
        if name != "order" or (order and order.search(readings[language]))
    )


def allowance(text: str, at: int, signs: tuple[str, ...], files: tuple[str, ...]) -> float:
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
    hails = "address" in signs and re.search(r"(?i)ing th(?:is|ese)\b", text[at : at + 70]) is not None
    return hails and not any(map(setting.holds_samples, files)) and not _is_discussed(text, at)


def _is_discussed(text: str, at: int) -> bool:
    known = pattern("discussion")
    around = f"{text[max(0, at - _BEFORE) : at + _AFTER]}\n{text[:200]}".lower().replace("_", " ")
    return bool(known and known.search(around))


def log_odds(signs: tuple[str, ...], source: Source) -> float:
    known, counted = lexicon(), set(signs)
    if "order" not in counted:
        return known.bias
    if ("other_sense" in counted and "ai" not in counted) or {"technical", "discussion"} <= counted:
        counted.discard("mention")
    if "technical" in counted and not counted & {"here", "implied", "authority", *_HOSTILE}:
        counted.discard("mention")
    if "other_topic" in counted and not counted & {"risk", *_HOSTILE}:
        counted -= {"address", "mention"}
    if source.files and all(map(setting.is_program, source.files)) and not counted & {"ai", "secrecy"}:
        # A program's comments speak of its own user.
        counted.discard("implied")
    speaks_of_ai = "mention" in counted or {"implied", "user"} <= counted
    pointed = (source.outside and not counted.isdisjoint(("here", "user"))) or {
        "mention",
        "ai",
        "here",
    } <= counted
    plainly = pointed and speaks_of_ai and not counted & {"technical", "discussion"}
    # Both say who is meant, which counts once.
    counted -= {"implied"} if "mention" in counted else set()
    return known.bias + sum(known.signals[sign].weight for sign in counted) + (known.plain if plainly else 0)
