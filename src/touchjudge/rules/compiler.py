"""From a plain sentence to rules. A clause compiles only if every word of it is accounted for."""

import re
from functools import lru_cache, partial

from msgspec import Struct, structs

from touchjudge.config.tables.rules import Commands, Dependencies, Paths, Rule
from touchjudge.rules import clauses, forms, phrases

MAX_CLAUSE = 400
MAX_SENTENCE = 4000

_EXPLAINS = re.compile(
    r"(?:it|it's|they|they're|that|that's|this|these|those|i|i'll|we|we're|thanks?|because|otherwise|use \S+\W*$)\b|.* "
    r"(?:instead|is fine)\W*$",
    re.I,
)


class Compiled(Struct, frozen=True):
    """`complete` is false if any part of the sentence is left unguarded."""

    rules: tuple[Rule, ...] = ()
    complete: bool = False


@lru_cache(maxsize=2048)
def compile_sentence(sentence: str) -> Compiled:
    """A configured sentence. What its clauses do not give whole, the reader of instruction files may."""
    if len(sentence) > MAX_SENTENCE:
        return Compiled()
    parts = [(part, compile_clause(part)) for part in clauses.split(sentence) if part]
    rules = tuple(rule for _, found in parts for rule in found)
    if rules and all(found or _only_explains(part) for part, found in parts):
        return Compiled(rules, complete=True)
    from touchjudge.rules.reading import read_text

    read = read_text(sentence)
    more = tuple(rule for each in read for rule in each.rules)
    return Compiled(tuple(dict.fromkeys(rules + more)), bool(more) and not any(each.gap for each in read))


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
