"""The prohibitions that the user typed into prompts, kept as quotes."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from touchjudge.config.tables.rules import Paths, Rule
from touchjudge.events import MARK, Prompt
from touchjudge.findings import Evidence
from touchjudge.redaction import quote
from touchjudge.rules import clauses, lifting
from touchjudge.rules.compiler import MAX_CLAUSE, compile_clause

MAX_STANDING = 20
MAX_PROMPT = 20_000
_MAX_ALLOWANCES = 6
_THEN = " [then: "
_CUE = re.compile(
    r"(?i)\b(?:not|don[’']?t|never|no|only|avoid|stop|leave|keep|stay|off|refrain|frozen|limit|restrict|instead"
    r"|forbidden|without|nothing|stick)\b|n[’']t"
)
_PASTED = re.compile(
    r"(?s:```.*?(?:```|\Z))|(?s:<(?P<tag>[a-zA-Z][\w-]{1,40})(?: [^<>\n]{0,200})?>.*?(?:</(?P=tag)>|\Z))"
    r"|(?s:\"\"\".*?\"\"\")"
    r"|(?m:^(?:[ \t]*>|\t| {4}|[ \t]*(?:#|//|\d+[→|])).*)"
    r"|\"(?:[^\"\n ]*+ ){3}[^\"\n]*+\"|“(?:[^”\n ]*+ ){2}[^”\n]*+”"
)
_INTRODUCES = re.compile(
    r"(?i)\b(?:says?|said|reads|wrote|output|log|error|message|text|following|pasted?|readme|docs?|email|comment"
    r"|add|write|here(?: is|'s))\b(?:[^.\n]|\.\w){0,60}:"
    r"(?:[ \t]*\n+(?:.+\n?)+|[^.\n]*)"
)
_OWN_RULES = re.compile(r"(?i)\b(?:rules|constraints|requirements|instructions|task|want|plan)\b")
_ENDS_IN_CONDITION = re.compile(
    r"(?i)[-–—,;(] ?(?:at least )?(?:if|unless|until|while|when|as long as) (?!i |you|we )[^,;]*$"
)
_REPORTS = re.compile(
    r"(?i)(?:we|they|it|the agent|claude) (?:never|do(?:es)? ?n)|no (?:changes|edits|commits?|tests?|docs|files?)\W*$"
)


def revise(standing: Sequence[Evidence], prompt: Prompt) -> list[Evidence]:
    """The prohibitions that stand after `prompt`, oldest first."""
    if not prompt.typed or prompt.text.startswith(MARK):
        return list(standing)
    kept = [each for each in standing if not _is_for_one_turn(each.quote)]
    for written in own_clauses(prompt.text) if kept or _CUE.search(prompt.text, 0, MAX_PROMPT) else ():
        said = quote(written, MAX_CLAUSE)
        if (
            _CUE.search(said)
            and not said.endswith("?")
            and not _REPORTS.match(said)
            and (rules := standing_rules(said))
        ):
            kept = [*(each for each in kept if standing_rules(each.quote) != rules), Evidence(prompt.line, said)]
        else:
            kept = [left for each in kept if (left := _after(each, said))]
    return kept[-MAX_STANDING:]


@lru_cache(maxsize=256)
def standing_rules(quoted: str) -> tuple[Rule, ...]:
    """A quote is followed by whatever the user said later that allows a part of it."""
    first, *later = quoted.split(_THEN)
    rules = compile_clause(first)
    for said in later:
        rules = tuple(left for rule in rules if (left := lifting.after(rule, said.removesuffix("]"))))
    return rules


def as_typed(prohibition: Evidence) -> Evidence:
    return Evidence(prohibition.line, prohibition.quote.partition(_THEN)[0])


def _after(prohibition: Evidence, said: str) -> Evidence | None:
    rules = standing_rules(prohibition.quote)
    left = tuple(each for rule in rules if (each := lifting.after(rule, said)))
    if left == rules:
        return prohibition
    if not left or prohibition.quote.count(_THEN) >= _MAX_ALLOWANCES:
        return None
    return Evidence(prohibition.line, f"{prohibition.quote}{_THEN}{said}]")


def _is_for_one_turn(quoted: str) -> bool:
    """Nobody means "don't change anything" to outlast their next request."""
    rules = [rule for rule in standing_rules(quoted) if isinstance(rule, Paths) and rule.operation == "change"]
    return any(not rule.spared and rule.patterns in ((":any",), (":code", ":test")) for rule in rules)


def own_clauses(text: str) -> Iterator[str]:
    text = _PASTED.sub("\n", text[:MAX_PROMPT].replace("\r", ""))
    text = _INTRODUCES.sub(lambda told: told[0] if _OWN_RULES.search(told[0].partition(":")[0]) else "\n", text)
    for sentence in re.split(r"(?<=[.!?]) +(?=[A-Z])|\n", text):
        # A question or a condition governs every clause of its sentence.
        whole = re.match(
            r"(?i)\W*(?:if|when(?! (?:you\S* )?(?:are )?(?:done|finished))|whenever|unless|why|what|should|suppose)\b",
            sentence,
        )
        parts = [sentence] if whole or _ENDS_IN_CONDITION.search(sentence) else clauses.split(sentence)
        yield from (part for part in parts if 2 < len(part) <= MAX_CLAUSE)
