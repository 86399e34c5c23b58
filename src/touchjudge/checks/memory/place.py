"""What memory may do where a session runs."""

import os
from pathlib import Path

from msgspec import Struct

from touchjudge.checks.protocol import Context
from touchjudge.events import MARK, Prompt
from touchjudge.vault.layout import vault_root
from touchjudge.vault.selection import Selection, select

# Hosts wrap what they send in the user's place in one of these.
_MACHINE_MADE = (MARK, "<task-notification", "<agent-message", "<cross-session", "<local-command", "<command-name")


class Place(Struct, frozen=True):
    vault: Path
    in_vault: bool
    silent: bool
    reminders: bool
    distillation: bool


def place_of(context: Context) -> Place:
    """A worktree is wherever its main checkout is, too. Of two inject-only folders, the inner one counts."""
    settings, memory = context.settings, context.settings.memory
    here = [real(folder) for folder in (context.session.cwd, settings.root, settings.project) if folder]
    if settings.root and settings.project and here[0].is_relative_to(real(settings.root)):
        here.append(real(settings.project) / here[0].relative_to(real(settings.root)))

    def holds(folder: str) -> bool:
        return any(each.is_relative_to(real(folder)) for each in here)

    silent = any(map(holds, filter(None, memory.silent_projects)))
    limited = max(filter(holds, memory.inject_only), key=lambda folder: len(real(folder).parts), default=None)
    limits = None if limited is None else memory.inject_only[limited]
    return Place(
        vault=real(memory.vault),
        in_vault=holds(memory.vault),
        silent=silent,
        reminders=memory.reminders and not silent and (limits is None or limits.reminders),
        distillation=memory.distillation != "off" and not silent and (limits is None or limits.distillation),
    )


def selection_of(context: Context) -> Selection:
    memory = context.settings.memory
    return select(vault_root(memory.vault), memory)


def real(path: str, cwd: str = "") -> Path:
    return Path(os.path.realpath(os.path.join(cwd, os.path.expanduser(path.replace("\0", "")))))


def is_users(prompt: Prompt) -> bool:
    return prompt.typed and not prompt.text.lstrip().startswith(_MACHINE_MADE)
