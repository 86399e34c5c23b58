"""The standing instructions that the user typed and that compile to no rule. A summary tends to drop them."""

import re

from msgspec import Struct

from touchjudge.events import MARK, Prompt
from touchjudge.redaction import quote
from touchjudge.rules.prohibitions import MAX_PROMPT, own_clauses, standing_rules

MAX_KEPT = 20
_LASTING = (
    r"from now on|going forward|in (?:the )?future|at all times|(?:every|each) time|for (?:the rest of )?this session"
)
_ORDER = (
    r"always|never(?! ?mind)|do not|don['’]?t(?! (?:know|think|see|understand|worry|care|get|have)\b)|avoid|prefer"
    r"|make sure|be sure|ensure|remember|keep(?! going)|stick|stay|only|use|no (?:more|new)|stop \w+ing"
    r"|(?:answer|reply|respond|write|speak|talk)\b.{0,40}\bin [A-Z]?\w+(?:ish|man|ench|ese|ian|ch)\b"
)
_CUE = rf"(?i)\b(?:{_LASTING}|{_ORDER}|must|should|want)"
_INSTRUCTION = (
    rf"(?i)^\W*(?:\d\W+)?(?:(?:please|and|but|also|just|oh|ok|note|important|rule|you|we)\W+)*(?:{_ORDER})\b"
    rf"|\b(?:{_LASTING}|must|(?:should|to) (?:always|never|only)|i (?:prefer|(?:do not|don['’]?t|never) want))\b"
)


class TypedInstructions(Struct):
    sentences: list[str] = []
    """Oldest first."""

    def add(self, prompt: Prompt) -> None:
        if not prompt.typed or prompt.text.startswith(MARK) or not re.search(_CUE, prompt.text[:MAX_PROMPT]):
            return
        found = [each.strip() for each in own_clauses(prompt.text) if re.search(_INSTRUCTION, each)]
        new = [quote(each, 300) for each in found[:MAX_KEPT] if not each.endswith("?") and " " in each]
        new = [each for each in dict.fromkeys(new) if not standing_rules(each)]
        self.sentences = [*(each for each in self.sentences if each not in new), *new][-MAX_KEPT:]
