"""What `install` and `uninstall` share: their arguments, and telling the user about a plan."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from touchjudge.cli.output import say, warn
from touchjudge.errors import InputError
from touchjudge.hosts import plan, skills
from touchjudge.hosts.plan import FileChange, difference
from touchjudge.hosts.protocol import HOSTS, installer
from touchjudge.text import plural

Host = Annotated[str, typer.Argument(help=f"One of {', '.join(HOSTS)}.", show_default=False)]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes and make none.")]


def as_json(host: str, changes: Sequence[FileChange], backups: Sequence[Path], dry_run: bool) -> dict[str, Any]:
    return {
        "host": host,
        "dry_run": dry_run,
        "written": [str(change.path) for change in changes if change.text is not None],
        "removed": [str(change.path) for change in changes if change.text is None],
        "backups": list(map(str, backups)),
    }


def refresh_skills() -> None:
    """After a change of settings, give each host that we are in the skills that now fit."""
    wanted = skills.wanted(os.environ)
    for host in HOSTS:
        try:
            if installer(host).is_installed(os.environ):
                folder = installer(host).skills_folder(os.environ)
                plan.apply(plan.outstanding(skills.plan_rules_skill(folder, skills.rules_wanted(os.environ))))
                changes = plan.outstanding(installer(host).for_memory(os.environ, wanted))
                plan.apply(changes)
                if changes:
                    warn(f"{'added the memory skills to' if wanted else 'took the memory skills out of'} {host}")
        except InputError as error:
            warn(f"the skills of {host} were left as they are: {error}")


def report_kept(folder: Path) -> None:
    for name in skills.edited_skills(folder):
        say(f"  Kept {folder / name}, which you have edited. Remove it to get ours again.")


def preview(changes: Sequence[FileChange]) -> None:
    for change in changes:
        say(f"Would {'remove' if change.text is None else 'write'} {change.path}")
        if change.shared:
            say(difference(change))
    say("Nothing was changed." if changes else "There is nothing to change.")


def report(changes: Sequence[FileChange], backups: Sequence[Path]) -> None:
    for change in changes:
        if change.shared:
            say(f"  Changed {change.path}")
    for backup in backups:
        say(f"  Kept a backup as {backup}")
    for verb, removed in (("Wrote", False), ("Removed", True)):
        if count := sum(not change.shared and (change.text is None) == removed for change in changes):
            say(f"  {verb} {plural(count, 'file')} of our own")
