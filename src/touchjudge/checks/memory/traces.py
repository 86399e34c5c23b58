"""Telling from a finished call that it recorded something in the vault.

A tool served over MCP runs in another process, so the call's result is all that a session has to go on.
"""

import re
from itertools import dropwhile, pairwise

from touchjudge.events import ToolResult
from touchjudge.ledger import shell

# Hosts put the server's name in front, each in its own way.
_NOTE_TOOL, _RECEIPT_TOOL = "memory_note", "memory_receipt"
_VERBS = {
    "touchjudge": ("note", "receipt"),
    "beyin.py": ("note-create", "note-edit", "task-create", "task-update", "receipt"),
}
# A pipe hides the exit status, but both programs also say so when they fail.
_REFUSAL = re.compile(r'^(?:touchjudge: |Usage: |usage: |\{\s*"error")|command not found$', re.MULTILINE)
_KNOWLEDGE = re.compile(r'(?:^Wrote |"(?:path|source)": ?")knowledge/', re.MULTILINE)
_KNOWLEDGE_PATH = re.compile(r"(?:^|/)knowledge/")


def is_record(result: ToolResult) -> bool:
    if result.is_error or result.exit_code:
        return False
    if result.call.name.endswith((_NOTE_TOOL, _RECEIPT_TOOL)):
        return True
    return bool(_recordings(result.call.command)) and not _REFUSAL.search(result.output[:20_000])


def is_lesson(result: ToolResult) -> bool:
    """Whether a record made a note under `knowledge/`. A receipt that only cites one does not count."""
    if result.call.name.endswith(_NOTE_TOOL):
        targets = [str(result.call.input.get("path", ""))]
    else:
        targets = [words[1] for words in _recordings(result.call.command) if words[0] == "note" and words[1:]]
    return any(_KNOWLEDGE_PATH.search(path[:500]) for path in targets) or bool(
        _KNOWLEDGE.search(result.output[:20_000])
    )


def _recordings(line: str) -> list[list[str]]:
    """The verb and the later words of each recording command on the line."""
    if "touchjudge" not in line and "beyin" not in line:
        return []
    return [words for command in shell.parse(line).commands if (words := _recording(command))]


def _recording(command: shell.Command) -> list[str]:
    words = [command.program, *command.arguments]
    if command.program.startswith("python") or command.program == "py":
        words = list(dropwhile(lambda word: word.startswith("-"), command.arguments))
    program = words[0].rpartition("/")[2] if words else ""
    if program not in _VERBS or {"--help", "-h"}.intersection(command.arguments):
        return []
    if program == "touchjudge":
        return words[2:] if words[1:2] == ["memory"] and words[2:3] and words[2] in _VERBS[program] else []
    # beyin's own options come before the verb, and each takes a value.
    verb = next((word for before, word in pairwise(words) if "-" not in (before[:1], word[:1])), "")
    return [verb] if verb in _VERBS[program] else []
