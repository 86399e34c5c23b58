"""Tells in TypeScript, JavaScript and Python."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from touchjudge.checks.style import code_comments
from touchjudge.checks.style.comments import suffix_of
from touchjudge.checks.style.scanning import Hit, Scan
from touchjudge.files import read_toml, validate

LANGUAGES = {
    "py": "python",
    "tsx": "tsx",
    **dict.fromkeys(("ts", "mts", "cts"), "typescript"),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), "javascript"),
}
MAX_CHARACTERS = 500_000
# The parser counts each column from the start of its line, which is slow in minified code.
MAX_LINE = 10_000


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    fix: str
    action: Literal["note", "warn"]
    python: dict[str, Any] | None = None
    typescript: dict[str, Any] | None = None
    script: dict[str, Any] | None = None

    def syntax(self, language: str) -> dict[str, Any] | None:
        if language == "python":
            return self.python
        return self.script if language == "javascript" else self.typescript or self.script


@cache
def rules() -> dict[str, Rule]:
    path = Path(__file__).with_name("code_rules.toml")
    return validate(read_toml(path), dict[str, Rule], path)


def is_checked(path: str) -> bool:
    return suffix_of(path) in LANGUAGES


def find(scan: Scan) -> list[Hit]:
    if len(scan.text) > MAX_CHARACTERS:
        scan.unchecked.append(f"the code is longer than the limit of {MAX_CHARACTERS:,} characters")
        return []
    if max(map(len, scan.lines)) > MAX_LINE:
        scan.unchecked.append(f"the code has a line longer than the limit of {MAX_LINE:,} characters")
        return []
    hits = []
    for id, lines, column in (*_in_syntax(scan), *code_comments.find(scan.comments, scan.lines)):
        # An edit may turn a handler into an empty one without touching its first line.
        if scan.allows(id, lines[0]) and (scan.changed is None or any(line in scan.changed for line in lines)):
            hits.append(Hit(lines[0], column, id, rules()[id].action, rules()[id].fix))
    return sorted(set(hits))


def _in_syntax(scan: Scan) -> Iterator[tuple[str, range, int]]:
    from ast_grep_py import SgRoot

    language = LANGUAGES[suffix_of(scan.path)]
    root = SgRoot(scan.text.encode(errors="replace").decode(), language).root()
    if error := root.find(kind="ERROR"):
        scan.unchecked.append(f"the code does not parse from line {error.range().start.line + 1}")
    for id, rule in rules().items():
        for node in root.find_all(**syntax) if (syntax := rule.syntax(language)) else ():
            span = node.range()
            yield id, range(span.start.line + 1, span.end.line + 2), span.start.column + 1
