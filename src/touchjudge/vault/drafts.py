"""Spotting a private note while it is being written. The call that creates it is judged before any file exists."""

import re
from pathlib import Path

from touchjudge.vault.privacy import is_sensitive_folder
from touchjudge.vault.words import fold

_WRITERS = ("memory_note", "memory note", "note-create", "task-create")
_IS = r"""["']?[ :=]{1,4}["']?"""
_LABEL = re.compile(
    rf"visibility{_IS}(?:private|gizli)|remote_allowed[\"']?: ?+(?!true\b)"
    r"""|sensitivity["']?: ?+["']?+(?!(?:public|internal|normal)\b)"""
    r"|^(?:private|gizli): ?(?:true|yes|evet)|(?:\btags[\"']?:|--tag)(?:\n?[^\n]{0,100}?)\b(?:private|gizli)\b"
    r"|(?<!\S)#private\b",
    re.MULTILINE,
)
_FOLDER = re.compile(r"([^/\n\"']{1,60})/")


def is_private_draft(root: Path, text: str) -> bool:
    """Whether folded `text` is about writing a note, and gives it a private label or a sensitive folder."""
    for anchor in (f"{fold(root.name)}/", *_WRITERS):
        for later in text.split(anchor)[1:]:
            path = later[:300].partition(".md")[0] if ".md" in later[:300] else ""
            if any(map(is_sensitive_folder, _FOLDER.findall(path))):
                return True
    is_note = ".md" in text or any(writer in text for writer in _WRITERS)
    return is_note and _LABEL.search(text) is not None
