"""The folder in which each call starts."""

import posixpath
import re
from collections.abc import Sequence
from itertools import takewhile

from msgspec import Struct

from touchjudge.events import ToolCall, ToolResult
from touchjudge.ledger import shell
from touchjudge.ledger.shell.folders import is_absolute, resolve
from touchjudge.redaction import excerpt

MAX_OPEN_CALLS = 32
_RESET = re.compile(r"^Shell cwd was reset to (.{1,1000})$", re.MULTILINE)


class Places(Struct, omit_defaults=True):
    """What a host says about a call's folder is taken as true. This fills in what it leaves out."""

    carries: bool = False
    """The host keeps one shell, so that a `cd` holds for later calls."""
    here: str = ""
    """Where that shell is, if it has moved."""
    started: dict[str, str] = {}
    """By id, the folders of calls that have no result yet. After a `cd`, a host names the folder at the end."""
    batch_move: tuple[str, str, str] | None = None
    """A batch, and from where to where its calls move. A transcript gives them all the folder before the first."""

    def of_call(self, call: ToolCall, home: str) -> str:
        stated = folder = resolve(self.here or home, call.folder)
        if call.batch and self.batch_move and self.batch_move[:2] == (call.batch, stated):
            folder = self.batch_move[2]
        if self.carries and call.batch and (end := _end(call, folder)) != folder and is_inside(end, home):
            self.batch_move = (call.batch, stated, end)
        if call.id:
            self.started[call.id] = folder
            if len(self.started) > MAX_OPEN_CALLS:
                del self.started[next(iter(self.started))]
        return folder

    def of_result(self, result: ToolResult, home: str) -> str:
        call = result.call
        folder = self.started.get(call.id) if result.running else self.started.pop(call.id, None)
        stated = resolve(self.here or home, call.folder)
        if folder is None or (call.folder and stated != folder and not self.carries):
            folder = stated
            if call.folder and (move := _end(call, "")):
                folder = folder.removesuffix(f"/{move}")
        if self.carries and call.command:
            failed = result.is_error or result.exit_code or not result.ran
            if reset := _RESET.search(result.output[-1100:]):
                self.here = reset[1].strip()
            elif not result.running:
                self.here = folder if failed else _end(call, folder)
            if failed and self.batch_move and self.batch_move[0] == call.batch:
                self.batch_move = None
        return folder


def folder_of(commands: Sequence[shell.Command], start: str) -> str:
    """The folder that holds all those in which the commands worked, masked. Empty if there is no command."""
    folders = [resolve(start, command.directory).split("/") for command in commands]
    shared = takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
    return excerpt("/".join(names[0] for names in shared), 300)


def is_inside(path: str, folder: str) -> bool:
    return bool(folder) and f"{path}/".startswith(f"{folder.rstrip('/')}/")


def relative(path: str, folder: str) -> str:
    """`path` from `folder` if it is inside, and else as it is."""
    inside = is_absolute(folder) and is_inside(path, folder)
    return posixpath.normpath(path[len(folder) :].lstrip("/")) if inside else path


def _end(call: ToolCall, folder: str) -> str:
    moves = "cd" in call.command or "pushd" in call.command
    if not moves or call.input.get("run_in_background") or call.name == "Monitor":
        return folder
    move = shell.parse(call.command).folder
    return resolve(folder, excerpt(move, 1000))
