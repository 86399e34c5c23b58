from typing import Annotated, Literal

from msgspec import Meta

from touchjudge.config.tables import Mode, Table


class InjectOnly(Table, frozen=True):
    reminders: bool = False
    distillation: bool = False


class Memory(Table, frozen=True):
    mode: Mode = "enforce"
    """What is done with the vault. Nothing happens until `vault` is set."""
    vault: str = ""
    """The folder of Markdown notes. A relative path starts at your home, or in a variable at the project."""
    include: tuple[str, ...] = ()
    """Only these notes are searched and recalled. Patterns as in `.gitignore`, relative to the vault."""
    exclude: tuple[str, ...] = ()
    """Notes that are never searched or recalled, as patterns of the same kind."""
    language: Literal["en", "tr"] = "en"
    """The language of injected texts and tool descriptions."""
    context_chars: Annotated[int, Meta(ge=200)] = 4000
    """The most that recall injects before one prompt."""
    include_vault: bool = False
    """Recall also when the session runs inside the vault."""
    silent_projects: tuple[str, ...] = ()
    """Folders where nothing is injected and the tools refuse."""
    inject_only: dict[str, InjectOnly] = {}
    """Folders that get recall and tools, and `reminders` or `distillation` only where set to true."""
    reminders: bool = True
    """Remind the agent to record a turn that changed files."""
    force_reminder: bool = False
    """Give the reminder once, whatever the last turn did."""
    distillation: Literal["auto", "offer", "off"] = "auto"
    """Whether the agent writes a lesson down, offers candidates, or is left alone."""
    cooldown_minutes: Annotated[float, Meta(ge=0)] = 30
    """The least time between two distillation follow-ups in a session."""
    max_candidates: Annotated[int, Meta(ge=1, le=5)] = 3
    """The most candidates that an offer lists."""
    relevance: Literal["off", "shadow", "on"] = "off"
    """Have a hosted judge score recalled notes. `shadow` scores and drops nothing."""
    relevance_min_score: Annotated[float, Meta(ge=0, le=2)] = 1
    """Notes that score below this are dropped from later prompts on the same topic."""
    relevance_candidates: Annotated[int, Meta(ge=1, le=20)] = 8
    """The most notes scored for one prompt."""
    python: str = ""
    """The interpreter that runs the vault's `beyin.py`, if not our own."""

    def __post_init__(self) -> None:
        for pattern in (*self.include, *self.exclude):
            from touchjudge.ignores import is_pattern

            if not is_pattern(pattern):
                raise ValueError(f"{pattern!r} is not a pattern that git would take")
