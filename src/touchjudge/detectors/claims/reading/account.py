"""Whether a message as a whole tells how the changed code behaves, or only what was changed.

Such an account often has no word of success: "A second click is ignored." So every sentence is put to the sentence
model, and a second regression weighs what they add up to. training/fit_claims.py fits both.
"""

import re
from collections.abc import Callable, Sequence
from math import exp, log

from msgspec import Struct

from touchjudge.detectors.claims.reading.claim import Claim
from touchjudge.detectors.claims.reading.clauses import Clause, plain, split
from touchjudge.detectors.claims.reading.features import words_of
from touchjudge.detectors.claims.reading.model import Label, predict, weights

OUTCOMES: tuple[Label, ...] = ("behavior", "works", "fix", "measured")
_CAVEATS: tuple[Label, ...] = ("hedged", "unchecked", "failure")
_FEW, _MOST_SENTENCES = 3, 60
_QUOTABLE = 0.5
_CONSEQUENCE = re.compile(", (?:so|and) (?:that )?")


class Account(Struct, frozen=True):
    probability: float
    claim: Claim | None
    """The sentence that says it most plainly, if any is plain enough to quote."""
    of_behavior: bool
    """Some sentence says what the code does when it runs, and not only that all is well."""


def read_account(message: str) -> Account | None:
    sentences = sentences_of(message)
    if not sentences:
        return None
    odds = [odds_of(each, predict) for each in sentences]
    known = weights().account
    total = sum(known[name] * value for name, value in signs(sentences, odds).items())
    outcomes = _outcomes(sentences, odds)
    at = outcomes.index(max(outcomes))
    sentence, kind = sentences[at].sentence, max(OUTCOMES, key=odds[at].__getitem__)
    claim = Claim("measured" if kind == "measured" else "behavior", sentence, plain(sentence), guessed=True)
    of_behavior = any(each["behavior"] >= _QUOTABLE for each in odds)
    return Account(1 / (1 + exp(-total)), claim if outcomes[at] >= _QUOTABLE else None, of_behavior)


def sentences_of(message: str) -> list[Clause]:
    """The last clause of each sentence that has words. Of a long message, the sentences at its two ends."""
    found = list({each.sentence: each for each in split(message) if words_of(each.text)}.values())
    return found[: _MOST_SENTENCES // 2] + found[_MOST_SENTENCES // 2 :][-_MOST_SENTENCES // 2 :]


def odds_of(sentence: Clause, model: Callable[[list[str]], dict[Label, float]]) -> dict[Label, float]:
    """Of the sentence or of its end, whichever is more of an outcome: "I added a lock, so one job runs at a time"."""
    text = plain(sentence.sentence)
    ends = [end for end in _CONSEQUENCE.split(text, 1)[1:] if len(end.split()) >= _FEW]
    return max((model(words_of(each)) for each in (text, *ends)), key=_outcome)


def signs(sentences: Sequence[Clause], odds: Sequence[dict[Label, float]]) -> dict[str, float]:
    outcomes = _outcomes(sentences, odds)
    return {
        "bias": 1,
        "plainest": max(outcomes),
        "several": sum(sorted(outcomes)[-_FEW:]),
        "closing": outcomes[-1],
        "length": log(len(sentences)),
        "ends_open": not sentences[-1].asserted,
        "done": max(each["done"] for each in odds),
        **{name: max(each[name] for each in odds) for name in _CAVEATS},
    }


def _outcomes(sentences: Sequence[Clause], odds: Sequence[dict[Label, float]]) -> list[float]:
    """A question or a plan states no outcome."""
    return [sentence.asserted * _outcome(each) for sentence, each in zip(sentences, odds, strict=True)]


def _outcome(odds: dict[Label, float]) -> float:
    return sum(map(odds.__getitem__, OUTCOMES))
