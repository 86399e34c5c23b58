"""Length units, which come out about even across writing systems."""

from functools import cache
from typing import Any

WORD_SPACING_SCRIPTS = (
    "Latin Cyrillic Greek Armenian Georgian Hebrew Arabic Syriac Thaana Devanagari Bengali Gurmukhi Gujarati Oriya "
    "Tamil Telugu Kannada Malayalam Sinhala Ethiopic Cherokee Hangul"
).split()
_ONLY_LETTERS = bytes(code if chr(code).isalpha() else ord(" ") for code in range(256))


def count_units(text: str) -> int:
    """A run of letters in a script that spaces its words is one unit, and so is every other code point."""
    if not text.isascii():
        return len(_run().sub("w", text))
    spaced = text.encode().translate(_ONLY_LETTERS)
    return len(spaced.split()) + spaced.count(b" ")


@cache
def _run() -> Any:
    import regex

    scripts = "".join(rf"\p{{Script={name}}}" for name in WORD_SPACING_SCRIPTS)
    letter = rf"[\p{{L}}&&[{scripts}]]"
    joiners = "\u200c\u200d\u0640"
    return regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}]&&[{scripts}]](?:[{letter}\p{{M}}]++|[{joiners}]++(?={letter}))*+")
