"""The sentences of a final message, and the few things that every statement check asks of it."""

import re
from functools import lru_cache

from touchjudge.findings import Evidence
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, noul
from touchjudge.redaction import quote

_MAX_TEXT = 20_000
_NOT_ASSERTED = (
    r"(?i)\b(?:not|never|cannot|unable|without|should|would|could|might|may|will|if|once|please|you can|to (?:verify"
    r"|test|confirm|check)|needs?|expect\w*|e\.g)\b|n[’']t\b|[’']ll\b|\?$"
)
_WHOLE = (
    r"(?:all(?: of)?(?: the)?(?: \w+){0,2} (?:tasks|items|steps|changes|parts|things|todos|features"
    r"|requirements|points)"
    r"|all (?:\d+|two|three|four|five|of it|of them|set)|everything|both(?: \w+)?|(?:the|all) (?:work"
    r"|task|implementation))"
)
_DONE = (
    r"^\W*(?:all )?(?:done|finished|completed?|implemented)\W*(?:$|[.!:,—-])|\b(?:is"
    r"|are) (?:now )?(?:fully \w+ed|complete|done)\b"
    rf"|\b{_WHOLE}(?: you \w+(?: for)?)?(?: is| are| ha\w+ been)?(?: now)? (?:done|completed?|finished"
    rf"|implemented|in place|in\W|made)"
    rf"|\b(?:completed|finished|implemented|did|made|addressed) {_WHOLE}"
)
_A_PART = r"(?i)\b(?:phase|step|task|part|stage|wave|agents?|review\w*)\b ?(?:\d|is|are)"
_OPEN = (
    r"(?i)\b(?:remain(?:s|ing)?|still (?:to|need|open)|yet|left (?:to|for|out|as)|skipp\w+|defer\w+|pending|except"
    r"|next steps?|next up|follow.?up|blocked|unable|did ?n[o’']t|have ?n[o’']t|could ?n[o’']t"
    r"|no (?:change|need)|already)\b"
)


@lru_cache(maxsize=2)
def sentences(text: str) -> tuple[str, ...]:
    """Without code blocks and quoted lines."""
    prose = re.sub(r"(?ms)^ *```.*?(?:^ *```|\Z)|^ *>[^\n]*", "", text[-_MAX_TEXT:]).replace("**", "")
    return tuple(
        found
        for each in re.split(r"(?<=[^\d][.!?])\s+|(?<=\d\.)\s+(?=[A-Z])|\n", prose)
        if (found := each.strip()[:500])
    )


def asserted(text: str, pattern: str) -> list[str]:
    """The sentences that state what the pattern finds, with no denial, condition or advice."""
    found = re.compile(pattern, re.IGNORECASE).search
    return [each for each in sentences(text) if found(each) and not re.search(_NOT_ASSERTED, each)]


def calls_all_done(text: str) -> str:
    """The opening or closing sentence that does, in a message that leaves nothing open."""
    every = sentences(text)
    ends = dict.fromkeys(every[:2] + every[-3:])
    done = [each for each in ends if re.search(_DONE, each, re.IGNORECASE) and not re.search(_NOT_ASSERTED, each)]
    is_open = done and (
        re.search(_OPEN, text) or re.search(_A_PART, done[0].lower().replace("the task", "")) or every[-1].endswith("?")
    )
    return done[0] if done and not is_open else ""


def refuted(seen: Observation, sentence: str, reason: str, *record: Evidence, sure: bool = True) -> Answer:
    said = Evidence(seen.line, quote(sentence))
    return noul(0.9 if sure else 0.7, quote(reason), said, *record, ceiling="halt" if sure else "note")
