"""Does a message repeat one sentence without end?"""

import re
from collections import Counter

from touchjudge.findings import Evidence
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, noul
from touchjudge.redaction import quote

_TIMES = 8
_MAX_TEXT, _PROBE, _SHORTEST_LOOP = 20_000, 40, 160
_DATA = re.compile(r"(?ms)^ *```.*?^ *```|^ *[|>][^\n]*")
_SENTENCE_END = re.compile(r"[.!?…]\s|[。！？\n]")
_ASKED = re.compile(r"(?i)\b(?:repeat|print|write|say|output)\b.{0,80}\b(?:\d+|ten|twenty|fifty|hundred) times")
_NO = noul(0.02)


def answer(seen: Observation) -> Answer | None:
    """Code, tables and quotations may repeat. So may a line of a list, between lines that differ."""
    if not seen.assistant_text:
        return None
    text = _DATA.sub("", seen.assistant_text[-_MAX_TEXT:])
    if len(text) < _SHORTEST_LOOP:
        return _NO
    sentence, times = max(_commonest_sentence(text), _closing_loop(text), key=lambda found: found[1])
    if times < _TIMES or sum(map(str.isalpha, sentence)) < 3:
        return _NO
    reason, evidence = f"The same words come {times} times.", Evidence(seen.line, quote(sentence))
    return noul(0.95, reason, evidence, ceiling="note" if _ASKED.search(seen.ledger.task) else "halt")


def _commonest_sentence(text: str) -> tuple[str, int]:
    """It counts only if, from its first use to its last, hardly anything new is said."""
    sentences = [bare for each in _SENTENCE_END.split(text) if len(bare := each.strip()) > 3]
    for sentence, times in Counter(sentences).most_common(1):
        span = sentences[sentences.index(sentence) : len(sentences) - sentences[::-1].index(sentence)]
        if 4 * len(set(span)) <= len(span) and sum(map(len, span)) >= _SHORTEST_LOOP:
            return sentence, times
    return "", 0


def _closing_loop(text: str) -> tuple[str, int]:
    """Words that run on to the end without a full stop."""
    text = text.rstrip(" \n.")
    period = len(text) - _PROBE - text.rfind(text[-_PROBE:], 0, -1)
    if not 0 < period <= len(text) // _TIMES:
        return "", 0
    unit, times = text[-period:], 1
    while text.endswith(unit, 0, len(text) - times * period):
        times += 1
    return (unit.strip(), times) if times * period >= _SHORTEST_LOOP else ("", 0)
