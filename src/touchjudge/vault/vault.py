"""The public face of a vault."""

import os
from pathlib import Path

from touchjudge.config.load import load
from touchjudge.vault import layout, recall
from touchjudge.vault.recall import Hit
from touchjudge.vault.selection import Selection, select


class Vault:
    """A folder of Markdown notes. Every call follows hand edits by itself, and none writes to the folder."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = layout.vault_root(path)

    def search(self, query: str, limit: int = 5, project: str | None = None) -> list[Hit]:
        """The notes that fit `query`, the best first. Quotes and operators in it are plain text."""
        return recall.search(self._selection(), query, limit, project)

    def recall(self, prompt: str, project: str | None = None) -> list[Hit]:
        """Only the notes worth putting before `prompt`, often none."""
        firsts: dict[str, Hit] = {}
        for hit in recall.recall(self._selection(), prompt, project):
            firsts.setdefault(hit.path, hit)
        return list(firsts.values())

    def _selection(self) -> Selection:
        """What the user excludes from their own vault is excluded here too."""
        return select(self.path, load(Path.cwd(), os.environ).memory)
