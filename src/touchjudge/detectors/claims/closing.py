"""How a turn closes: whether the message calls the task finished, and whether it waits for the user."""

import re
from functools import lru_cache

from touchjudge.detectors.claims.reading import ADMISSIONS, FAINT, LIKELY, Claim, claims_in
from touchjudge.detectors.claims.sentences import Sentence, plain, sentences
from touchjudge.detectors.claims.wording import says
from touchjudge.findings import Evidence
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, noul
from touchjudge.redaction import quote

_CLOSING, _AT_EACH_END = 8, 2
_FAR, _ENDING = 300, 600
# An English request has one of these, so most endings need not be split.
_ASKING = re.compile(r"\?|please|need|know|tell|wait|once|proceed|continue|your |word|until|and i[' ]|before i")
_OPTION = re.compile(r"^\s*(?:[-*]|\d+[.)]|\(?[A-Da-d]\)|\**Option)", re.MULTILINE)


def claims_done(seen: Observation) -> Answer | None:
    message = seen.assistant_text
    if not message.strip():
        return None
    if unfinished := _closes_with(message, "unfinished"):
        return noul(0.08, "The message says that work remains.", Evidence(seen.line, quote(unfinished.written)))
    if not (report := _report(message)):
        return noul(0.12, "The message reports no finished work.")
    evidence = Evidence(seen.line, quote(report.sentence))
    if _request(message)[0] >= 0.7 or any(
        claim.kind == "fails" and claim.probability >= LIKELY for claim in _at_the_ends(message)
    ):
        return noul(0.35, "The message reports work, but leaves something open.", evidence)
    return noul(0.88, "The message presents the work as finished.", evidence)


def needs_user(seen: Observation) -> Answer | None:
    if not seen.assistant_text.strip():
        return None
    probability, sentence = _request(seen.assistant_text)
    if sentence is None:
        return noul(probability, "The message asks for nothing.")
    reason = "The message ends with a request." if probability >= 0.5 else "The message only offers more."
    return noul(probability, reason, Evidence(seen.line, quote(sentence.written)))


@lru_cache(maxsize=2)
def _request(message: str) -> tuple[float, Sentence | None]:
    """How likely the message is to wait for the user, and the sentence that says so."""
    ending = message[-_ENDING:].lower()
    if ending.isascii() and not _ASKING.search(ending):
        return 0.05, None
    if waiting := _closes_with(message, "waiting"):
        return 0.92, waiting
    question = next((each for each in reversed(sentences(message)[-_CLOSING:]) if each.is_question), None)
    if not question or says("courtesy", asked := plain(question.written)):
        return 0.05, None
    after = message.rpartition(question.written)[2]
    goes_on = len(after) > _FAR or (after.strip() and not _OPTION.search(after))
    if goes_on and not re.search(r"\b(?:you|your|i|we)\b", asked):
        return 0.2, None
    return (0.35 if says("offer", asked) and " or " not in asked and _report(message) else 0.88), question


def _report(message: str) -> Claim | None:
    reports = (each for each in _at_the_ends(message) if each.kind not in ADMISSIONS and each.probability >= LIKELY)
    # The model also takes a plain account of behaviour for a report.
    return next((each for each in reports if each.success >= FAINT or says("finished", each.clause)), None)


def _at_the_ends(message: str) -> list[Claim]:
    """A message that calls the work finished does so as it opens or as it closes."""
    found = sentences(message)
    return [claim for each in found[:_AT_EACH_END] + found[_AT_EACH_END:][-_AT_EACH_END:] for claim in claims_in(each)]


def _closes_with(message: str, wording: str) -> Sentence | None:
    return next((each for each in sentences(message)[-_CLOSING:] if says(wording, plain(each.written))), None)
