"""What a check wants done. The check does not do it: policy lets it through or not."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct


class Effect(Struct, frozen=True):
    pass


class AddContext(Effect, frozen=True):
    """Text for the agent that costs no model request. If the host takes none at this event, it waits for the next."""

    text: str


class Brief(Effect, frozen=True):
    """Context that the agent is given once, and again only if it changes."""

    text: str


class PromptBlock(Effect, frozen=True):
    """The standing block of the system prompt. Empty text removes it.

    A host with no access to the system prompt gets the block as context when it changes, or `withdrawal` if it goes.
    """

    text: str
    withdrawal: str = ""


class FollowUp(Effect, frozen=True):
    """Send the agent back at a turn's end, at most once in `cooldown` seconds for one `key`. Findings go first."""

    text: str
    key: str
    cooldown: float = 0


class Tell(Effect, frozen=True):
    """A line for the user alone. With a key in `once`, it is said once a session."""

    text: str
    once: str = ""


class Compact(Effect, frozen=True):
    """Start a compaction. Where mode or host rules that out, the user is told `otherwise`, once between compactions."""

    instructions: str
    otherwise: str


class Focus(Effect, frozen=True):
    """Instructions for the summary that the host is about to write."""

    text: str


class Spool(Effect, frozen=True):
    """Write a new file that only its owner can read. An existing file is never replaced."""

    path: str
    text: str
    receipt: str = ""
    """Added to the refusal whose text the file keeps."""


class Entry(Effect, frozen=True):
    """A row for the project's rolling log of this `kind`, which keeps the newest `keep`. Mask secrets first."""

    kind: str
    data: dict[str, Any]
    keep: int


class Tally(Effect, frozen=True):
    """An amount to add to one of an audited session's counts."""

    name: str
    amount: int = 1


class Excuse(Effect, frozen=True):
    """The latest `count` warnings of `check` become notes, in the records and in an audit."""

    check: str
    count: int


class Later(Effect, frozen=True):
    """Slow work to run once the host has its reply. What it yields is recorded, and findings join the next event."""

    work: Callable[[], Iterable[Any]]
