"""What the sentence model sees of a clause. Fitting and scoring share it."""

import re
from functools import cache, lru_cache
from itertools import combinations, pairwise
from pathlib import Path

from touchjudge.files import read_toml, validate

MAX_WORDS = 40
_OUTCOMES = ("PASS", "GOOD", "WORK", "CURE", "PROVE", "SHIP", "DONE", "GAIN", "FAULT")
_STEM = 5
_MOST_CLASSES = 8
# Chinese, Japanese and Korean are read a character at a time. The lower range holds the scripts with combining vowels.
_WORD = re.compile(r"[0-9]+(?:[.,][0-9]+)*|[a-z]+(?:[-0-9][a-z]+)*(?![à-ɏ])|'[a-z]+|[a-zà-๿]+|[^ -$&-+\--9;-~]")


def words_of(text: str) -> list[str]:
    """`text` is a clause in plain words."""
    return _WORD.findall(text)[:MAX_WORDS]


def speaks_of_outcome(text: str) -> bool:
    """A quick test for whether a clause of a long message is worth scoring."""
    return not _outcome_words().isdisjoint(text.replace(",", " ").rstrip("!").split())


def features(words: list[str]) -> set[str]:
    """Words, stems and word classes, pairs of neighbours, and pairs of classes at any distance."""
    names, stems, shapes, classes = zip(("^",) * 3 + ("",), *map(_forms, words), ("$",) * 3 + ("",), strict=True)
    return {
        *names,
        *stems,
        *shapes,
        *map(" ".join, pairwise(names)),
        *map(" ".join, pairwise(shapes)),
        *map(">".join, combinations([*filter(None, classes)][:_MOST_CLASSES], 2)),
    }


@lru_cache(maxsize=8192)
def _forms(word: str) -> tuple[str, str, str, str]:
    """The word, its stem, its shape and its class. A long word of no class has its ending for a shape."""
    if word[0].isdigit() and word != "0":
        return "9", "9", "9", ""
    known = _classes().get(word, "")
    ending = next((f"-{each}" for each in ("ing", "ed", "ly", "s") if word.endswith(each)), "-")
    return word, f"{word[:_STEM]}-" if len(word) >= _STEM else word, known or (ending if len(word) > 4 else word), known


@cache
def _outcome_words() -> frozenset[str]:
    return frozenset(word for word, name in _classes().items() if name in _OUTCOMES)


@cache
def _classes() -> dict[str, str]:
    path = Path(__file__).with_name("lexicon.toml")
    lexicon = validate(read_toml(path), dict[str, str], path)
    return {word: name for name, words in lexicon.items() for word in words.split()}
