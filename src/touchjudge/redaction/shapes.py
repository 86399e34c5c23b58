"""Where the secrets in a text are.

A pattern is tried only where one of its cues stands, which is far quicker than a search. Each knows a secret by its
first `LOOKAHEAD` characters at most, so that a secret is also found in a window that ends inside it.
"""

import re
import string
from collections.abc import Callable, Iterator
from functools import cache, partial

from touchjudge.redaction.assignments import NAME_CUES, Span, assigned_value
from touchjudge.redaction.files import DIFF_CUE, secret_hunks

LOOKAHEAD = 300
LONGEST_SECRET = 16_000

_ARMOUR = r"[A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
_STARTS_WORD = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"

_ARGUMENT = r"""\\?(?:"(?!\$)([^"\\\n]+)|'([^'\n]+)|(?![$<-])([^\s"';|&]+))"""
_OPTIONS = r"(?: (?:[^\n|;&]|(?<=\\)\n){0,200}?)?"

# Cues in lower case, and the pattern that starts there. The secret is its last group, or else the whole match.
# The scanners that keep such lists take from a third of a second to five seconds to start, which a hook cannot spare.
_TOKENS = {
    "-----begin": rf"-----BEGIN {_ARMOUR}(?=(?s:.){{0,200}}?[A-Za-z0-9+/]{{8}})"
    rf"(?:[^-]|-(?!----END)){{0,{LONGEST_SECRET}}}+(?:-----END {_ARMOUR})?",
    "sk-ant- sk-proj- sk-or-": r"sk-(?:ant-api|proj-|or-v1-)[\w-]{16,}",
    "sk_live_ sk_test_ rk_live_ apikey_ glpat- glrt- gldt-": r"[a-z_-]{5}[\w-]{17,}",
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"g\w{23,}",
    "npm_ hf_ pypi-age": r"(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{20,}",
    "akia asia": r"A[KS]IA[A-Z0-9]{16,}",
    "xox xapp-": r"(?:xox[a-z]|xapp)-[\w-]{10,}",
    "aiza gocspx- ya29.": r"(?:AIza|GOCSPX-|ya29\.)[\w-]{28,}",
    "eyj": r"eyJ[\w-]{8,}(?:\.[\w-]*){0,4}",
    "sg.": r"SG\.[\w-]{16,32}\.[\w-]{16,}",
    "dop_v1_ doo_v1_ dor_v1_": r"do[por]_v1_[0-9A-Za-z]{32,}",
    "shp": r"shp(?:at|ss|ca|pa)_[0-9A-Za-z]{24,}",
    "hvs. hvb. hvr.": rf"{_STARTS_WORD}hv[sbr]\.[\w-]{{20,}}",
    "whsec_ gsk_ sbp_ glsa_ ntn_ lin_api_ pplx- xai-": rf"{_STARTS_WORD}[a-z_]{{3,7}}[_-][A-Za-z0-9]{{24,}}\w*",
    "dckr_pat_ sb_secret_ tskey- age-secret-key-": r"(?:dckr_pat_|sb_secret_|tskey-|AGE-SECRET-KEY-)[\w-]{20,}",
}
_PLACES = {
    "sk-": rf"sk-(?:ant-api|proj-|or-v1-|[A-Za-z0-9]{{20}})[\w-]*|{_STARTS_WORD}sk-[\w-]{{16,}}",
    "mysql mariadb": rf"(?:mysql|mariadb)[\w-]{{0,12}}{_OPTIONS} -p{_ARGUMENT}",
    "login sshpass mongo": rf"(?:login(?<= login)|sshpass|mongo[a-z]{{0,7}}){_OPTIONS} -p[ =]?{_ARGUMENT}",
    "redis-cli sqlcmd": rf"(?:redis-cli{_OPTIONS} -a|sqlcmd{_OPTIONS} -P) {_ARGUMENT}",
    "pass:": rf"(?<=[ =])pass:{_ARGUMENT}",
    "identified": r"(?i)identified(?: with \w{1,40})? by '([^'\n]+)",
    "sig=": r"(?<=[?&;])sig=([\w%+/=]{20,})",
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


def sure_secret(text: str) -> int | None:
    """Where the first thing is that can only be a secret: a provider's token, or a found value that is no word."""
    sure = (start for start, end in find_secrets(text) if _is_token(text, start) or _looks_random(text[start:end]))
    return min(sure, default=None)


def _is_token(text: str, at: int) -> bool:
    found = next(filter(None, (_compiled(pattern).match(text, at) for pattern in _TOKENS.values())), None)
    return found is not None and not _compiled(r"(?i)x{6}|your[_-]").search(found[0], 0, 40)


def _looks_random(value: str) -> bool:
    """Names, paths and sentences are made of words and numbers. A secret has a long piece that mixes them."""
    pieces = [] if value.startswith(("~/", "./")) else re.findall(r"[^\s_./:-]{7,}", value)
    return any(re.search(r"\d", each) and re.search(r"[A-Za-z]", each) for each in pieces) or any(
        len(re.findall("[a-z][A-Z]", each)) >= 5 for each in pieces
    )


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
    **{cue: partial(_shape, pattern) for cues, pattern in (_TOKENS | _PLACES).items() for cue in cues.split()},
    "gh secret set": partial(_shape, rf"gh secret set{_OPTIONS} (?:-b|--body)[ =]{_ARGUMENT}"),
    DIFF_CUE: secret_hunks,
    **dict.fromkeys(NAME_CUES, assigned_value),
    "-----end": _key_without_its_head,
}
