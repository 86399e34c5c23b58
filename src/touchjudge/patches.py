"""The patch format of `apply_patch`, as Codex and OpenCode use it."""

import re
from collections.abc import Iterator

from touchjudge.events import Edit

_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)$", re.MULTILINE)
_MOVE = re.compile(r"^\*\*\* Move to: (.+)$", re.MULTILINE)
_HUNK = re.compile(r"^@@.*$", re.MULTILINE)


def read_patch(patch: str) -> Iterator[Edit]:
    """One edit for each hunk, with the context lines on both sides."""
    parts = _FILE.split(patch.replace("\r\n", "\n"))[1:]
    for verb, name, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        path = name.strip()
        if verb == "Add":
            yield Edit(path, new=_side(body, "+"), whole=True)
        elif verb == "Delete":
            yield Edit(path, deleted=True)
        else:
            hunks = [(_side(hunk, " -"), _side(hunk, " +")) for hunk in _HUNK.split(body)]
            yield from [Edit(path, old, new) for old, new in hunks if old != new] or [Edit(path)]
            if moved := _MOVE.search(body):
                yield Edit(moved[1].strip())


def _side(hunk: str, signs: str) -> str:
    return "\n".join(line[1:] for line in hunk.split("\n") if line and line[0] in signs)
