"""When the user says that the last fix did not work, the agent is told to reproduce the failure first."""

import re
from collections.abc import Iterator
from functools import cache

from touchjudge.checks.protocol import Context
from touchjudge.effects import AddContext
from touchjudge.events import MARK, Prompt

ADVICE = (
    f"{MARK} This message seems to say that the last change did not work. If so, reproduce the failure first, "
    "with a command or a test that shows it. Then find the cause, change the code, and run the same thing again."
)
# A complaint comes at the start of a message. What follows a pasted log or a long brief is another matter.
_OPENING = 300
_SHORT = 1500
_NOT = r"(?:\bnot|n'?t|\bno longer)"
_FAULT = (
    r"(?:fail(?:s|ed|ing|ures?)?|broken?|breaks|crash(?:es|ed|ing)?|hang(?:s|ing)|freezes|errors?|erroring|throws"
    r"|wrong|stuck|blank|red)"
)
_CHECK = r"(?:tests?|lint\w*|ci|builds?|checks?|pipeline|type ?check\w*|compil\w+|deploy\w*|gate)"
_FILLER = r"(?:(?:\w+ly|even|still|quite|just|seems? to|be|is|are|goes|gets?|keeps?) ){0,2}"
_SAYS_SO = (
    rf"{_NOT} {_FILLER}(?:work(?:s|ing)?(?! (?:on|since|because|for me to)\b)|fixed)\b",
    r"\b(?:did|does) ?n[o']?t (?:\w+ly )?(?:fix|solve|help)\b",
    r"(?:\bis not|\bare not|'s not|\bisn'?t|\baren'?t|\bdoes ?n[o']?t|\bwon'?t|\bnow not) (?:\w+ly |even )?"
    r"(?:show|load|render|appear|start|compil|build(?!ing \w)|pass(?!\w* (?:the|an?|it)\b)|open|display|respond|click)",
    rf"\bstill {_FILLER}(?:{_FAULT}|(?:see|get|happen|show|occur)(?:s|t?ing)?|the same)\b",
    r"\bstill (?:not|does ?n[o']?t|is ?n'?t|can'?t|cannot|won'?t)\b(?! (?:sure|clear|understand|convinced|like))",
    r"\b(?:same|another|new) (?:error|failure|crash|exception)\b(?! (?:type|handl|messag|class|code))"
    r"|\bsame (?:problem|issue|bug|result)\W*$|\b(?:problem|issue|bug|error) (?:persists|remains|is back|is still)",
    r"\bnothing (?:happen|change)(?:s|d|ed)\b|\bno (?:luck|effect)\b|\b(?:you|that|this|it) broke\b",
    rf"\b{_CHECK}\W? (?:(?:is|are|still|now|has|have|keeps?) )*(?:fail\w*|broken?|red)\b",
    rf"\bnow (?:it|they|the \w+|i) {_FILLER}{_FAULT}\b|\b{_FAULT} (?:now|again)\b",
    r"\bi(?:'m| am)? (?:now )?(?:get|got|getting|see|seeing) (?:\w+ ){0,2}(?:error|exception|crash|failure)",
)
_SUPPOSES = r"\b(?:if|when(?:ever)?|unless|whether|in case|should|would|could|might|make sure|ensure|until|so that)\b"
_PASTED_FAILURE = (
    r"(?m)^\W{0,6}(?:Traceback \(most|FAIL(?:ED)?\b|(?:fatal|panic|error|Error|ERROR): |(?:Uncaught )?[A-Z]\w+Error: )"
)


def advise(prompt: Prompt, context: Context) -> Iterator[AddContext]:
    has_a_past = context.ledger.turns > 1 or context.ledger.steps
    if prompt.typed and has_a_past and not context.session.agent and is_complaint(prompt.text):
        yield AddContext(ADVICE)


def is_complaint(text: str) -> bool:
    says_so, supposes, pasted = _patterns()
    opening = text[:_OPENING].lower().replace("’", "'")
    for sentence in re.split(r"(?<=[.!?])\s+|\n", opening) if len(text) <= _SHORT else opening.split("\n")[:1]:
        if (found := says_so.search(sentence)) and not supposes.search(sentence, 0, found.start()):
            return True
    return bool(pasted.search(text, 0, _OPENING))


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    return re.compile("|".join(_SAYS_SO)), re.compile(_SUPPOSES), re.compile(_PASTED_FAILURE)
