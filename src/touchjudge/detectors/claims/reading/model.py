"""The sentence model: a logistic regression that tells what kind of thing a clause says.

training/fit_claims.py fits weights.json.
"""

from functools import cache
from math import exp, sqrt
from pathlib import Path
from typing import Literal, get_args

from msgspec import Struct

from touchjudge.detectors.claims.reading.features import features
from touchjudge.files import read_json, validate

Success = Literal["passed", "fix", "works", "measured", "action"]
Label = Literal[Success, "behavior", "done", "changed", "hedged", "unchecked", "failure", "none"]
SUCCESSES: tuple[Label, ...] = get_args(Success)
UNIT = 10
"""Weights are whole numbers of this many to one, so that their sum is the same in any order."""


class Weights(Struct, frozen=True, forbid_unknown_fields=True):
    labels: tuple[Label, ...]
    bias: tuple[float, ...]
    features: dict[str, tuple[int, ...]]
    account: dict[str, float]
    """For account.py."""


def predict(words: list[str]) -> dict[Label, float]:
    model, seen = weights(), features(words)
    sums = map(sum, zip(*filter(None, map(model.features.get, seen)), strict=True))
    scale = UNIT * sqrt(len(seen))
    odds = [exp(bias + total / scale) for bias, total in zip(model.bias, sums, strict=True)]
    whole = sum(odds)
    return {label: each / whole for label, each in zip(model.labels, odds, strict=True)}


def success(odds: dict[Label, float]) -> float:
    return sum(map(odds.__getitem__, SUCCESSES))


@cache
def weights() -> Weights:
    path = Path(__file__).with_name("weights.json")
    return validate(read_json(path), Weights, path)
