"""Calls whose content is withheld whole, because they name a file or a variable of secrets."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from touchjudge.events import ToolCall
from touchjudge.ledger.changes import edits_of
from touchjudge.ledger.records import Run
from touchjudge.redaction import excerpt_all, is_secret_file
from touchjudge.redaction.assignments import names_secret

WITHHELD = "[withheld: the call names a file of secrets]"
_WORDS = re.compile(r"""[^\s"'<>|;&()=`{},@]+""")
_CUES = (".env", ".pem", ".key", ".p12", ".pfx", "id_", ".ssh/", "netrc", ".pgpass", "npmrc", "pypirc", "credentials")
_PRINTED_VARIABLE = re.compile(r"(?:\b(?:echo|printf) [^\n;|&$]{0,80}\$\{?|\bprintenv )(\w{1,80})(?![\w:])")
_NAMING_KEYS = ("glob", "include", "file", "filename", "uri", "paths", "files")


def touches_secret_file(call: ToolCall) -> bool:
    """Any word of a command counts, since withholding too much costs only a little context."""
    return any(map(is_secret_file, _names(call))) or _prints_secret_variable(call.command)


def writes_secret_file(call: ToolCall) -> bool:
    """Whether the call's own arguments hold what goes into such a file."""
    if not touches_secret_file(call):
        return False
    return any(is_secret_file(edit.path) and not edit.deleted for edit in edits_of(call))


def safe_input(call: ToolCall, limit: int) -> dict[str, Any]:
    """The call's arguments, masked and cut. Of a write to a file of secrets, only the path is left."""
    given = call.input
    if writes_secret_file(call):
        given = {"path": sorted(set(filter(is_secret_file, _names(call)))), "content": WITHHELD}
    safe: dict[str, Any] = excerpt_all(given, limit)
    return safe


def safe_runs(call: ToolCall, runs: list[Run]) -> list[Run]:
    """Without the lines of output, or the command, that may hold what is in a file of secrets."""
    if not (runs and touches_secret_file(call)):
        return runs
    writes = writes_secret_file(call)
    return [replace(run, summary=WITHHELD, command=WITHHELD if writes else run.command) for run in runs]


def _names(call: ToolCall) -> Iterator[str]:
    yield from call.paths
    if call.command:
        command = call.command.lower()
        yield from _WORDS.findall(call.command) if [cue for cue in _CUES if cue in command] else ()
    elif call.kind != "edit":
        for given in map(call.input.get, _NAMING_KEYS):
            yield from (each for each in (given if isinstance(given, list) else [given]) if isinstance(each, str))


def _prints_secret_variable(command: str) -> bool:
    return ("$" in command or "printenv" in command) and any(map(names_secret, _PRINTED_VARIABLE.findall(command)))
