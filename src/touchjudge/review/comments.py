"""Comments that dismiss a finding: `touchjudge: ignore weakens_tests -- the endpoint is gone`."""

import re
from collections.abc import Collection, Iterable, Iterator

from msgspec import Struct

from touchjudge.redaction import quote
from touchjudge.review.diff import ChangedFile

_DIRECTIVE = re.compile(r"(?i)(?:#|//|/?\*|--|;|<!--)\W*touchjudge: ?ignore(-next|-file)?(?![\w-])(.*)")
_ABOVE = 2


class Comment(Struct, frozen=True):
    path: str
    line: int
    checks: frozenset[str]
    """Empty for any."""
    reason: str
    whole_file: bool

    def covers(self, file: ChangedFile, check: str, line: int) -> bool:
        """A file that is gone has no place for a comment, so one elsewhere may name it."""
        if self.checks and self.checks.isdisjoint((check, check.partition(".")[2])):
            return False
        if file.deleted:
            return file.path.rpartition("/")[2] in self.reason
        return self.path == file.path and (self.whole_file or 0 <= line - self.line <= _ABOVE)


def comments(files: Iterable[ChangedFile], checks: Collection[str]) -> Iterator[Comment]:
    """Those that give a reason."""
    known = {*checks, *(each.partition(".")[2] for each in checks)}
    for file in files:
        for line in file.lines:
            if line.sign == "-" or "ouchjudge" not in line.text or not (found := _DIRECTIVE.search(line.text[:2000])):
                continue
            words, named = re.sub(r"\*/|-->", "", found[2]).split(), set()
            while words and (name := words[0].strip(",:[]()").lower()) in known:
                named.add(name)
                del words[0]
            reason = " ".join(words)
            # One word alone is the name of a style rule.
            if re.search(r"\w", reason) and (named or len(words) > 1):
                said = quote(reason.lstrip(" :-–—"))
                yield Comment(file.path, line.number, frozenset(named), said, (found[1] or "").lower() == "-file")
