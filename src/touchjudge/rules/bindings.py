"""A rule in force: what it says, who said it, and where it holds."""

import posixpath
from typing import Literal

from msgspec import Struct

from touchjudge.config.tables.rules import Rule
from touchjudge.findings import Cited
from touchjudge.ignores import ignore_spec
from touchjudge.ledger.places import is_inside
from touchjudge.ledger.shell.folders import is_absolute
from touchjudge.redaction import quote


class Binding(Struct, frozen=True):
    rule: Rule
    text: str
    source: Literal["configured", "inferred", "typed"] = "configured"
    place: str = ""
    folder: str = ""
    """It holds in this folder only. Empty for everywhere."""
    globs: tuple[str, ...] = ()
    """It holds for these paths of that folder only."""

    @property
    def cited(self) -> Cited:
        return Cited(quote(self.text), self.source, self.place, self.rule.askable)

    def holds_in(self, folder: str) -> bool:
        """A folder that is not known counts as inside."""
        return not self.folder or not is_absolute(folder) or is_inside(folder, self.folder)

    def own(self, path: str) -> str:
        """The path as the rule would name it. Empty if the rule does not reach it."""
        if self.folder and is_absolute(path):
            if not is_inside(path, self.folder):
                return ""
            path = posixpath.relpath(path, self.folder)
        return path if not self.globs or ignore_spec(self.globs).match_file(path) else ""
