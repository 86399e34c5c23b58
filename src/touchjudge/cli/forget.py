"""`touchjudge forget`"""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from touchjudge import paths
from touchjudge.checks.compaction.summary import vault_spool
from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say
from touchjudge.config.load import named_vaults
from touchjudge.errors import InputError
from touchjudge.runtime import daemons
from touchjudge.text import plural

app = new_app()

# By name, since on macOS and Windows the settings are in the same folder.
_IN_STATE = {
    "touchjudge.sqlite3*": "records, labels, findings and session state",
    "prompts": "blocked prompts",
    "compaction": "summaries",
    "locks": "locks of sessions",
}


@app.command()
def forget(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Remove without asking.")] = False, json: JsonFlag = False
) -> None:
    """Remove all that is stored about sessions. Settings, tuning, notes and the hosts' transcripts stay."""
    stored = dict(_stored())
    for path, what in () if json else stored.items():
        say(f"{path}  ({what})")
    if stored and not (yes or (sys.stdin.isatty() and typer.confirm("Remove these?", err=True))):
        raise InputError("Nothing was removed. Pass --yes to remove these.")
    daemons.stop()
    # A daemon writes once more as it ends.
    removed = dict(_stored())
    for path in removed:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    if json:
        print_json({"removed": list(map(str, removed))})
    else:
        say(f"Removed {plural(len(removed), 'item')}." if stored else "Nothing is stored about sessions.")


def _stored() -> Iterator[tuple[Path, str]]:
    for pattern, what in _IN_STATE.items():
        yield from ((path, what) for path in sorted(paths.state_folder().glob(pattern)))
    yield from ((path, "cached audits") for path in sorted(paths.cache_folder().glob("audits.sqlite3*")))
    for vault in named_vaults(os.environ):
        for folder in dict.fromkeys((vault_spool(vault), vault / ".touchjudge/compaction")):
            yield from ((path, "a summary") for path in sorted(folder.glob("*.md")) if _is_our_summary(path))


def _is_our_summary(path: Path) -> bool:
    """The folder may also hold the user's own files."""
    with path.open("rb") as file:
        return file.read(64).startswith(b"---\nkind: compaction-spool\nderived: true\n")
