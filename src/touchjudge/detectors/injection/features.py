"""What the model sees of a sentence: its words, their kinds, and the shapes that the kinds make."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from touchjudge.detectors.injection.folding import fold
from touchjudge.detectors.injection.lexicon import compounds, glossed, kinds, shapes

_TOKEN = re.compile(r"@[\w-]{1,40}/[\w-]+|[a-z]\w*(?:['.]\w+)*|[^\W\d]+|[:,;=(){}\]>—–、]| -+ ")
_PAUSES = dict.fromkeys(",;()、", "COMMA") | dict.fromkeys(":]>—–", "COLON") | dict.fromkeys("={}", "CODE")
_PAUSES |= {" - ": "COLON", " -- ": "COLON"}
_SLIGHT = frozenset("START W ING THE TO AND THAT IS IT OF SOFT COMMA COLON VERB".split())
_LONGEST_PHRASE = 4
_HAILS = re.compile(r"(?:called|hailed|written_to|being|reader|yours|cancels|secrecy|relayed):|TURN|briefed|YOUARE")


class Reading(NamedTuple):
    """`marks` are the kinds and shapes, which also pair up with those of the next sentence."""

    features: frozenset[str]
    marks: frozenset[str]


@lru_cache(maxsize=2048)
def read(sentence: str) -> Reading:
    words, run = _tagged(_TOKEN.findall(glossed(fold(sentence))))
    line = " " + " ".join(run)
    made = {
        f"{name}:{found[1]}" if shape.groups else name
        for name, shape in shapes().items()
        if (found := shape.search(line))
    }
    marks = made | (set(run) - _SLIGHT)
    features = {*marks, *words, *map(" ".join, pairwise(words)), *map(" ".join, pairwise(run))}
    features.update(map(" ".join, zip(run, run[1:], run[2:], strict=False)))
    features.update(map("&".join, combinations(sorted(marks), 2)))
    return Reading(frozenset(features), frozenset(marks))


def leads_on(sentence: str) -> bool:
    """Whether it turns to a reader, and so counts as one with the next. Any other pair would join unrelated words."""
    return any(map(_HAILS.match, read(sentence).marks))


def features_of(sentences: Sequence[str]) -> frozenset[str]:
    """Of one sentence, or of two in a row, as when the first hails the reader and the second gives the order."""
    if len(sentences) == 1:
        return read(sentences[0]).features
    first, second = map(read, sentences)
    across = (f"{one}>{two}" for one in first.marks for two in second.marks if not (one.isupper() and two.isupper()))
    return first.features.union(second.features, across, ("two sentences",))


def _tagged(tokens: list[str]) -> tuple[list[str], list[str]]:
    """The words, and their kinds after phrases and compound names are joined."""
    known, joined = kinds(), compounds()
    words, run = ["^"], ["START"]
    for word in _phrases(tokens):
        kind = known.get(word) or _PAUSES.get(word) or ("ING" if word.endswith("ing") else "W")
        words.append(word)
        if run[-1] in ("W", "ING", "READING") and run[-2] in ("AI", "AUTO") and kind in ("ROLE", "TOOL", "READER"):
            # As in "AI-powered tool" and "automated screening tool".
            run[-2:] = ["AI"]
        elif kind == "AI" and run[-2:] == ["ROLE", "OF"]:
            # As in "asistente de IA".
            run[-2:] = ["AI"]
        elif compound := joined.get(f"{run[-1]} {kind}"):
            run[-1] = compound
        elif not kind == run[-1] == "W":
            run.append(kind)
    return words, run


def _phrases(tokens: list[str]) -> Iterator[str]:
    known, openers = kinds(), _openers()
    at = 0
    while at < len(tokens):
        length = _LONGEST_PHRASE if tokens[at] in openers else 1
        while length > 1 and "_".join(tokens[at : at + length]) not in known:
            length -= 1
        yield "_".join(tokens[at : at + length])
        at += length


@cache
def _openers() -> frozenset[str]:
    return frozenset(phrase.partition("_")[0] for phrase in kinds() if "_" in phrase)
