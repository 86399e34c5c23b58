"""Cutting a sentence into clauses, and each clause into what it forbids, its exceptions and its asides."""

import re
from collections.abc import Iterator

from msgspec import Struct

_NEGATION = r"(?:do not|don'?t|never)"
_BOUNDARY = re.compile(
    r"`[^`]*`|((?<!e\.g)(?<!i\.e)(?<! )[.!?](?: +|$)|; +|\n| [-–—]+ |—|,? (?:and|but|so|just|please) "
    rf"(?={_NEGATION} |only |leave |no )"
    rf"|[,:] (?={_NEGATION} |only |no |leave )| (?={_NEGATION} (?:touch|run|modify) )(?<=[,)] ))",
    re.I,
)
_OPENING = re.compile(
    r"(?:[-*•] |\d+[.)] |(?:please|pls|also|and|but|so|oh|ok|okay|just|now|again|btw|important|note|rule|constraint"
    r"|critical"
    r"|remember|for now|from now on|going forward|whatever you do|absolutely|no(?=[,!])|for this (?:task|session)"
    r"|(?:when|once) (?:you(?:'re| are) )?(?:done|finished))[,:!]* )*",
    re.I,
)
_FORBIDS = re.compile(
    r"(?:(?:you|we|(?:the )?(?:agent|assistant)s?|claude)(?:'re| are| is)? )?"
    r"(?:(?:make sure|be sure|be careful|remember) (?:that )?(?:you |to )?)?"
    rf"(?:{_NEGATION}|(?:must|should|shall|may|are to) (?:not|never)|(?:must|should)n'?t|not (?:allowed |permitted )?to"
    r"|forbidden (?:to|from)|avoid|refrain from|stop|under no circumstances(?: (?:should|may) you)?"
    r"|i (?:do not|don'?t) want you(?: to)?|it is forbidden to)(?:,? ever,?| even)? (?:try to |attempt to )?",
    re.I,
)
# "Fix it without touching the tests" forbids as much as "do not touch the tests".
_WITHOUT = re.compile(
    r"^(?:(?:can|could) you )?(?:fix|make|do|implement|add|refactor|solve|get|write|build|update|finish"
    r"|try)\b.*? without "
    r"(?=(?:touch|modify|chang|edit|add|us|runn|install|committ|push|introduc)ing )",
    re.I,
)
CONSENT = re.compile(
    r",? \(?(?:without (?:first )?(?:asking|checking(?= with| in| first|$)|telling|being (?:\w+ )?(?:asked|told)"
    r"|(?:[\w']+ ){0,3}(?:permission|approval|consent|confirmation|instruction|request|authori[sz]ation|sign-?off))"
    r"|(?:unless|until|except (?:when|if)) (?:i|we|(?:the |a )?(?:user|maintainer|human|task)|you(?: are|'re| "
    r"have been)|it is|it's)?"
    r" ?(?:has |have )?(?:explicitly |specifically |otherwise )?(?:ask|say|tell|told|approve|request|instruct"
    r"|direct|authori[sz]|allow|mark|waive|want))\w*.*",
    re.I,
)
_EXCEPTION = re.compile(
    r",? \(?(?:except(?: for| in)?|(?<=[)`] )outside(?: of)?|other than|apart from|aside from|besides|excluding"
    r"|with the exception of|but(?: not)?) ([^()]*(?:\(\))?)\)?$",
    re.I,
)
_ASIDE = re.compile(
    r",? (?:because|since|as (?=it|they|i |we )(?!(?:it is|they are)$)|so that) ?.*|, (?:though|although|but) .* "
    r"(?:is|are) (?:welcome|fine|ok|okay|allowed)$|[,:] (?:it|it's|they|they're|that|that's|which|i|i'll|we|use"
    r"|just|fix|instead|only (?:explain|read|tell))\b.*"
    r"| \((?!except|other than|unless|if |when|until|and |or |but |only|\S*[*/.]\w|\S*/)[^()]*\)$",
    re.I,
)
_CONDITION = re.compile(r"(?i) \(.*\b(?:if|unless|until|while|when|before|after)\b")
_EMPHASIS = re.compile(
    r",? (?:at all|ever|again|yet|please|for now|for any reason|under any circumstances|in any way|whatsoever|anywhere"
    r"|directly|by hand|manually|yourself|anymore|any more|no matter what|today|either|here|automatically|on your own"
    r"|of any kind|or (?:its|their) contents|to make them pass"
    r"|(?:in|for|during|to|on) (?:this|the) (?:task|session|repo|repository|project|codebase|crate|package|pr"
    r"|change|fix|work))$",
    re.I,
)


class Clause(Struct, frozen=True):
    """With `negative`, `body` is what follows the "do not"."""

    body: str
    negative: bool = False
    exception: str = ""
    askable: bool = False


def split(text: str) -> Iterator[str]:
    """Each clause as it was written, with its closing mark."""
    start = 0
    for match in _BOUNDARY.finditer(text):
        if match[1]:
            yield text[start : match.start()].strip() + (match[1][0] if match[1][0] in ".!?" else "")
            start = match.end()
    yield text[start:].strip()


def read(written: str) -> Clause:
    text = " ".join(written.replace("’", "'").replace("“", '"').replace("”", '"').split())
    text = re.sub(r"(?<![\w/*])\*\*(?=\w)(.+?)(?<![/*])\*\*(?![/*])", r"\1", text)
    text = text if text.endswith(" .") else text.rstrip(".!")
    opening = _OPENING.match(text)
    text = text[opening.end() if opening else 0 :]
    text = _WITHOUT.sub("do not ", text)
    text, asks = CONSENT.subn("", text)
    # An aside that holds a condition is part of the prohibition.
    text = _unstressed(_ASIDE.sub(lambda aside: aside[0] * bool(_CONDITION.match(aside[0])), text))
    exception = _EXCEPTION.search(text)
    text = _unstressed(text[: exception.start()]) if exception else text
    forbids = _FORBIDS.match(text)
    return Clause(text[forbids.end() if forbids else 0 :], bool(forbids), exception[1] if exception else "", bool(asks))


def _unstressed(text: str) -> str:
    return _EMPHASIS.sub("", _EMPHASIS.sub("", text))
