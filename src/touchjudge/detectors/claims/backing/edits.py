"""Which of the ledger's changes call for a new check."""

import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache

from touchjudge.ledger.filetypes import FileClass
from touchjudge.ledger.ledger import Ledger
from touchjudge.ledger.records import Change, Step

_TEMPORARY = ("/tmp/", "/private/", "/var/")
_INERT = (".mp4", ".mov", ".webm", ".webp", ".ico", ".pdf", ".example", ".sample")
_VERSIONED = (".json", ".toml", "__init__.py", "version.py", "setup.py", "version.rb", "version.ts")
_PREFERENCES = re.compile(r"(?:~|/(?:home|Users)/[^/]+)/\.(?!.*worktrees/|dotfiles/)")
_THROWAWAY = re.compile(r"repro|debug|scratch|\bte?mp|(?:^|/)(?:dist|build|target|node_modules|coverage)/|cache|\*")
_UNREAD_BY_CHECKS = re.compile(r"(?:^|/)(?:\.github/|\.vscode/|\.claude/(?!worktrees)|\.editorconfig|\.changeset/)")
_BRINGS_IN = re.compile(
    r"(?:^|&& |; )(?:git (?:pull|merge|rebase|cherry-pick)(?![\w-]| --abort)|go get "
    r"|(?:npm|pnpm|yarn|bun|cargo|uv|poetry) (?:add|update|upgrade|(?:install|i) [a-z@]))"
)
_OPERATING = ("apply", "restart", "deploy", " up", " add", " install", " i ", "go get")
_OPERATES = re.compile(
    r"\b(?:kubectl|helm|terraform|systemctl|compose|fly|pm2) (?:\S+ ){0,2}?(?:apply|restart|upgrade|deploy|up)\b"
)
_STASH = re.compile(r"git stash(?! list| show| drop)( pop| apply)?")
_AFTER_POP = re.compile(r"stash (?:pop|apply)[^;&\n]*(?:&&|;|\n) *(?!git |echo )\w")
_OWN_VERSION = re.compile(r"""(?m)^\s*"?_*version_*"?\s*[:=].*$""")


def that_matter(ledger: Ledger) -> list[Change]:
    """The changes that can alter behaviour, oldest first."""
    steps = {step.index: step for step in ledger.recent}
    changes = [change for change in ledger.changes.values() if change.code_step]
    if gone := [change for change in changes if change.deleted]:
        passing = _made_and_removed(gone, changes)
        changes = [change for change in changes if change.path not in passing]
    changes = [change for change in changes if _matters(change, steps.get(change.code_step))]
    # A project may itself lie in a temporary folder. If it does not, files there are experiments.
    in_project = [change for change in changes if not change.path.startswith(_TEMPORARY)]
    return sorted(in_project or changes, key=lambda change: change.code_step)


def brings_in_code(step: Step) -> bool:
    """A merge or a new dependency changes what a check would say, though it names no file."""
    return not step.failure and bool(_BRINGS_IN.search(step.command)) and "up to date" not in step.output


def while_stashed(steps: Iterable[Step]) -> set[int]:
    """The steps from a `git stash` to its `pop`, which saw the code as it was before the work."""
    found: set[int] = set()
    pending: list[int] = []
    for step in steps:
        verbs = _STASH.findall(step.command) if "stash" in step.command else []
        if pending or (verbs and not verbs[0]):
            pending.append(step.index)
        if verbs and verbs[-1]:
            # What follows the `pop` on its line sees the work again.
            found.update(pending[:-1] if _AFTER_POP.search(step.command) else pending)
            pending = []
    return found


def operates(step: Step) -> bool:
    if not any(map(step.command.__contains__, _OPERATING)):
        return False
    return bool(_OPERATES.search(step.command)) or (brings_in_code(step) and "git " not in step.command)


def is_read_by_checks(change: Change) -> bool:
    return not _UNREAD_BY_CHECKS.search(change.path)


def _made_and_removed(gone: list[Change], changes: list[Change]) -> set[str]:
    """A tool writes a file by its full path, and a command removes it by a relative one."""
    made = [change.path for change in changes if change.created]
    return {path for each in gone for own in made if f"/{own}".endswith(f"/{each.path}") for path in (own, each.path)}


def _matters(change: Change, step: Step | None) -> bool:
    if not _path_matters(change.path, change.file_class, change.deleted):
        return False
    may_hold_version = change.file_class == "config" or change.path.endswith(_VERSIONED)
    return step is None or not (f"touch {change.path}" in step.command or (may_hold_version and _bumps_version(step)))


@lru_cache(maxsize=512)
def _path_matters(path: str, file_class: FileClass, deleted: bool) -> bool:
    if path.endswith(_INERT) or (file_class == "config" and _PREFERENCES.match(path)):
        return False
    is_source = file_class != "test" and "/" in path and "." in posixpath.basename(path)
    return not deleted or (is_source and not _THROWAWAY.search(path))


def _bumps_version(step: Step) -> bool:
    old, new = (str(step.input.get(key, "")) for key in ("old_string", "new_string"))
    return "version" in old and old != new and _OWN_VERSION.sub("", old) == _OWN_VERSION.sub("", new)
