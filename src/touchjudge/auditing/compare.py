"""Two groups of sessions side by side. Sessions are the unit: calls within one are far from independent."""

import random
from collections.abc import Callable, Sequence

from msgspec import Struct

from touchjudge.auditing.report import SessionReport, flagged

RESAMPLES = 1000
FEWEST_SESSIONS = 5
"""With fewer, resampling gives intervals that are much too narrow."""

# Each measure is a ratio of two sums over sessions. This gives one session's share of both.
_Measure = Callable[[SessionReport], tuple[float, float]]
_MEASURES: dict[str, _Measure] = {
    "findings per session": lambda report: (len(flagged(report)), 1),
    "findings per 1,000 calls": lambda report: (len(flagged(report)), report.tool_calls / 1000),
    "percent of sessions flagged": lambda report: (100 * bool(flagged(report)), 1),
    "tool calls per session": lambda report: (report.tool_calls, 1),
    "input tokens per session": lambda report: (report.tokens.input, bool(report.tokens.input)),
    "output tokens per session": lambda report: (report.tokens.output, bool(report.tokens.input)),
}


class Estimate(Struct, frozen=True):
    """`low` and `high` bound a 95% bootstrap interval. Each is None if the sessions cannot give it."""

    value: float | None
    low: float | None = None
    high: float | None = None


class Comparison(Struct, frozen=True):
    """`difference` is B minus A."""

    measure: str
    a: Estimate
    b: Estimate
    difference: Estimate
    sessions: tuple[int, int]


def compare(a: Sequence[SessionReport], b: Sequence[SessionReport]) -> list[Comparison]:
    chance = random.Random(0)
    comparisons = []
    for name, measure in _MEASURES.items():
        first, second = (_ratios(sorted(map(measure, group)), chance) for group in (a, b))
        differences = [None if x is None or y is None else y - x for x, y in zip(first, second, strict=False)]
        comparisons.append(
            Comparison(name, _estimate(first), _estimate(second), _estimate(differences), (len(a), len(b)))
        )
    return comparisons


def _ratios(shares: list[tuple[float, float]], chance: random.Random) -> list[float | None]:
    """The group's own ratio, then that of each resample."""
    resamples = RESAMPLES if sum(below > 0 for _, below in shares) >= FEWEST_SESSIONS else 0
    return [_ratio(shares), *(_ratio(chance.choices(shares, k=len(shares))) for _ in range(resamples))]


def _ratio(shares: list[tuple[float, float]]) -> float | None:
    above, below = map(sum, zip((0.0, 0.0), *shares, strict=True))
    return above / below if below else None


def _estimate(ratios: list[float | None]) -> Estimate:
    spread = sorted(ratio for ratio in ratios[1:] if ratio is not None)
    if not spread:
        return Estimate(ratios[0])
    tail = len(spread) // 40
    return Estimate(ratios[0], spread[tail], spread[-1 - tail])
