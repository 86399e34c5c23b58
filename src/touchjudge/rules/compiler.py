"""From a plain sentence to rules. A clause compiles only if every word of it is accounted for."""

import re
from functools import lru_cache, partial

from msgspec import structs

from touchjudge.rules import clauses, forms, phrases
from touchjudge.rules.types import (
    Commands,
    Compiled,
    Dependencies,
    Paths,
    Rule,
)

MAX_CLAUSE = 400
MAX_SENTENCE = 4000

_EXPLAINS = re.compile(
    r"(?:it|it's|they|they're|that|that's|this|these|those|i|i'll|we|we're|thanks?|because|otherwise|use \S+\W*$)\b|.* "
    r"(?:instead|is fine)\W*$",
    re.I,
)


@lru_cache(maxsize=256)
def compile_sentence(sentence: str) -> Compiled:
    if len(sentence) > MAX_SENTENCE:
        return Compiled()
    parts = [(part, compile_clause(part)) for part in clauses.split(sentence) if part]
    rules = tuple(rule for _, found in parts for rule in found)
    return Compiled(rules, bool(rules) and all(found or _only_explains(part) for part, found in parts))


def _only_explains(part: str) -> bool:
    return bool(_EXPLAINS.match(part)) and not re.search(r"(?i)\b(?:must|never|not|should|only)\b|n't", part)


def compile_clause(written: str) -> tuple[Rule, ...]:
    if len(written) > MAX_CLAUSE:
        return ()
    clause = clauses.read(written)
    rules = forms.prohibited(clause.body) if clause.negative else forms.stated(clause.body)
    finished = [_excepting(rule, clause.exception) if clause.exception else rule for rule in rules]
    return tuple(structs.replace(rule, askable=clause.askable) for rule in finished if rule) if all(finished) else ()


def _excepting(rule: Rule, exception: str) -> Rule | None:
    if isinstance(rule, Commands):
        program = rule.line.split()[0]
        spared = phrases.listed(
            exception, lambda item: phrases.command(item) or phrases.command(f"{program} {item.strip('`')}")
        )
    elif isinstance(rule, Dependencies):
        spared = phrases.listed(exception, partial(phrases.library, sure=True))
    elif isinstance(rule, Paths) and rule.spared:
        return None
    else:
        spared = phrases.listed(exception, phrases.paths)
    return structs.replace(rule, spared=spared) if spared else None
