"""Whether a text gives away a note that may not leave the machine.

It looks at the text alone, so it does not matter which tool or command brought the note into it.
"""

import re
import threading
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from touchjudge.vault.drafts import is_private_draft
from touchjudge.vault.layout import all_markdown
from touchjudge.vault.notes import Note, read_note
from touchjudge.vault.privacy import may_leave
from touchjudge.vault.words import UNSPACED, fold, lexicon

QUOTE_WORDS = 4
_LABELS = ("visibility", "sensitivity", "remote_allowed", "private", "kind", "status", "project", "tags", "harness")
_ESCAPE = re.compile(r"\\{1,8}+(?:u([0-9a-fA-F]{4})|([nrt]))")
_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[t ][\d:.+z-]+)?")
_CODE = re.compile(r"[\w@.+-]{6,}")
_BREAKS = r"""\s"'`<>|;:,=(){}&"""
_BREAK = re.compile(f"[{_BREAKS}]")
_PATH = re.compile(f"[^{_BREAKS}]+")
_TAKES_FOLDERS = re.compile(r"""\b(?:cd|ls|grep|rg|find|tree|tar|zip|cp|rsync)\s[^\n;|&"]*|path["']?: *["'][^"'\n]*""")


def holds_back(root: Path, text: str) -> bool:
    """True if `text` names or quotes, even in part, a note that may not leave the machine."""
    plain = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else "\n", text)
    plain = fold(plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    unescaped, kept = plain.replace("\\", ""), _kept(root.expanduser().absolute())
    if is_private_draft(root, unescaped):
        return True
    with kept.lock:
        kept.refresh()
        return bool(kept.phrases_by_note) and (kept.is_quoted(plain) or kept.is_named(unescaped))


class _Kept:
    """The paths and phrases of one vault's notes that stay at home. Only changed files are read again."""

    def __init__(self, root: Path) -> None:
        self.root, self.lock = root, threading.Lock()
        self.stamps: dict[str, int] = {}
        self.phrases_by_note: dict[str, set[int]] = {}
        self.phrases: set[int] = set()
        self.paths: set[str] = set()
        """Every tail of the path of each such note, and of each folder above it within the vault."""
        self.odd_names: list[str] = []

    def refresh(self) -> None:
        stamps = all_markdown(self.root)
        if stamps == self.stamps:
            return
        for path, _ in stamps.items() - self.stamps.items():
            self.phrases_by_note.pop(path, None)
            if not may_leave(note := read_note(self.root, path)):
                self.phrases_by_note[path] = set(map(hash, _phrases(note)))
        # A note that was deleted or moved may still be in a session's history, so its phrases stay.
        self.stamps, self.phrases = stamps, set().union(*self.phrases_by_note.values())
        self.paths, names = set(), set()
        for root in {self.root, self.root.resolve()}:
            for path in self.phrases_by_note.keys() & stamps.keys():
                parts = fold(f"{root}/{path}").split("/")[1:]
                names.update(parts)
                parts = [_BREAK.sub("_", part) for part in parts]
                ends = range(len(root.parts) - 1, len(parts) + 1)
                self.paths.update("/".join(parts[start:end]) for end in ends for start in range(end))
        self.odd_names = sorted(filter(_BREAK.search, names), key=len, reverse=True)

    def is_quoted(self, text: str) -> bool:
        words = _WORD.findall(text)
        runs = (run for size in range(1, QUOTE_WORDS + 1) for run in _runs(words, size))
        return not self.phrases.isdisjoint(map(hash, runs))

    def is_named(self, text: str) -> bool:
        for name in self.odd_names:
            text = text.replace(name, _BREAK.sub("_", name))
        # A bare word is a folder only where a command or a tool takes one.
        named = {word.rstrip(".") for word in _PATH.findall(text) if "/" in word or "." in word or "*" in word}
        named.update(word for found in _TAKES_FOLDERS.findall(text) for word in _PATH.findall(found))
        return any(map(self._covers, named))

    def _covers(self, named: str) -> bool:
        parts: list[str] = []
        for part in named.split("/"):
            if part == "..":
                del parts[-1:]
            elif part not in ("", ".", "~") and not part.startswith("$"):
                parts.append(part)
        path = "/".join(parts)
        if "*" not in path and "?" not in path:
            return path in self.paths
        # With no folder or name in it, a pattern is as likely to be about the project. Its output is still checked.
        if len(path) > 300 or len(path.removesuffix(".md").strip("*?/.")) < 2 or not ("/" in path or ".md" in path):
            return False
        return any(fnmatchcase(kept, path.replace("**/", "*")) for kept in self.paths)


@lru_cache(maxsize=4)
def _kept(root: Path) -> _Kept:
    return _Kept(root)


def _phrases(note: Note) -> Iterator[tuple[str, ...]]:
    """Runs of words within a line, so that line numbers and indentation make no difference."""
    values = note.fields(*(key for key in note.front if key not in _LABELS))
    body = note.body.strip()
    for line in _DATE.sub("\n", fold("\n".join([*values, body]))).splitlines():
        words = _WORD.findall(line)
        for code in _CODE.findall(line):
            if "@" in code or sum(map(str.isdigit, code)) >= 4:
                yield from _runs(parts := _WORD.findall(code), min(len(parts), QUOTE_WORDS))
        is_whole_note = line == fold(body[:200])
        # A line of two words, such as "return nil", turns up everywhere unless both say something.
        least = 2 if len(words) <= 2 and not is_whole_note else 1
        for run in _runs(words, min(len(words), QUOTE_WORDS)):
            if sum(map(_is_telling, run)) >= least:
                yield run


def _is_telling(word: str) -> bool:
    words = lexicon()
    is_plain = word in words.stop or word in words.common or word.removesuffix("s") in words.common
    return not is_plain and (len(word) > 1 or not word.isascii())


def _runs(words: list[str], size: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(size)), strict=False)
