"""The public face of a vault."""

import os

from touchjudge.vault import layout, recall
from touchjudge.vault.recall import Hit


class Vault:
    """A folder of Markdown notes. Every call follows hand edits by itself, and none writes to the folder."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = layout.vault_root(path)

    def search(self, query: str, limit: int = 5, project: str | None = None) -> list[Hit]:
        """The notes that fit `query`, the best first. Quotes and operators in it are plain text."""
        return recall.search(self.path, query, limit, project)

    def recall(self, prompt: str, project: str | None = None) -> list[Hit]:
        """Only the notes worth putting before `prompt`, often none."""
        firsts: dict[str, Hit] = {}
        for hit in recall.recall(self.path, prompt, project):
            firsts.setdefault(hit.path, hit)
        return list(firsts.values())
