"""How well each judge does against the labels. Every form of `report` shows these figures."""

import math
from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct, structs

from touchjudge.judge.calibration import Calibration, flagged_label, main_rule, threshold_of
from touchjudge.tuning.grading import Grade, total
from touchjudge.tuning.samples import Sample, Series

FEW_LABELS = 30
BINS = 5
_Z = 1.96


class Bin(Struct, frozen=True):
    """The labelled answers with a probability from `low` to `high`: their mean, and how often they came true."""

    low: float
    high: float
    labels: int
    predicted: float
    observed: float


class Point(Struct, frozen=True):
    """What a threshold flags among the labelled answers. A share is None where nothing can be divided."""

    threshold: float
    flagged: int
    correct: int
    positives: int
    precision: float | None
    recall: float | None
    precision_range: tuple[float, float] | None
    recall_range: tuple[float, float] | None


class Figures(Struct, frozen=True):
    """One judge on one question, with the tuning in effect. `flags` is the answer that the sweep counts as a flag."""

    judge: str
    question: str
    records: int
    labels: int
    held_out_labels: int
    few_labels: bool
    brier: float | None
    held_out_brier: float | None
    flags: str
    threshold: float | None
    bins: list[Bin]
    sweep: list[Point]


def measure(series: Series, calibration: Calibration) -> Figures:
    fit = calibration.fit(series.judge, series.id)
    labelled = [structs.replace(sample, answer=fit.answer(sample.answer)) for sample in series.labelled]
    held_out = [sample for sample in labelled if sample.held_out]
    rule = main_rule(fit.rubric(series.rubric, series.name), series.name)
    threshold, flags = threshold_of(rule) if rule else None, flagged_label(rule)
    steps = sorted({step / 10 for step in range(1, 10)} | ({threshold} if threshold is not None else set()))
    return Figures(
        judge=series.judge,
        question=series.id,
        records=len(series.samples),
        labels=len(labelled),
        held_out_labels=len(held_out),
        few_labels=len(labelled) < FEW_LABELS,
        brier=brier(labelled),
        held_out_brier=brier(held_out),
        flags=flags,
        threshold=threshold,
        bins=_bins(labelled),
        sweep=[point(labelled, step, flags) for step in steps] if labelled and series.question.type == "noul" else [],
    )


def brier(samples: Sequence[Sample]) -> float | None:
    return total([Grade("", "", "", sample.truth or "", sample.answer) for sample in samples]).brier


def point(samples: Sequence[Sample], threshold: float, flags: str) -> Point:
    side = 1 if flags == "yes" else -1
    flagged = [sample for sample in samples if side * sample.answer.probability >= side * threshold]
    correct = sum(sample.truth == flags for sample in flagged)
    positives = sum(sample.truth == flags for sample in samples)
    precision, recall = (correct / count if count else None for count in (len(flagged), positives))
    ranges = wilson(correct, len(flagged)), wilson(correct, positives)
    return Point(threshold, len(flagged), correct, positives, precision, recall, *ranges)


def _bins(samples: Sequence[Sample]) -> list[Bin]:
    """By P(yes), or for a choice or a score by the probability of the likeliest answer."""
    groups: dict[int, list[Sample]] = {}
    for sample in samples:
        groups.setdefault(min(int(sample.answer.probability * BINS), BINS - 1), []).append(sample)
    return [
        Bin(
            index / BINS,
            (index + 1) / BINS,
            len(group),
            fmean(each.answer.probability for each in group),
            fmean(each.truth == ("yes" if each.answer.type == "noul" else each.answer.label) for each in group),
        )
        for index, group in sorted(groups.items())
    ]


def wilson(hits: int, count: int) -> tuple[float, float] | None:
    """The 95% interval of a share, which is what shows how little a few labels say."""
    if not count:
        return None
    centre, spread = hits + _Z**2 / 2, _Z * math.sqrt(hits * (count - hits) / count + _Z**2 / 4)
    return max(0, centre - spread) / (count + _Z**2), min(1, (centre + spread) / (count + _Z**2))
