"""What a sentence compiles to."""

from typing import Literal

from msgspec import Struct

Operation = Literal["change", "amend", "delete", "create"]
"""`amend` is a change to a file that is already there."""


class _Rule(Struct, frozen=True, kw_only=True):
    spared: tuple[str, ...] = ()
    """The exceptions, in the same terms as the rule."""
    askable: bool = False
    """The sentence allows it with the user's consent, which no check can see."""


class Paths(_Rule, frozen=True):
    """Globs or `:class` names. "Only touch these" is every file, with these spared."""

    patterns: tuple[str, ...]
    operation: Operation = "change"


class Commands(_Rule, frozen=True):
    line: str


class Usage(_Rule, frozen=True):
    """A call, name or marker that no edit may add within the given paths. `spared` holds paths too."""

    code: str
    within: tuple[str, ...] = (":any",)


class Dependencies(_Rule, frozen=True):
    """With no `names`, every new dependency."""

    names: tuple[str, ...] = ()


class WeakerTests(_Rule, frozen=True):
    pass


Rule = Paths | Commands | Usage | Dependencies | WeakerTests


class Compiled(Struct, frozen=True):
    """`complete` is false if any part of the sentence is left unguarded."""

    rules: tuple[Rule, ...] = ()
    complete: bool = False
