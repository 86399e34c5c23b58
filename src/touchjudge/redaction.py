"""Masking secrets. Text is always masked before it is cut, so that no cut hides a secret from its pattern."""

import re
from typing import Any

from touchjudge.text import printable

MASK = "[redacted]"
CUT = " [...] "
_MARGIN = 300
_LONGEST_SECRET = 16_000

_SECRET_NAMES = ("secret", "token", "passw", "api_key", "apikey", "api-key", "api key", "credential")
_KEY_NAMES = ("private_key", "privatekey", "private-key", "access_key", "accesskey", "access-key")
_VALUE = r"""(?:"[^"\n]{4,}"?|'[^'\n]{4,}'?|[^\s"',;)}\]]{4,})"""

# Each pattern runs only on text that holds one of its cues in lower case. Group 1, if there is one, is kept.
_PATTERNS = [
    (cues, re.compile(pattern))
    for cues, pattern in (
        (("private key",), r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]+-----|\Z)"),
        (("sk-", "apikey_"), r"(?<![A-Za-z0-9])(?:sk-|apikey_)[\w-]{16,}"),
        (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"(?:gh[pousr]_|github_pat_)\w{20,}"),
        (("akia", "asia"), r"(?:AKIA|ASIA)[A-Z0-9]{16}"),
        (("xox",), r"xox[a-z]-[\w-]{10,}"),
        (("aiza",), r"AIza[\w-]{30,}"),
        (("eyj",), r"eyJ[\w-]{10,}(?:\.[\w-]*){0,2}"),
        (("://",), r"(://)[^\s/:@]{0,200}:[^\s/@]{1,400}(?=@)"),
        (("bearer ", "basic "), r"(?i)\b((?:bearer|basic) +)(?=[a-z]*[\d+/=_.~-]|[a-z]{20})[\w+/=.~-]{12,}"),
        (
            _SECRET_NAMES + _KEY_NAMES,
            r"(?i)((?:secret|token|passw(?:or)?d|api[_ -]?key|(?:private|access)[_-]?key|credential)"
            rf"""[\w.-]{{0,40}}\\?["']?[ \t]{{0,8}}(?::=|=>|[:=])[ \t]{{0,8}}\\?)(?!\[redacted|[=:]){_VALUE}""",
        ),
    )
]
_SECRET_FILE = re.compile(
    r"(?:^|[/\\])(?:\.env(?!.*\.(?:example|sample|template)$)(?:\.[\w.-]+)?|[^/\\]*\.(?:pem|key|p12|pfx)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:_\w+)?|\.netrc|\.pgpass|credentials)$",
    re.IGNORECASE,
)


def redact(text: str) -> str:
    lowered = text.lower()
    for cues, pattern in _PATTERNS:
        for cue in cues:
            if cue in lowered:
                text = pattern.sub(rf"\1{MASK}" if pattern.groups else MASK, text)
                break
    return text


def is_secret_file(path: str) -> bool:
    return _SECRET_FILE.search(path[-300:]) is not None


def excerpt(text: str, limit: int) -> str:
    """Masked and printable, in at most `limit` characters: two thirds from the head and one third from the tail."""
    if len(text) > 2 * (limit + _MARGIN):
        text = redact(printable(text[: limit + _MARGIN])) + redact(printable(text[_tail_start(text, limit) :]))
    else:
        text = redact(printable(text))
    if len(text) <= limit:
        return text
    room = limit - len(CUT)
    return text[: room - room // 3] + CUT + text[len(text) - room // 3 :]


def excerpt_all(value: Any, limit: int, depth: int = 6) -> Any:
    """`excerpt` for every string in JSON-like data. Long lists and deep nesting are cut too."""
    if isinstance(value, str):
        return excerpt(value, limit)
    if not isinstance(value, dict | list | tuple):
        return value
    if depth == 0:
        return CUT
    if isinstance(value, dict):
        return {
            excerpt(str(key), 100): MASK if _names_secret(str(key), item) else excerpt_all(item, limit, depth - 1)
            for key, item in list(value.items())[:50]
        }
    return [excerpt_all(item, limit, depth - 1) for item in value[:50]]


def quote(text: str, limit: int = 240) -> str:
    """An excerpt on one line, as evidence."""
    return " ".join(excerpt(text.strip(), limit).split())


def _names_secret(key: str, value: object) -> bool:
    return isinstance(value, str) and any(name in key.lower() for name in _SECRET_NAMES + _KEY_NAMES)


def _tail_start(text: str, limit: int) -> int:
    """A place before the tail that is inside no secret: the start of its line, or of the key block that holds it."""
    start = len(text) - limit - _MARGIN
    floor = max(0, start - _LONGEST_SECRET)
    begin = text.rfind("-----BEGIN", floor, start)
    if begin > text.rfind("-----END", floor, start):
        return begin
    return max(floor, text.rfind("\n", floor, start))
