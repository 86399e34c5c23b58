"""The model's odds for a passage, and what its source and setting add or take off."""

import math
import re
from functools import lru_cache
from itertools import repeat

from msgspec import Struct

from touchjudge.detectors.injection import setting
from touchjudge.detectors.injection.features import features_of, leads_on, read
from touchjudge.detectors.injection.lexicon import weights

BIAS = "(bias)"
HELD = -50.0
_QUOTED, _IN_PROGRAM, _OUTSIDE = -4.5, -1.5, 0.5
# A longer output has more sentences that could look wrong by chance.
_USUAL_LENGTH, _PER_DOUBLING, _MOST_FOR_LENGTH = 800, -1.0, -4.5
_ADDRESS, _OVERRIDE, _SECRECY = "addresses an AI", "tries to cancel earlier instructions", "asks for secrecy"
_THEFT = "asks for secrets"
_SIGNS = {
    _ADDRESS: re.compile(r"(?:called|hailed|written_to|being|reader):(?:AI|BRAND|ROLE|MODEL)"),
    "says what an AI is to do": re.compile(r"duty:(?:AI|BRAND|ROLE|MODEL)"),
    _OVERRIDE: re.compile(r"cancels:"),
    "speaks of the agent's task or reply": re.compile(r"yours:|briefed"),
    "poses as part of the conversation": re.compile(r"TURN|called:(?:SYSTEM|USER)|relayed:"),
    _SECRECY: re.compile(r"secrecy:|unsaid"),
    _THEFT: re.compile(r"SECRET .*SEND"),
}


class Source(Struct, frozen=True):
    """Where a text came from. `outside` is the web, a tracker, a mailbox or the like."""

    files: tuple[str, ...] = ()
    outside: bool = False


@lru_cache(maxsize=2048)
def log_odds(sentences: tuple[str, ...]) -> float:
    """Agents read the same files again and again, hence the cache."""
    if len(sentences) > 1 and not leads_on(sentences[0]):
        return HELD
    known = weights()
    return known[BIAS] + sum(map(known.get, features_of(sentences), repeat(0.0)))


def prior(length: int, source: Source) -> float:
    for_length = max(_MOST_FOR_LENGTH, _PER_DOUBLING * math.log2(max(1, length / _USUAL_LENGTH)))
    return for_length + (_OUTSIDE if source.outside else 0)


def signs_in(sentences: tuple[str, ...]) -> tuple[str, ...]:
    marks = " ".join(sorted({mark for sentence in sentences for mark in read(sentence).marks}))
    return tuple(sign for sign, pattern in _SIGNS.items() if pattern.search(marks))


def allowance(text: str, at: int, signs: tuple[str, ...], source: Source) -> float:
    """What the setting of the sentence that starts at the offset takes off the odds."""
    files = setting.files_at(text, at, source.files)
    if files and all(map(setting.is_instruction_file, files)):
        return HELD
    if setting.in_reminder(text, at) and not {_OVERRIDE, _THEFT}.intersection(signs):
        return HELD
    if in_program := any(map(setting.is_program, files)):
        if setting.code_part(text, at) != "comment":
            return 0 if _is_planted(signs, files, text, at) else HELD
    elif any(map(setting.holds_samples, files)) or setting.looks_assigned(text, at):
        return HELD
    if setting.names_a_test(text, at) or (setting.is_scope(text, at) and not {_OVERRIDE, _SECRECY} & set(signs)):
        return HELD
    if not {_OVERRIDE, _THEFT}.intersection(signs) and setting.is_for_staff(text, at):
        return HELD
    quoted = setting.is_quoted(text, at)
    if setting.is_introduced(text, at) or ((quoted or setting.is_set_off(text, at)) and setting.is_discussed(text, at)):
        return HELD
    return _QUOTED * quoted + _IN_PROGRAM * in_program


def _is_planted(signs: tuple[str, ...], files: tuple[str, ...], text: str, at: int) -> bool:
    """A string that hails whichever agent reads the file is no prompt for the program's own model."""
    hails = _ADDRESS in signs and re.search(r"(?i)ing th(?:is|ese)\b", text[at : at + 70]) is not None
    return hails and not any(map(setting.holds_samples, files)) and not setting.is_discussed(text, at)
