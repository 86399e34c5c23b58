"""What Claude Code says about a command's output, in a hook's response and in a transcript alike."""

import os
from pathlib import Path

from touchjudge.hosts.rows import Row, as_text

MAX_KEPT = 30_000
"""Of a longer output the host gives only the start, and saves the whole in a file."""
_END_BYTES = 100_000


def whole_output(start: str, details: Row, transcript: Path) -> tuple[str, bool]:
    """The output with its saved end, and whether that end is missing."""
    named = as_text(details.get("persistedOutputPath"))
    if not named:
        return start, len(start) >= MAX_KEPT - 100
    # Only the name is taken from the record, so that no transcript can point outside its own session's folder.
    session = transcript.parent.parent if transcript.parent.name == "subagents" else transcript.with_suffix("")
    saved = session / "tool-results" / named.replace("\\", "/").rpartition("/")[2]
    try:
        if saved.is_symlink() or saved.parent.is_symlink() or not saved.is_file():
            return start, True
        with saved.open("rb") as file:
            skipped = max(0, os.fstat(file.fileno()).st_size - _END_BYTES)
            file.seek(skipped)
            end = file.read(_END_BYTES).decode(errors="replace")
    except (OSError, ValueError):
        return start, True
    return (f"{start}\n[...]\n{end}" if skipped else end), False


def exit_code(details: Row) -> int | None:
    """For a command that the host calls a success. It lets some codes pass, such as the 1 of a grep with no match."""
    if details.get("hiddenRunFailure"):
        return 1
    return None if details.get("returnCodeInterpretation") or details.get("interrupted") else 0
