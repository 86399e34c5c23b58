import re
from pathlib import PurePath
from typing import Annotated, Literal

from msgspec import Meta

from touchjudge.config.tables import Mode, Table

LINTERS = ("ruff", "oxlint")
MAX_UNROLLED = 10_000
_PIECE = r"(?s)\{(\d+)(?:,\d*)?\}|\\.|\[\^?.(?:\\.|[^\]\\])*\]|."


def _unrolled_size(expression: str) -> int:
    """About how many pieces `regex` compiles. It writes out every repeat that a count such as `{3}` demands."""
    groups = [[0]]
    for piece in re.finditer(_PIECE, expression):
        if piece[1]:
            groups[-1][-1] *= max(1, int(piece[1]))
        elif piece[0] == "(":
            groups.append([1])
        elif piece[0] == ")" and len(groups) > 1:
            closed = groups.pop()
            groups[-1].append(sum(closed))
        else:
            groups[-1].append(1)
    return sum(map(sum, groups))


class OwnPattern(Table, frozen=True):
    id: Annotated[str, Meta(pattern=r"^[\w-]{1,40}\Z")]
    regex: Annotated[str, Meta(min_length=1, max_length=2000)]
    """Searched for in prose alone. Start it with `(?i)` to ignore case."""
    fix: Annotated[str, Meta(min_length=1, max_length=200)]
    action: Literal["note", "warn"] = "warn"

    def __post_init__(self) -> None:
        import regex

        if _unrolled_size(self.regex) > MAX_UNROLLED:
            raise ValueError(f"the regex of `{self.id}` has over {MAX_UNROLLED:,} pieces with its repeats written out")
        try:
            regex.compile(self.regex)
        except Exception as error:  # Flags that clash raise KeyError, and deep nesting RecursionError.
            raise ValueError(f"the regex of `{self.id}` is not valid: {error}") from error


class Style(Table, frozen=True):
    mode: Mode = "enforce"
    """What is done about tells in prose and code. No mode refuses a write."""
    prevent: bool = True
    """Put the Never and Code rules in the system prompt."""
    watch_chat: bool = True
    """Measure the agent's replies."""
    disable: tuple[str, ...] = ()
    """Ids of prose patterns and code rules to turn off."""
    patterns: tuple[OwnPattern, ...] = ()
    """Prose patterns of your own."""
    linters: tuple[str, ...] = ()
    """`ruff` or `oxlint`, or a path to one, to run once a turn on the changed lines."""
    catalog: str = ""
    """A Markdown file to use in place of the built-in catalog."""

    def __post_init__(self) -> None:
        for linter in self.linters:
            if PurePath(linter).stem not in LINTERS:
                raise ValueError(f"`linters` takes ruff, oxlint or a path to one of them, not {linter!r}")

    @property
    def disabled(self) -> set[str]:
        """An id may be copied from a finding, with its prefix."""
        return {name.strip().lower().removeprefix("style.") for name in self.disable}
