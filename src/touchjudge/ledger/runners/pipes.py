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
            if not re.search(r"(?i)fail|error|✗|✖|test result|tests?:|summary", words) or re.match(r"-\w*[cq]", words):
                return "part"
            shown = "failures"
        elif each.program == "wc":
            return "part"
    return shown


def failures_counted(command: Command, commands: Sequence[Command], text: str) -> int | None:
    """The output, where the line ends by counting the lines that speak of a failure."""
    at = next((at for at, each in enumerate(commands) if each is command), len(commands))
    after, number = commands[at + 1 :], text.strip()
    if not (after and all(each.filters for each in after) and number.isdecimal() and len(number) < 9):
        return None
    searches = [" ".join(each.arguments) for each in after if each.program in _SEARCHES]
    counts = after[-1].program == "wc" or re.match(r"-\w*c", "".join(searches[-1:]))
    is_for_failures = len(searches) == 1 and re.search(r"(?i)fail|error", searches[0])
    return (
        int(number) if counts and is_for_failures and not re.search(r"(?i)pass|\bok|warn|^-\w*v", searches[0]) else None
    )
