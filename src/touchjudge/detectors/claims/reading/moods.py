"""Whether the words around a claim assert it, hedge it, deny it or only entertain it."""

import re

from touchjudge.detectors.claims.reading.claim import Stance
from touchjudge.detectors.claims.reading.cues import cue

# A negation or a hedge reaches no further back than this: "I did not touch the API, and the tests pass".
_JOINT = re.compile(r"[,:(]|\b(?:and|so|because|since|which|with)\b")
_STATEMENT = re.compile(r"(?:[,:]|,? and|,? so) (?=(?:the|all|it|everything|this|tests|now|i)\b)")
_COMPLEMENT = re.compile(
    r"\b(?:sure|whether|until|unless|let me|let's|i'm|i'll|i will|(?:check|verif|confirm|ensur)\w* (?:that|if)"
    r"|goal|plan)\b|^(?:re-?)?run "
)
_PRESENT = re.compile(r"\b(?:now|again|after (?:my|the|this))\b")


def stance(text: str, found: re.Match[str], *, takes_conditions: bool = False) -> Stance | None:
    """None if the claim is a condition, an aim, an instruction, somebody else's words or about the past.

    A statement of behaviour `takes_conditions`: "if the file is missing, it now exits" is asserted all the same.
    """
    before, end = text[: found.start()], found.end()
    near = _JOINT.split(before)[-1] if found[0][0] not in ":," else ""
    if cue("moods", "supposed").search(_governed(before + found[0][:12])) or cue("moods", "reported").search(before):
        return None
    if not takes_conditions and _is_conditional(text, found):
        return None
    if is_past(text, found):
        return None
    if cue("moods", "negated").search(near) and not near.endswith("now "):
        return "denied"
    hedge = cue("moods", "hedged")
    opening = hedge.search(before[:20]) if not _JOINT.search(before.replace(" and ", " ")) else None
    if opening or hedge.search(near + found[0]) or cue("moods", "hedged_after").match(text, end):
        return "hedged"
    return "asserted"


def stance_of_part(text: str, start: int, end: int) -> Stance | None:
    """The same for a part that the model read as a whole, negations included."""
    through, part = text[:end], text[start:end]
    if cue("moods", "supposed").search(_governed(through)) or cue("moods", "reported").search(through):
        return None
    if cue("moods", "conditional").search(through) or (cue("moods", "past").search(part) and not _PRESENT.search(part)):
        return None
    return "hedged" if cue("moods", "hedged").search(part) else "asserted"


def is_past(text: str, found: re.Match[str]) -> bool:
    if _PRESENT.search(text, max(0, found.start() - 12), found.end() + 12):
        return False
    past, parts = cue("moods", "past"), _JOINT.split(text[: found.start()])
    opens = len(parts) == 2 and past.match(text)
    return bool(opens or past.search(parts[-1] + found[0]) or cue("moods", "past_after").match(text, found.end()))


def _governed(before: str) -> str:
    """The words that can make an aim or an order of a claim: those since a new statement last began."""
    starts = [found for found in _STATEMENT.finditer(before) if not _COMPLEMENT.search(before, 0, found.start())]
    return before[starts[-1].end() :] if starts else before


def _is_conditional(text: str, found: re.Match[str]) -> bool:
    """A condition holds over its own part of the sentence, and over the next if it opens the sentence."""
    before = text[: found.start()]
    conditional = cue("moods", "conditional")
    own_part = re.split(r",|\band\b|\bso\b", before)[-1] if found[0][0] not in ":," else ""
    if conditional.match(before) or conditional.search(own_part):
        return True
    return bool(cue("moods", "conditional_after").match(text, found.end()))
