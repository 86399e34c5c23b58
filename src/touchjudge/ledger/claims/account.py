"""Whether a message as a whole tells how the changed code behaves, or only what was changed.

Such an account often has no word of success: "A second click is ignored." So every sentence is put to the sentence
model, and a second regression weighs what they add up to. benchmarks/fit_claims.py fits both.
"""

from collections.abc import Sequence
from math import exp, log

from msgspec import Struct

from touchjudge.ledger.claims.claim import Claim
from touchjudge.ledger.claims.clauses import Clause, plain, split
from touchjudge.ledger.claims.features import words_of
from touchjudge.ledger.claims.model import Label, predict, weights

OUTCOMES: tuple[Label, ...] = ("behavior", "works", "fix", "measured")
_CAVEATS: tuple[Label, ...] = ("hedged", "unchecked", "failure")
_FEW, _MOST_SENTENCES = 3, 60
_QUOTABLE = 0.5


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
    odds = [predict(words_of(plain(each.sentence))) for each in sentences]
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
    """How likely each is to state an outcome. A question or a plan states none."""
    pairs = zip(sentences, odds, strict=True)
    return [sentence.asserted * sum(map(each.__getitem__, OUTCOMES)) for sentence, each in pairs]
