"""A unified diff, as the files that it changes."""

import codecs
import re
from collections.abc import Iterator

from msgspec import Struct
from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from touchjudge.errors import InputError
from touchjudge.events import Edit

MAX_BYTES = 64 * 2**20
# An unquoted name with " b/" in it can be split only by knowing that both halves are the same.
_SAME_NAME = re.compile(r"^diff --git a/(.+ b/.+) b/\1$", re.MULTILINE)


class Line(Struct, frozen=True):
    """`number` counts in the new file. A removed line has that of the line that follows it there."""

    sign: str
    number: int
    text: str


class ChangedFile(Struct, frozen=True):
    """`earlier` is the path before the change, and empty for a new file."""

    path: str
    earlier: str
    hunks: tuple[tuple[Line, ...], ...] = ()
    deleted: bool = False
    binary: bool = False

    @property
    def lines(self) -> Iterator[Line]:
        return (line for hunk in self.hunks for line in hunk)

    @property
    def added(self) -> list[Line]:
        """A line that only moved, or whose indentation or ending changed, is not new."""
        removed = {line.text.strip() for line in self.lines if line.sign == "-"}
        return [line for line in self.lines if line.sign == "+" and line.text.strip() not in removed]

    def edits(self) -> list[Edit]:
        sides = [(side(hunk, "-"), side(hunk, "+")) for hunk in self.hunks]
        old, new = sides[0] if sides else ("", "")
        if self.deleted:
            return [Edit(self.path, deleted=True, before=old)]
        if not self.earlier:
            return [Edit(self.path, new=new, whole=True, before="")]
        return [Edit(self.path, old, new) for old, new in sides if old != new] or [Edit(self.path)]


def side(hunk: tuple[Line, ...], sign: str) -> str:
    return "".join(f"{line.text}\n" for line in hunk if line.sign in (" ", sign))


def new_file(path: str, text: str) -> ChangedFile:
    if "\0" in text:
        return ChangedFile(path, "", binary=True)
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    return ChangedFile(path, "", (tuple(Line("+", number, each) for number, each in enumerate(lines, 1)),))


def read_diff(text: str, origin: str) -> list[ChangedFile]:
    text = _SAME_NAME.sub(
        lambda found: f"diff --git {_plain(found[1], 'a')} {_plain(found[1], 'b')}", text.replace("\r\n", "\n")
    )
    text = re.sub(r"(?m)^(?:--- (a)|\+\+\+ (b))/(.+ b/.+)\t$", _header_line, text) if "\\040" in text else text
    try:
        patches = PatchSet(text)
    except UnidiffParseError as error:
        raise InputError(f"{origin}: not a whole unified diff: {str(error).strip()[:200]}") from error
    if text.strip() and not patches:
        raise InputError(f"{origin}: not a unified diff. Make one with `git diff --no-color` or `diff -u`.")
    return list(map(_changed, patches))


def _plain(name: str, prefix: str) -> str:
    """In git's own quoting, with no space left."""
    return '"' + prefix + "/" + name.replace(" ", "\\040") + '"'


def _header_line(found: re.Match[str]) -> str:
    return f"{found[0][:4]}{_plain(found[3], found[1] or found[2])}"


def _changed(patch: PatchedFile) -> ChangedFile:
    source, target = _path(patch.source_file), _path(patch.target_file)
    hunks = []
    for hunk in patch:
        lines, number = [], max(hunk.target_start + (hunk.target_length == 0), 1)
        for line in hunk:
            if line.line_type in ("+", "-", " "):
                lines.append(Line(line.line_type, number, line.value.removesuffix("\n")))
                number += line.line_type != "-"
        hunks.append(tuple(lines))
    binary = patch.is_binary_file or any("\0" in line.text for hunk in hunks for line in hunk[:100])
    return ChangedFile(target or source, source, () if binary else tuple(hunks), not target, binary)


def _path(name: str) -> str:
    if len(name) > 1 and name[0] == name[-1] == '"':
        name = codecs.escape_decode(name[1:-1].encode())[0].decode(errors="replace")
    return "" if name == "/dev/null" else re.sub(r"^(?:[abciow]/)?(?:\./)?", "", name)
