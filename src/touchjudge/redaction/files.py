"""Files that hold secrets, and diffs of them."""

import re
from functools import lru_cache

from touchjudge.redaction.assignments import Span

DIFF_CUE = "\n+++ "
_SECRET_FILE = re.compile(
    r"(?:^|[/\\:])(?:\.env(?!.*[._-](?:example|sample|template)$)(?:rc|[._*-][\w.*-]*)?|[^/\\]+\.(?:pem|key|p12|pfx)"
    r"|(?!(?:process|import\.meta|example|sample|template|self|this|os)\.env$)[\w-]+\.env"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)[\w*-]*|\.ssh/(?:id_[\w*-]*|identity|\*)|[._]netrc|\.pgpass|\.npmrc|\.pypirc"
    r"|(?:\.git-|\.)?credentials(?:\.json|\.toml)?)$",
    re.IGNORECASE,
)
_DIFF_HEADER = re.compile(r'(?:--- "?([^\t\n"]{1,300})[^\n]{0,80})?\n\+\+\+ "?([^\t\n"]{1,300})[^\n]{0,80}\n')
_HUNKS = re.compile(r"(?:(?!--- |\+\+\+ )[-+ @\\][^\n]*+\n?|\n(?=[-+ ]))++")


def is_secret_file(path: str) -> bool:
    return _ends_as_secret_file(path[-300:])


def secret_hunks(text: str, cue: int) -> Span | None:
    """The hunks under the diff header whose second line starts at `cue`, if it names a file of secrets."""
    header = _DIFF_HEADER.match(text, text.rfind("\n", max(0, cue - 400), cue) + 1) or _DIFF_HEADER.match(text, cue)
    if not (header and any(is_secret_file(name.strip()) for name in header.groups(""))):
        return None
    hunks = _HUNKS.match(text, header.end())
    return (hunks.start(), hunks.end() - hunks[0].endswith("\n")) if hunks else None


@lru_cache(maxsize=1024)
def _ends_as_secret_file(end: str) -> bool:
    return _SECRET_FILE.search(end) is not None
