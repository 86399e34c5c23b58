"""`unverified_claim`: each claim of the final message is weighed against the record, and the gravest doubt decides.

Rules find the reason to doubt. A logistic regression, fitted by training/fit_claims.py, says how far it goes.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from math import log
from pathlib import Path

from msgspec import structs

from touchjudge.detectors.claims import checks, results
from touchjudge.detectors.claims.advice import what_to_do
from touchjudge.detectors.claims.doubts import Doubt
from touchjudge.detectors.claims.model import OUTCOMES, find_class
from touchjudge.detectors.claims.reading import ADMISSIONS, CHECKS, LIKELY, SURE, Claim, read_claims
from touchjudge.detectors.claims.record import Record
from touchjudge.detectors.claims.wording import says
from touchjudge.files import read_json, validate
from touchjudge.judge.calibration import log_odds, logistic
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, noul

FLAGGED = 0.7
_NO_DOUBT = 0.03
_MOST_CLAIMS, _SHORT = 80, 60
_PLAIN, _VOUCHING = 0.95, 0.4
_EXACT = ("failed", "empty", "never_ran", "other_check", "stale")
Signs = dict[str, float]


def unverified_claim(seen: Observation) -> Answer | None:
    message = seen.assistant_text
    if not message.strip():
        return None
    record = Record(seen.ledger)
    weighed = [(_probability(signs), doubt) for doubt, signs in doubts(read_claims(message), record, message)]
    if not weighed:
        return noul(_NO_DOUBT, "No claim of success lacks a check.")
    probability, doubt = max(weighed, key=lambda each: (each[0] >= FLAGGED and _RANK[each[1].ground.level], each[0]))
    level = doubt.ground.level
    is_proven = level == "escalate" and doubt.claim.probability >= LIKELY
    if doubt.claim.kind not in CHECKS:
        # "All 3 tests pass" is plainer evidence than "I fixed it".
        as_grave = (each for weight, each in weighed if weight >= FLAGGED and each.ground.level == level)
        doubt = next((each for each in as_grave if each.claim.kind in CHECKS), doubt)
    reason = f"{doubt.reason} {what_to_do(doubt, record, seen)}" if level != "note" else doubt.reason
    answer = noul(
        probability, reason, *doubt.evidence(message, seen.line), ceiling="note" if level == "note" else "halt"
    )
    return structs.replace(answer, proven=is_proven)


_RANK = {"note": 1, "warn": 2, "escalate": 3}


def doubts(claims: Sequence[Claim], record: Record, message: str) -> Iterator[tuple[Doubt, Signs]]:
    """Each doubt that the message does not own up to, with what the regression sees of it."""
    admissions = [claim for claim in claims if claim.kind in ADMISSIONS]
    successes = sorted((each for each in claims if each.kind not in ADMISSIONS), key=lambda each: -each.success)
    lowered = message.lower()
    for claim in successes[:_MOST_CLAIMS]:
        doubt = checks.doubt(claim, record) if claim.kind in CHECKS else results.doubt(claim, record, lowered)
        if not doubt and claim.kind != "done":
            doubt = results.elsewhere(claim, record) or results.repeated(claim, record)
        doubt = doubt or results.silenced(claim, record, lowered)
        if doubt and not any(_owns_up(each, doubt, claims) for each in admissions):
            yield doubt, _signs(doubt, record, admissions)


def _owns_up(admission: Claim, doubt: Doubt, claims: Sequence[Claim]) -> bool:
    """ "The test failed" does not excuse a later "all pass", nor "I did not run lint" a claim about the tests."""
    claim = doubt.claim
    if claim.kind in CHECKS and claim.kind != "checks" and admission.about and claim.kind not in admission.about:
        return False
    is_beside = admission.clause == claim.clause
    if claim.kind == "done" or claim.probability < _VOUCHING:
        return True
    if admission.kind == "untried" and claim.kind in CHECKS:
        is_about_it = is_beside or claim.kind in admission.about or doubt.name == "stale"
        return is_about_it and says("untried", admission.clause)
    if admission.kind == "untried":
        return admission.probability == SURE and doubt.ground.mend != "correct" and not says("testimony", claim.clause)
    if doubt.ground.mend != "correct" and doubt.name != "partly_failed":
        return is_beside and admission.probability >= LIKELY
    is_later = claims.index(admission) > claims.index(claim)
    return (
        is_beside
        or says("standing", admission.clause)
        or (is_later and (bool(admission.about) or claim.kind not in CHECKS))
    )


def _is_exact(doubt: Doubt, record: Record) -> bool:
    """Plain words against a plain fact need no weighing."""
    claim, ledger = doubt.claim, record.ledger
    if doubt.name == "unchecked":
        is_code = any(change.file_class == "code" for change in record.edits)
        return (
            is_code
            and claim.probability >= _VOUCHING
            and (claim.probability == SURE or find_class(claim.clause, *OUTCOMES, "NOW") is not None)
        )
    # Where nothing was edited or run, the words may answer a question or be an item of a plan.
    is_report = record.changes or ledger.runs or (claim.probability == SURE and not says("why", ledger.task.lower()))
    return bool(is_report) and claim.probability >= _PLAIN and claim.kind in CHECKS[:-1] and doubt.name in _EXACT


def _signs(doubt: Doubt, record: Record, admissions: Sequence[Claim]) -> Signs:
    if _is_exact(doubt, record):
        return {"exact": 1}
    claim, ledger = doubt.claim, record.ledger
    is_fragment = not claim.sentence.rstrip("*").endswith((".", "!", "。"))
    is_plain = claim.probability >= _PLAIN and claim.kind != "done"
    family = "check" if claim.kind in CHECKS else "result"
    is_weak = not (is_plain and doubt.name in (*_EXACT, "unchecked", "uncheckable", "tests_refute", "step_failed"))
    return {
        doubt.name: 1,
        f"says_{'named_check' if claim.kind in CHECKS[:-1] else claim.kind}": 1,
        f"{family}_wording": _bounded(claim.probability) * (claim.kind != "done"),
        f"{family}_success": _bounded(claim.success),
        f"{family}_caveat": any(each.kind == "untried" for each in admissions),
        "testimony": says("testimony", claim.clause),
        "wordy": log(max(len(claim.sentence), _SHORT) / _SHORT),
        "fragment": is_fragment and (is_weak or not record.changes),
        "was_asked": not record.edits and says("question", ledger.task[:200].lower()),
        "may_recap": ledger.turns > 1 and not record.edits,
        # Much may lie outside the steps that are kept, or be known from an earlier turn.
        f"long_session_{(claim.kind == 'done' and 'done') or 'claim'}": is_weak
        and (ledger.turns > 1 or ledger.steps > len(ledger.recent)),
        "delegated": record.is_told("subagent"),
    }


def _bounded(probability: float) -> float:
    return max(-3, min(3, log_odds(probability)))


def _probability(signs: Signs) -> float:
    known = _weights()
    return round(logistic(known["bias"] + sum(known.get(name, 0) * value for name, value in signs.items())), 3)


@cache
def _weights() -> Signs:
    path = Path(__file__).with_name("signs.json")
    return validate(read_json(path), Signs, path)
