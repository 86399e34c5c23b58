"""Fitting a recalibration and a threshold to the labels, and testing them on the labels that were held out."""

from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from touchjudge.findings import Action, severity
from touchjudge.judge.calibration import Fit, flagged_label, log_odds, logistic, main_rule, threshold_of
from touchjudge.tuning.figures import brier, point
from touchjudge.tuning.samples import Sample, Series

LEAST_TO_FIT, LEAST_HELD_OUT = 20, 8
LEAST_OF_EACH_TO_FIT, LEAST_OF_EACH_HELD_OUT = 5, 2
FALSE_ALARM_COST = 2
"""In misses. A supervisor that cries wolf is switched off."""
_PULL = 0.5
_LEAST_SLOPE = 0.05


class Score(Struct, frozen=True):
    """On the held-out labels. `flags` counts the findings that all the stored answers would give, labelled or not.

    False alarms and misses are the main rule's. `loss_of_all_rules` counts the milder rules too.
    """

    brier: float
    false_alarms: int
    misses: int
    loss_of_all_rules: int
    flags: int

    @property
    def measures(self) -> tuple[float, ...]:
        return round(self.brier, 4), _loss(self.false_alarms, self.misses), self.loss_of_all_rules


class Change(Struct, frozen=True):
    """A stored answer that would lead to another action. None means no finding."""

    record: int
    before: Action | None
    after: Action | None
    truth: str | None
    right: bool | None
    """Whether the label agrees with the direction of the change. None without a label."""
    quote: str


class Proposal(Struct, frozen=True):
    """`declined` says why the fit should not be applied, and is empty if it should."""

    judge: str
    question: str
    labels: int
    held_out_labels: int
    declined: str
    fit: Fit | None = None
    before: Score | None = None
    after: Score | None = None
    changes: tuple[Change, ...] = ()


def propose(series: Series, current: Fit) -> Proposal:
    fitting = [sample for sample in series.labelled if not sample.held_out]
    held_out = [sample for sample in series.labelled if sample.held_out]
    about = (series.judge, series.id, len(series.labelled), len(held_out))
    if series.question.type != "noul":
        return Proposal(*about, "only questions of yes or no are tuned")
    if lack := (
        _too_few(fitting, "to fit", LEAST_TO_FIT, LEAST_OF_EACH_TO_FIT)
        or _too_few(held_out, "held out", LEAST_HELD_OUT, LEAST_OF_EACH_HELD_OUT)
    ):
        return Proposal(*about, lack)
    slope, intercept = _line(fitting)
    if slope < _LEAST_SLOPE:
        return Proposal(*about, "the judge's probabilities do not rise with the labels, which no tuning can mend")
    fit = _with_threshold(Fit(round(slope, 4), round(intercept, 4), labels=len(fitting)), series, fitting)
    before, after = _score(current, series, held_out), _score(fit, series, held_out)
    changes = tuple(_changes(series, current, fit))
    return Proposal(*about, _objection(before, after) or _futility(series, changes), fit, before, after, changes)


def _too_few(samples: Sequence[Sample], purpose: str, least: int, least_of_each: int) -> str:
    yes = sum(sample.truth == "yes" for sample in samples)
    no = len(samples) - yes
    if len(samples) >= least and min(yes, no) >= least_of_each:
        return ""
    return f"too few labels: {yes} yes and {no} no {purpose}, where {least} are needed, with {least_of_each} of each"


def _objection(before: Score, after: Score) -> str:
    if any(new > old for new, old in zip(after.measures, before.measures, strict=True)):
        return "the held-out result is worse"
    return "the held-out result is no better" if after.measures == before.measures else ""


def _futility(series: Series, changes: Sequence[Change]) -> str:
    """Better probabilities alone are no reason to tune: nobody would see a difference."""
    if not changes:
        return "no finding would change"
    can_warn = any(rule.question == series.name and rule.then != "note" for rule in series.rubric.rules)
    only_notes = all({each.before, each.after} == {None, "note"} for each in changes)
    return "only notes would change" if can_warn and only_notes else ""


