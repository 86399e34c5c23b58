"""The one table of other tools' names: the variables and files of truthsayer, pi-timbre and pi-beyin.

In each list a later row wins, so a legacy name stands before the current one.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from touchjudge.config.fields import switch


class Alias(NamedTuple):
    """`translate` gives our value for theirs, or None if theirs says nothing about this setting."""

    theirs: str
    ours: str
    translate: Callable[[Any], Any] = lambda value: value


class ForeignFile(NamedTuple):
    """A file under the user's config folder, unless one of `variables` names another."""

    default: str
    variables: tuple[str, ...]
    aliases: tuple[Alias, ...]

    def path(self, environment: Mapping[str, str]) -> Path:
        named = next((environment[name] for name in self.variables if environment.get(name)), None)
        # pi-beyin reads ~/.config whatever XDG_CONFIG_HOME says.
        xdg = None if self.default.startswith("beyin/") else environment.get("XDG_CONFIG_HOME")
        return Path(os.path.expanduser(named)) if named else Path(xdg or Path.home() / ".config") / self.default


def _when(state: bool, ours: object) -> Callable[[Any], Any]:
    return lambda value: ours if switch(value) is state else None


def _unless_off(value: object) -> bool:
    return switch(value) is not False


def _inject_only(projects: Any) -> Any:
    if not isinstance(projects, dict) or not all(isinstance(each, dict) for each in projects.values()):
        return projects
    return {
        path: {
            "reminders": each.get("reminders", False),
            "distillation": each.get("distillation", each.get("damitma", False)),
        }
        for path, each in projects.items()
    }


VARIABLES = (
    Alias("TRUTHSAYER_MODE", "conduct.mode"),
    Alias("TIMBRE", "style.mode", _when(False, "off")),
    Alias("TIMBRE_PREVENT", "style.prevent"),
    Alias("TIMBRE_WATCH_CHAT", "style.watch_chat"),
    Alias("BEYIN_VAULT", "memory.vault"),
    Alias("BEYIN_PYTHON", "memory.python"),
    Alias("BEYIN_LANG", "memory.language"),
    Alias("BEYIN_CONTEXT_CHARS", "memory.context_chars"),
    Alias("BEYIN_INCLUDE_VAULT", "memory.include_vault"),
    Alias("BEYIN_REMINDERS", "memory.reminders"),
    Alias("BEYIN_FORCE_REMINDER", "memory.force_reminder"),
    Alias("BEYIN_DAMITMA", "memory.distillation", lambda value: "auto" if _unless_off(value) else "off"),
    Alias("BEYIN_DISTILLATION", "memory.distillation", _when(True, "auto")),
    Alias("BEYIN_DISTILLATION_MODE", "memory.distillation"),
    Alias("BEYIN_DISTILLATION", "memory.distillation", _when(False, "off")),
    Alias("BEYIN_JEV", "memory.relevance", _when(False, "off")),
    Alias("BEYIN_JEV_MODEL", "judge.model"),
    Alias("BEYIN_COMPACT", "compaction.mode", _when(False, "off")),
    Alias("BEYIN_COMPACT", "compaction.trigger", _when(True, True)),
    Alias("BEYIN_COMPACT_TOKENS", "compaction.tokens"),
    Alias("BEYIN_COMPACT_PERCENT", "compaction.percent"),
    Alias("BEYIN_COMPACT_JEV", "compaction.gate", _unless_off),
    Alias("BEYIN_COMPACT_DEFER_MAX", "compaction.deferrals"),
    Alias("BEYIN_COMPACT_JEV_TIMEOUT_MS", "compaction.timeout_ms"),
    Alias("BEYIN_COMPACT_INSTRUCTIONS", "compaction.instructions"),
    Alias("BEYIN_COMPACT_SPOOL", "compaction.spool", _unless_off),
    Alias("BEYIN_COMPACT_LOG", "compaction.log", _unless_off),
    Alias("BEYIN_DISABLE", "memory.mode", _when(True, "off")),
    Alias("BEYIN_DISABLE", "compaction.mode", _when(True, "off")),
)

TRUTHSAYER = (
    Alias("mode", "conduct.mode"),
    Alias("constraints", "conduct.constraints"),
    Alias("skip", "conduct.skip"),
)
_DISTILLATION = (
    Alias("enabled", "memory.distillation", lambda value: "auto" if _unless_off(value) else "off"),
    Alias("cooldownMinutes", "memory.cooldown_minutes"),
    Alias("maxCandidates", "memory.max_candidates", lambda count: min(count, 5) if isinstance(count, int) else count),
)
_HOOK = (
    Alias("excludeProjects", "memory.silent_projects"),
    Alias("injectionOnly", "memory.inject_only", _inject_only),
    Alias("compact.enabled", "compaction.mode", _when(False, "off")),
    Alias("compact.enabled", "compaction.trigger", _when(True, True)),
    Alias("compact.tokens", "compaction.tokens"),
    Alias("compact.percent", "compaction.percent"),
    Alias("compact.jev", "compaction.gate", _unless_off),
    Alias("compact.deferMax", "compaction.deferrals"),
    Alias("compact.jevTimeoutMs", "compaction.timeout_ms"),
    Alias("compact.instructions", "compaction.instructions"),
    Alias("compact.disabledProjects", "compaction.disabled_projects"),
    Alias("compact.spool", "compaction.spool", _unless_off),
    Alias("compact.log", "compaction.log", _unless_off),
)
_JEV = (
    Alias("", "memory.relevance", lambda file: file.get("mode", "on") if switch(file.get("enabled")) else None),
    Alias("model", "judge.model"),
    Alias("minScore", "memory.relevance_min_score"),
    Alias("maxCandidates", "memory.relevance_candidates"),
)

FILES = (
    ForeignFile("truthsayer/config.toml", ("TRUTHSAYER_CONFIG",), TRUTHSAYER),
    ForeignFile("beyin/pi-hook.json", ("BEYIN_HOOK_CONFIG",), _HOOK),
    ForeignFile("beyin/damitma.json", ("BEYIN_DISTILLATION_CONFIG", "BEYIN_DAMITMA_CONFIG"), _DISTILLATION),
    ForeignFile("beyin/distillation.json", ("BEYIN_DISTILLATION_CONFIG",), _DISTILLATION),
    ForeignFile("beyin/jev.json", ("BEYIN_JEV_CONFIG",), _JEV),
)
TRUTHSAYER_PROJECT_FILE = ".claude/truthsayer.toml"
PREFIXES = ("TOUCHJUDGE_", "TRUTHSAYER_", "TIMBRE", "BEYIN_")


def translated(aliases: tuple[Alias, ...], given: Mapping[str, Any]) -> Iterator[tuple[Alias, Any]]:
    """Each alias whose dotted name is in `given`, with our value. An empty name stands for all of `given`."""
    for alias in aliases:
        value: Any = given
        for key in filter(None, alias.theirs.split(".")):
            value = value.get(key) if isinstance(value, Mapping) else None
        if value is not None and value != "" and (ours := alias.translate(value)) is not None:
            yield alias, ours
