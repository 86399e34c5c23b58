"""Which of a vault's Markdown files are searched, and why each of the others is not."""

import re
from functools import lru_cache
from pathlib import Path

import platformdirs
from msgspec import Struct

from touchjudge.config.tables.memory import Memory
from touchjudge.files import read_json, validate
from touchjudge.ignores import ignore_spec
from touchjudge.vault import layout
from touchjudge.vault.privacy import is_sensitive_folder
from touchjudge.vault.words import fold

NOT_A_NOTE = "not a note"
_FOR_AGENTS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "SKILL.md")
_NOT_BEYINS = frozenset(
    f"{name}.md" for name in "agents claude gemini codex skill hooks config settings instructions setup install".split()
)


class _BeyinRuntime(Struct, frozen=True):
    state: str = ""


class _BeyinIndex(Struct, frozen=True):
    excluded_dirs: tuple[str, ...] = ()


class _Obsidian(Struct, frozen=True, rename="camel"):
    user_ignore_filters: tuple[str, ...] | None = None


class Selection(Struct, frozen=True, cache_hash=True):
    """The user's patterns, and those that they gave to beyin and to Obsidian."""

    root: Path
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    beyins: bool = False
    beyin_folders: frozenset[str] = frozenset()
    obsidian_filters: tuple[str, ...] = ()

    def files(self) -> dict[str, int]:
        """Each path that search covers, with a stamp that any edit changes."""
        left_out = _verdicts(self)

        def take(path: str) -> bool:
            if path not in left_out:
                left_out[path] = self._file_reason(path)
            return not left_out[path]

        return layout.walk(self.root, lambda folder: not self._folder_reason(folder), take, linked=False)

    def reason(self, path: str) -> str:
        """Why search leaves this file out. Empty if it does not."""
        parts = path.split("/")
        folders = (self._folder_reason("/".join(parts[:end])) for end in range(1, len(parts)))
        return next(filter(None, folders), "") or self._file_reason(path)

    def is_reserved(self, name: str) -> bool:
        return name in _FOR_AGENTS or (self.beyins and name.lower() in _NOT_BEYINS)

    def _folder_reason(self, path: str) -> str:
        name = path.rpartition("/")[2]
        if name.startswith(".") or name in layout.TOOL_FOLDERS or path == "receipts":
            return NOT_A_NOTE
        if is_sensitive_folder(name):
            return "in a sensitive folder"
        return "excluded in beyin" if self.beyin_folders.intersection((fold(name), fold(path))) else ""

    def _file_reason(self, path: str) -> str:
        name = path.rpartition("/")[2]
        if name.startswith(".") or not name.lower().endswith(layout.SUFFIXES):
            return NOT_A_NOTE
        if self.is_reserved(name):
            return "a reserved name"
        if self.exclude and _matches(self.exclude, path):
            return "excluded by memory.exclude"
        if self.include and not _matches(self.include, path):
            return "not in memory.include"
        return "excluded in Obsidian" if any(_obsidian_hides(each, path) for each in self.obsidian_filters) else ""


def select(root: Path, memory: Memory) -> Selection:
    """The patterns in `memory` hold for the vault that it names. A file of exclusions that is broken raises."""
    own = bool(memory.vault) and Path(memory.vault).expanduser().resolve() == root
    runtime, obsidian = root / ".beyin-runtime.json", root / ".obsidian/app.json"
    state = validate(read_json(runtime), _BeyinRuntime, runtime).state if runtime.exists() else ""
    index = (
        root / state if state else platformdirs.user_state_path("beyin-v3") / layout.vault_key(root)
    ) / "index.json"
    folders = validate(read_json(index), _BeyinIndex, index).excluded_dirs if index.exists() else ()
    filters = validate(read_json(obsidian), _Obsidian, obsidian).user_ignore_filters if obsidian.exists() else ()
    return Selection(
        root,
        memory.include if own else (),
        memory.exclude if own else (),
        runtime.exists() or (root / "beyin.py").exists(),
        frozenset(fold(name.strip("/")) for name in folders),
        tuple(filter(None, map(str.strip, filters or ()))),
    )


@lru_cache(maxsize=8)
def _verdicts(selection: Selection) -> dict[str, str]:
    """Every file is asked about before every prompt."""
    return {}


def _matches(patterns: tuple[str, ...], path: str) -> bool:
    return ignore_spec(tuple(map(fold, patterns))).match_file(fold(path))


def _obsidian_hides(given: str, path: str) -> bool:
    """Obsidian takes the start of a path or a /regular expression/, in any letter case, and skips an invalid one."""
    if not (len(given) > 2 and given[0] == given[-1] == "/"):
        return fold(path).startswith(fold(given))
    try:
        return re.search(given[1:-1], path, re.IGNORECASE) is not None
    except re.error:
        return False
