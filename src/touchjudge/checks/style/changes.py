"""Which lines of a file are the agent's."""

import struct
import zlib
from collections import Counter
from collections.abc import Hashable, Sequence

from touchjudge.events import Edit, ToolCall
from touchjudge.ledger import shell

_COPIERS = ("mv", "cp", "ln", "rsync", "git")


def edits_of(call: ToolCall) -> Sequence[Edit]:
    """Without files that were moved, copied, restored or filled with a program's output."""
    if not call.command:
        return [edit for edit in call.edits if edit.new or edit.old]
    if not (script := shell.parse(call.command)).edits:
        return ()
    scripted = not any(command.program in _COPIERS for command in script.commands)
    return [edit for edit in script.edits if edit.new or (scripted and not edit.whole and not edit.deleted)]


def fingerprint(text: str) -> bytes:
    """Four bytes a line, so that the session's state holds none of the file. Indentation does not count."""
    sums = [zlib.crc32(line.strip()) for line in text.encode(errors="replace").splitlines()]
    return struct.pack(f"<{len(sums)}I", *sums)


def undo(text: str, edits: Sequence[Edit]) -> str:
    """The best guess at a file before these edits, for when it was not seen in time."""
    for edit in reversed(edits):
        if edit.whole and edit.new:
            return ""
        if edit.new:
            text = text.replace(edit.new, edit.old, 1)
    return text


def replaced(before: str, after: str) -> str:
    """The lines that are gone."""
    kept = set(after.split("\n"))
    return "\n".join(line for line in before.split("\n") if line not in kept)


def changed_lines(before: bytes, text: str) -> set[int]:
    old, new = (struct.unpack(f"<{len(sums) // 4}I", sums) for sums in (before, fingerprint(text)))
    return added(old, new)


def added(old: Sequence[Hashable], new: Sequence[Hashable]) -> set[int]:
    """The numbers, from 1, of the lines that `old` does not account for. A line that only moved is not among them."""
    start, end, shared = 0, 0, min(len(old), len(new))
    while start < shared and old[start] == new[start]:
        start += 1
    while start + end < shared and old[-end - 1] == new[-end - 1]:
        end += 1
    spare = Counter(old[start : len(old) - end])
    lines = set()
    for index in range(start, len(new) - end):
        if spare[new[index]]:
            spare[new[index]] -= 1
        else:
            lines.add(index + 1)
    return lines
