"""Whether the figures in a claim could have come from what the calls printed."""

import re
from itertools import permutations

from touchjudge.detectors.claims.backing.work import Work
from touchjudge.detectors.claims.reading.claim import Claim

_NUMBER = re.compile(r"(?<![\d.])(?<!\bp)\d{1,12}(?:\.\d+)?")
_BEFORE = re.compile(r"\b(?:from|was|instead of) (?:about |~)?[\d.,]+")  # The user may have known the old figure.
_TWOFOLD = re.compile(r"\b(?:twice|doubled?|half|halved)\b")
_REPEATS = re.compile(r"\b(\d{1,6}) (?:times\b(?! faster| quicker| as)|(?:consecutive |straight )?runs\b)")
_UNITS = (1, 60, 1 / 60, 100, 1e3, 1e-3, 1e6, 1e-6)
_TOLERANCE = 0.1
_MOST_SEEN = 24


def was_measured(claim: Claim, work: Work) -> bool:
    """Each figure was printed, perhaps in another unit, or is a ratio or a change between two that were."""
    said = _numbers(_BEFORE.sub("", claim.clause)) or ([2.0] if _TWOFOLD.search(claim.clause) else [])
    if not work.probe:
        printed = {each for step in work.later_steps if step.kind != "edit" for each in _numbers(step.output)}
        return bool(said) and any(abs(said[-1] - each) < 1 for each in printed)
    outputs = [step.output for step in work.ledger.recent if step.kind not in ("edit", "search")]
    seen = list(dict.fromkeys(_numbers(" ".join([work.ledger.task, *outputs]))))
    if not work.is_terse or len(seen) > _MOST_SEEN or not _numbers(work.probe.output):
        return bool(_numbers(work.probe.output))
    ratios = [one / other for one, other in permutations(seen, 2) if other]
    known = [each * unit for each in seen for unit in _UNITS]
    known += [*ratios, *(abs(1 - ratio) * 100 for ratio in ratios)]
    return all(any(abs(figure - each) <= figure * _TOLERANCE for each in known) for figure in said)


def overstates_repeats(claim: Claim, work: Work) -> bool:
    """It says "50 times in a row", and there was neither a loop nor that many runs."""
    found = _REPEATS.search(claim.clause)
    if not found or int(found[1]) <= len(work.fresh) or not work.sees_all_since_edit:
        return False
    shown = " ".join(f"{step.command} {step.output}" for step in work.later_steps if step.kind != "edit")
    return not re.search(rf"(?<![\d.]){found[1]}(?![\d.])|\b(?:for|while|until) .*\bdo\b|count|repeat", shown)


def _numbers(text: str) -> list[float]:
    return [float(each) for each in _NUMBER.findall(text.replace(",", ""))]