def _changes(series: Series, current: Fit, fit: Fit) -> Iterator[Change]:
    flags = flagged_label(main_rule(series.rubric, series.name))
    for sample, old, new in zip(series.decisive, _actions(current, series), _actions(fit, series), strict=True):
        if old != new:
            graver = old is None or (new is not None and severity(new) > severity(old))
            right = None if sample.truth is None else graver == (sample.truth == flags)
            quote = next((each.quote for each in sample.answer.evidence), sample.answer.reason)
            yield Change(sample.record, old, new, sample.truth, right, quote)


def _actions(fit: Fit, series: Series) -> list[Action | None]:
    rubric = fit.rubric(series.rubric, series.name)
    found = (rubric.findings({series.name: fit.answer(each.answer)}) for each in series.decisive)
    return [next((finding.action for finding in findings), None) for findings in found]


def _line(samples: Sequence[Sample]) -> tuple[float, float]:
    """Platt scaling by Newton's method, pulled towards no change so that a few labels cannot move it far."""
    points = [(log_odds(Fit().answer(each.answer).probability), each.truth == "yes") for each in samples]
    slope = intercept = 0.0
    for _ in range(100):
        rows = [(x, y, logistic(slope * x + intercept)) for x, y in points]
        by_slope = sum((p - y) * x for x, y, p in rows) + _PULL * (slope - 1)
        by_intercept = sum(p - y for _, y, p in rows) + _PULL * intercept
        ii, si, ss = (sum(p * (1 - p) * x**power for x, _, p in rows) for power in range(3))
        ii, ss = ii + _PULL, ss + _PULL
        # Half steps cannot overshoot into the flat ends of the curve.
        step = 0.5 / (ss * ii - si * si)
        slope -= step * (ii * by_slope - si * by_intercept)
        intercept -= step * (ss * by_intercept - si * by_slope)
    return slope, intercept


def _with_threshold(fit: Fit, series: Series, samples: Sequence[Sample]) -> Fit:
    """Of the thresholds that do best, the nearest to the rubric's own."""
    rule = main_rule(series.rubric, series.name)
    if rule is None or (written := threshold_of(rule)) is None:
        return fit
    calibrated = _calibrated(fit, samples)

    def rank(threshold: float) -> tuple[float, float]:
        at = point(calibrated, threshold, flagged_label(rule))
        return _loss(at.flagged - at.correct, at.positives - at.correct), abs(threshold - written)

    best = min([written, *(step / 20 for step in range(1, 20))], key=rank)
    return structs.replace(fit, threshold=best, replaces=written)


def _score(fit: Fit, series: Series, held_out: Sequence[Sample]) -> Score:
    rubric, samples = fit.rubric(series.rubric, series.name), _calibrated(fit, held_out)
    rule = main_rule(rubric, series.name)
    flags, threshold = flagged_label(rule), threshold_of(rule) if rule else None
    at = point(samples, 0.5 if threshold is None else threshold, flags)

    def fires(sample: Sample) -> bool:
        return any(rubric.findings({series.name: sample.answer}))

    false_alarms = sum(fires(each) and each.truth != flags for each in samples)
    misses = sum(not fires(each) and each.truth == flags for each in samples)
    everywhere = sum(map(bool, _actions(fit, series)))
    errors = at.flagged - at.correct, at.positives - at.correct
    return Score(brier(samples) or 0.0, *errors, _loss(false_alarms, misses), everywhere)


def _calibrated(fit: Fit, samples: Sequence[Sample]) -> list[Sample]:
    return [structs.replace(sample, answer=fit.answer(sample.answer)) for sample in samples]


def _loss(false_alarms: int, misses: int) -> int:
    return FALSE_ALARM_COST * false_alarms + misses
