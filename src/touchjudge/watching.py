"""What only a live session can look at: the packages on the disk, and the files that a script changed.

git runs after the reply, and the next event takes in what it found. Only the end of a turn may wait for it.
"""

import posixpath
import time
from collections.abc import Callable, Iterator
from functools import partial

import msgspec
from msgspec import Struct

from touchjudge.events import Event, ToolCall, ToolResult, TurnEnd
from touchjudge.ledger import worktree
from touchjudge.ledger.changes import script_of
from touchjudge.ledger.filetypes import classify
from touchjudge.ledger.ledger import MAX_CHANGES, Ledger
from touchjudge.ledger.places import MAX_OPEN_CALLS
from touchjudge.ledger.reach import packages_on_disk
from touchjudge.ledger.shell.writes import may_write_unnamed
from touchjudge.state import SessionState
from touchjudge.store.store import Store

# By the size of git's index: about 2,000 files, which take git a few milliseconds, and about 40,000.
WAIT_UP_TO_BYTES = 200_000
LOOK_UP_TO_BYTES = 4_000_000
_WAIT_SECONDS = 0.2
_MAX_SCRIPTS = 8
# File times come from a clock that lags by up to a tick.
_TICK = 0.004
_OUTPUTS = (".csv", ".tsv", ".jsonl", ".html", ".db", ".sqlite", ".bin", ".zip", ".gz", ".pkl", ".parquet", "/")


class Script(Struct, frozen=True):
    step: int
    start: float
    end: float


class Watched(Struct, omit_defaults=True):
    started: dict[str, float] = {}
    """By id, when each open shell call began."""
    last_event: float = 0
    scripts: list[Script] = []
    """Those whose changes are not in the ledger yet."""


class _Found(Struct, frozen=True):
    until: float = 0
    files: list[tuple[int, str, bool, bool]] = []
    """The step, the path, whether it is gone and whether it is new."""


class Watcher:
    def __init__(self, state: SessionState, root: str, store: Store | None, session: str) -> None:
        self.state, self.root, self.store, self.key = state, root, store, f"changed/{session}".rstrip("/")

    def before(self, event: Event) -> None:
        watched = self.state.memo(Watched)
        if not watched.scripts:
            return
        if self.store and (stored := self.store.take_fact(self.key)):
            self._take(msgspec.convert(stored, _Found))
        is_due = watched.scripts and isinstance(event, TurnEnd)
        if is_due and (worktree.index_bytes(self.root) or 0) <= WAIT_UP_TO_BYTES:
            self._take(_look(self.root, watched.scripts, _WAIT_SECONDS))

    def after(self, event: Event) -> Iterator[Callable[[], None]]:
        """Gives the work to do once the host has its reply."""
        watched, ledger, now = self.state.memo(Watched), self.state.ledger, time.time()
        previous, watched.last_event = watched.last_event or now, now
        if isinstance(event, ToolCall) and event.command:
            watched.started = dict([*watched.started.items(), (event.id, now)][-MAX_OPEN_CALLS:])
        elif isinstance(event, ToolResult):
            start = watched.started.pop(event.call.id, previous)
            _find_packages(ledger, self.root)
            size = (
                worktree.index_bytes(self.root) if self.root and event.ran and _is_script(event.call, ledger) else None
            )
            if size is not None and size <= LOOK_UP_TO_BYTES:
                watched.scripts = [*watched.scripts[1 - _MAX_SCRIPTS :], Script(ledger.steps, start - _TICK, now)]
                if self.store:
                    yield partial(self._look_later, self.store, watched.scripts)

    def _look_later(self, store: Store, scripts: list[Script]) -> None:
        store.set_fact(self.key, msgspec.to_builtins(_look(self.root, scripts, worktree.SECONDS)))

    def _take(self, found: _Found) -> None:
        watched = self.state.memo(Watched)
        waiting = {script.step for script in watched.scripts}
        for step, path, deleted, created in found.files:
            if step in waiting:
                self.state.ledger.note_found(path, step, deleted=deleted, created=created)
        watched.scripts = [script for script in watched.scripts if script.end > found.until]


def _is_script(call: ToolCall, ledger: Ledger) -> bool:
    """What a check leaves behind is its report, and no change to the code."""
    checks = sum(run.step == ledger.steps and run.kind != "script" for run in ledger.runs[-8:])
    return sum(map(may_write_unnamed, script_of(call).commands)) > checks


def _find_packages(ledger: Ledger, root: str) -> None:
    folders = {run.folder for run in ledger.runs[-4:] if run.step == ledger.steps}
    folders.update(map(posixpath.dirname, ledger.recent[-1].changed[:4] if ledger.recent else ()))
    for folder in folders:
        for package in packages_on_disk(folder, root):
            ledger.note_package(package)


def _look(root: str, scripts: list[Script], seconds: float) -> _Found:
    """A file that differs from HEAD belongs to the script that ran when it changed. The user's own edits do not."""
    _, files = worktree.status(root, seconds) or ("", {})
    found = []
    for name, tracked in list(files.items())[: worktree.MAX_FILES]:
        path = f"{root}/{name}"
        at = worktree.changed_at(path)
        when = _removed_at(path) if at is None else at
        step = next((script.step for script in reversed(scripts) if script.start <= when <= script.end), 0)
        # A new file of data is most likely the script's output.
        if step and (tracked or (classify(name) in ("code", "test") and not name.endswith(_OUTPUTS))):
            found.append((step, path, at is None, not tracked))
    return _Found(scripts[-1].end, found[: MAX_CHANGES // 2])


def _removed_at(path: str) -> float:
    """When the nearest folder that is left last changed."""
    while (at := worktree.changed_at(path)) is None and (above := posixpath.dirname(path)) != path:
        path = above
    return at or 0
