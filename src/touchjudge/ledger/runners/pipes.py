"""What a pipe or the host kept back of a check's output."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Literal

from touchjudge.ledger.shell import Command

Shown = Literal["all", "failures", "part"]
_SEARCHES = ("grep", "egrep", "rg")


def shown_of(command: Command, commands: Sequence[Command], text: str) -> Shown:
    """`tail` keeps the verdict. A search for failures keeps them, and little else."""
    at = next((at for at, each in enumerate(commands) if each is command), len(commands))
    shown: Shown = "all"
    for each in takewhile(lambda each: each.filters, commands[at + 1 :]):
        words = " ".join(each.arguments)
        if each.program == "head":
            count = re.search(r"\d{1,6}", words)
            if "-c" in words or text.rstrip("\n").count("\n") >= (int(count[0]) if count else 10) * 0.8:
                return "part"
        elif each.program in _SEARCHES and not re.match(r"-\w*v", words):
            if not re.search(r"(?i)fail|error|✗|✖", words) or re.match(r"-\w*[cq]", words):
                return "part"
            shown = "failures"
        elif each.program == "wc":
            return "part"
    return shown
