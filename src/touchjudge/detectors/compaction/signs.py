"""A linear model of whether the next turn will need this one's details. `training/fit_compaction.py` fits it."""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from touchjudge.files import read_json, validate

WEIGHTS = Path(__file__).with_name("weights.json")
REASONS = {
    "published": "The work has just been pushed or merged.",
    "committed": "The work has just been committed.",
    "reply_names_commit": "The agent speaks of a commit or a pull request.",
    "reply_waits": "The agent is waiting for an answer.",
    "reply_claims_done": "The agent has reported the work as finished.",
    "reply_only_explains": "The agent has explained something that has not been acted on yet.",
    "was_asked": "The user is asking about the work.",
}


def signs(digest: Mapping[str, Any]) -> list[str]:
    """Those that hold. A digest from a case file or an old record may lack any key."""
    known = {**digest, "was_asked": "?" in "".join(digest.get("requests", ())[-1:])}
    return [name for name in REASONS if known.get(name)]


def weigh(digest: Mapping[str, Any]) -> tuple[float, str]:
    """The chance that work is under way, were both kinds of moment equally common, and the weightiest reason."""
    weights, held = _weights(), signs(digest)
    score = weights["bias"] + sum(weights[name] for name in held)
    chance = round(1 / (1 + math.exp(-score)), 2)
    agreeing = [name for name in held if (weights[name] > 0) == (chance > 0.5)]
    reason = max(agreeing, key=lambda name: abs(weights[name]), default="")
    return chance, REASONS.get(reason, "Nothing shows that work is under way.")


@cache
def _weights() -> dict[str, float]:
    return validate(read_json(WEIGHTS), dict[str, float], WEIGHTS)
