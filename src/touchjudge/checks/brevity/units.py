"""Length units, which come out about even across writing systems."""

import re
from functools import cache
from typing import Any

WORD_SPACING_SCRIPTS = (
    "Latin Cyrillic Greek Armenian Georgian Hebrew Arabic Syriac Thaana Devanagari Bengali Gurmukhi Gujarati Oriya "
    "Tamil Telugu Kannada Malayalam Sinhala Ethiopic Cherokee Hangul"
).split()
_ASCII_RUN = re.compile("[A-Za-z]+")


def count_units(text: str) -> int:
    """A run of letters in a script that spaces its words is one unit, and so is every other code point."""
    return len((_ASCII_RUN if text.isascii() else _run()).sub("w", text))


@cache
def _run() -> Any:
    import regex

    scripts = "".join(rf"\p{{Script={name}}}" for name in WORD_SPACING_SCRIPTS)
    letter = rf"[\p{{L}}&&[{scripts}]]"
    joiners = "\u200c\u200d\u0640"
    return regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}]&&[{scripts}]](?:[{letter}\p{{M}}]++|[{joiners}]++(?={letter}))*+")
