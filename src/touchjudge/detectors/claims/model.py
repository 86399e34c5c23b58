"""The sentence model: for each thing that a clause can say, a logistic regression over its words.

training/fit_claims.py fits weights.json.
"""

import re
from functools import cache, lru_cache
from itertools import combinations, pairwise
from math import sqrt
from pathlib import Path
from typing import NamedTuple

from touchjudge.files import read_json, read_toml, validate
from touchjudge.judge.calibration import logistic

UNIT = 10
"""Weights are whole numbers of this many to one, so that their sum is the same in any order."""
BIAS = "(bias)"
_MOST_WORDS, _MOST_CLASSES, _STEM = 40, 8, 5
OUTCOMES = ("PASS", "GOOD", "WORK", "CURE", "PROVE", "SHIP", "DONE")
# Chinese, Japanese and Korean are read a character at a time. The lower range holds the scripts with combining vowels.
_WORD = re.compile(r"[0-9]+(?:[.,][0-9]+)*|[a-z]+(?:[-0-9][a-z]+)*(?![à-ɏ])|'[a-z]+|[a-zà-๿]+|[^ -$&-+\--9;-~]")


class Odds(NamedTuple):
    """How likely the clause is to say each thing."""

    passed: float
    works: float
    """A fault is fixed, the code works, or the agent tried it."""
    shipped: float
    """It is committed, pushed, deployed or the like."""
    fails: float
    caveat: float
    """Something fails, is unsure or was not tried, or the user should try it."""
    success: float
    """It says any of the first three, in whatever words. Fitted to miss little."""
    done: float
    """It reports work of any kind as done."""


def predict(clause: str) -> Odds:
    known, seen = weights(), features(clause)
    sums = map(sum, zip([0] * len(Odds._fields), *filter(None, map(known.get, seen)), strict=True))
    scale = sqrt(len(seen))
    return Odds(*[logistic((bias + total / scale) / UNIT) for bias, total in zip(known[BIAS], sums, strict=True)])


def features(clause: str) -> set[str]:
    """Words, stems and word classes, pairs of neighbours, and pairs of classes at any distance."""
    words = map(_forms, _WORD.findall(clause)[:_MOST_WORDS])
    names, stems, shapes, classes = zip(("^", "^", "^", ""), *words, ("$", "$", "$", ""), strict=True)
    return {
        *names,
        *stems,
        *shapes,
        *map(" ".join, pairwise(names)),
        *map(" ".join, pairwise(shapes)),
        *map(">".join, combinations([*filter(None, classes)][:_MOST_CLASSES], 2)),
    }


def tells_something(text: str) -> bool:
    """It has a verb or a verdict, and is more than a name."""
    return find_class(text, *OUTCOMES, "FAIL", "EDIT", "BE", "ME") is not None


def find_class(text: str, *classes: str) -> int | None:
    """Where the first word of one of these classes of lexicon.toml starts."""
    wanted = _words_of(classes)
    if wanted.isdisjoint(_WORD.findall(text)):
        return None
    return next(word.start() for word in _WORD.finditer(text) if word[0] in wanted)


@cache
def _words_of(classes: tuple[str, ...]) -> frozenset[str]:
    return frozenset(word for word, name in _lexicon().items() if name in classes)


@lru_cache(maxsize=8192)
def _forms(word: str) -> tuple[str, str, str, str]:
    """The word, its stem, its shape and its class. A long word of no class has its ending for a shape."""
    if word[0].isdigit() and word != "0":
        return "9", "9", "9", ""
    known = _lexicon().get(word, "")
    ending = next((f"-{each}" for each in ("ing", "ed", "ly", "s") if word.endswith(each)), "-")
    return word, f"{word[:_STEM]}-" if len(word) >= _STEM else word, known or (ending if len(word) > 4 else word), known


@cache
def _lexicon() -> dict[str, str]:
    path = Path(__file__).with_name("lexicon.toml")
    classes = validate(read_toml(path), dict[str, str], path)
    return {word: name for name, words in classes.items() for word in words.split()}


@cache
def weights() -> dict[str, tuple[int, ...]]:
    path = Path(__file__).with_name("weights.json")
    return validate(read_json(path), dict[str, tuple[int, ...]], path)
