"""All that a call writes, whether through a tool or a shell."""

import posixpath
from collections.abc import Callable
from functools import lru_cache

from msgspec.structs import replace

from touchjudge.events import Edit, ToolCall
from touchjudge.ledger import shell
from touchjudge.ledger.shell.folders import resolve

MAX_EARLIER = 20
Earlier = Callable[[str], str | None]
"""Gives a file's whole content: empty if there is no such file, and None if that is not known."""


def edits_of(call: ToolCall) -> tuple[Edit, ...]:
    """Their paths are absolute wherever the call's folder is known."""
    return locate(call, call.folder) if call.changes is None else call.changes


def script_of(call: ToolCall) -> shell.Script:
    """The call's command line, with every folder and path in it resolved from the call's folder."""
    return _script(call.command, call.folder) if call.command else shell.Script()


def locate(call: ToolCall, folder: str, earlier: Earlier | None = None) -> tuple[Edit, ...]:
    if call.command:
        edits = _script(call.command, folder).edits
    else:
        edits = tuple(replace(edit, path=_file(folder, edit.path)) for edit in call.edits)
    if earlier is None or not edits:
        return edits
    unknown = dict.fromkeys(each.path for each in edits if (each.whole or each.deleted) and each.before is None)
    found = {path: earlier(path) for path in list(unknown)[:MAX_EARLIER]}
    return tuple(
        replace(edit, before=found[edit.path]) if (edit.whole or edit.deleted) and edit.path in found else edit
        for edit in edits
    )


def _file(folder: str, path: str) -> str:
    """A tool expands no variables, and `$id.tsx` is a common name for a route."""
    return resolve(folder, posixpath.join(".", path) if folder and path[:1] in ("$", "`") else path)


@lru_cache(maxsize=64)
def _script(line: str, folder: str) -> shell.Script:
    script = shell.parse(line)
    if not folder:
        return script
    return shell.Script(
        tuple(replace(command, folder=resolve(folder, command.folder)) for command in script.commands),
        tuple(replace(edit, path=resolve(folder, edit.path)) for edit in script.edits),
        resolve(folder, script.folder),
    )
