"""Hook managers hide the output of the checks that pass, and print a line for each with its name and a mark."""

import re

from touchjudge.ledger.runners.invocations import kind_named
from touchjudge.ledger.runners.table import Summary

_PASSED_TASK = re.compile(
    r"\n[ \t]*+(?:(?:[✓✔✅]\ufe0f?|\[(?:COMPLETED|SUCCESS)\]) (?P<after>[^\n]{1,120})"
    r"|(?P<before>[^\n]{1,120}?)\.{3,}+ ?(?:Passed|[✓✔✅]|\[?OK\b))"
)


def hook_tasks(text: str) -> dict[str, Summary]:
    """By kind. `text` starts with a newline."""
    found: dict[str, Summary] = {}
    for task in _PASSED_TASK.finditer(text):
        if kind := kind_named(task["after"] or task["before"]):
            found.setdefault(kind, Summary("a git hook", kind, "passed", task[0].strip()))
    return found
