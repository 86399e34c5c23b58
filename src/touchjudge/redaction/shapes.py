"""Where the secrets in a text are.

A pattern is tried only where one of its cues stands, which is far quicker than a search. Each knows a secret by its
first `LOOKAHEAD` characters at most, so that a secret is also found in a window that ends inside it.
"""

import re
import string
from collections.abc import Callable, Iterator
from functools import cache, partial

from touchjudge.redaction.assignments import NAME_CUES, Span, assigned_value

LOOKAHEAD = 300
LONGEST_SECRET = 16_000

_ARMOUR = r"[A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
_STARTS_WORD = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"

# Cues in lower case, and the pattern that starts there. The secret is its last group, or else the whole match.
_SHAPES = {
    "-----begin": rf"-----BEGIN {_ARMOUR}(?=(?s:.){{0,200}}?[A-Za-z0-9+/]{{8}})"
    rf"(?:[^-]|-(?!----END)){{0,{LONGEST_SECRET}}}+(?:-----END {_ARMOUR})?",
    "sk-": rf"sk-(?:ant-api|proj-|or-v1-|[A-Za-z0-9]{{20}})[\w-]*|{_STARTS_WORD}sk-[\w-]{{16,}}",
    "sk_live_ sk_test_ rk_live_ apikey_ glpat-": r"[a-z_-]{6}[\w-]{16,}",
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"g\w{23,}",
    "npm_ hf_ pypi-age": r"(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{20,}",
    "akia asia": r"A[KS]IA[A-Z0-9]{16,}",
    "xox xapp-": r"(?:xox[a-z]|xapp)-[\w-]{10,}",
    "aiza": r"AIza[\w-]{30,}",
    "eyj": r"eyJ[\w-]{8,}(?:\.[\w-]*){0,4}",
    "://": r"""://(?:[^\s/:"']{0,100}:(?!\d{1,5}[/?#]|\$\{)([^\s"']{1,280})@|([\w-]{20,280})@"""
    r"|hooks\.slack\.com/services/([\w/]+))",
    "bearer basic": r"(?i:bearer|basic) {1,8}(?=[\w+/=.~-]{8})"
    r"((?=[\w+/.~-]{0,200}?(?:[\d=]|[a-z][A-Z])|[\w+/.~-]{20})[\w+/=.~-]+)",
    "authorization": r"""(?i)authorization\\?["']?[:=] {0,8}\\?["']?(?:bearer|basic|token) {1,8}([\w+/=.~-]{4,})""",
    "cookie:": r"""(?i)cookie: {1,8}([\w.-]{1,80}=[^\n"']+)""",
    "curl": r"""curl(?: [^\n]{0,200}?)? (?:-u ?|--user[ =])["']?[^\s:]{1,80}:(?!\$)([^\s"']+)""",
    # A search through many files prints lines of the secret ones.
    ".env": r"(?<![\w.])\.env(?:\.(?!example|sample|template)\w{1,20}){0,3}[:-](?:\d{1,9}[:-])?[\w ]{1,80}=([^\n]+)",
}
_BASE64 = string.ascii_letters + string.digits + "+/="
_own_keys: frozenset[str] = frozenset()


def remember(key: str) -> None:
    """Mask this very text from now on, whatever its shape. Shorter keys are dummies, which may well be words."""
    global _own_keys
    if len(key) >= 12 and key not in _own_keys:
        _own_keys = _own_keys | {key}


def own_keys() -> frozenset[str]:
    return _own_keys


def find_secrets(text: str) -> list[Span]:
    """In no order, and they may overlap."""
    # The dotted capital is the one letter that grows in lower case, which would shift every offset after it.
    lowered = text.replace("İ", "I").lower()
    spans: list[Span] = []
    for cue in [cue for cue in _FINDERS if cue in lowered]:
        at = lowered.find(cue)
        while at >= 0:
            if span := _FINDERS[cue](text, at):
                spans.append(span)
            at = lowered.find(cue, max(at + 1, span[1] if span else 0))
    for key in _own_keys:
        spans += _occurrences(text, key)
    return spans


def _occurrences(text: str, key: str) -> Iterator[Span]:
    at = -1
    while (at := text.find(key, at + 1)) >= 0:
        yield at, at + len(key)


def _shape(pattern: str, text: str, at: int) -> Span | None:
    found = _compiled(pattern).match(text, at)
    return found.span(found.lastindex or 0) if found else None


def _key_without_its_head(text: str, at: int) -> Span | None:
    """The lines of base64 above a key's last line, as `tail` shows them."""
    if not _compiled(f"-----END {_ARMOUR}").match(text, at):
        return None
    floor = max(0, at - LONGEST_SECRET, text.rfind("-----END", max(0, at - LONGEST_SECRET), at))
    start = at
    for number, line in enumerate(reversed(text[floor:at].split("\n"))):
        run = len(line) - len(line.rstrip(_BASE64))
        if number > 1 and run < 20:
            break
        start -= (len(line) + 1) if number else len(line)
    return (max(floor, start), at) if _compiled(r"[A-Za-z0-9+/]{20}").search(text, start, at) else None


_compiled = cache(re.compile)
_FINDERS: dict[str, Callable[[str, int], Span | None]] = {
    **{cue: partial(_shape, pattern) for cues, pattern in _SHAPES.items() for cue in cues.split()},
    **dict.fromkeys(NAME_CUES, assigned_value),
    "-----end": _key_without_its_head,
}
