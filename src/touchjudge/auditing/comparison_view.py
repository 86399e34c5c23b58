"""Two groups of sessions, side by side in a terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from touchjudge.auditing.compare import Comparison, Estimate
from touchjudge.text import one_line, plural


def show_comparison(console: Console, names: tuple[str, str], comparisons: Sequence[Comparison]) -> None:
    for letter, name, count in zip("AB", names, comparisons[0].sessions, strict=True):
        console.print(Text.assemble((f"{letter}  ", "bold"), f"{one_line(name)}, {plural(count, 'session')}"))
    rows = [("", "A", "B", "B minus A")]
    rows += [(each.measure, _cell(each.a), _cell(each.b), _cell(each.difference, "+")) for each in comparisons]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    console.print()
    for index, row in enumerate(rows):
        line = "   ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        console.print(Text(line.rstrip(), "" if index else "bold"))
    console.print()
    if any(each.difference.low is not None for each in comparisons):
        console.print(Text("In brackets: 95% intervals. A difference whose interval holds 0 may be chance.", "dim"))
    else:
        console.print(Text("There are too few sessions for an interval of the difference.", "dim"))


def _cell(estimate: Estimate, sign: str = "") -> str:
    if estimate.value is None:
        return "unknown"
    if estimate.low is None or estimate.high is None:
        return _number(estimate.value, sign)
    return f"{_number(estimate.value, sign)} ({_number(estimate.low, sign)} to {_number(estimate.high, sign)})"


def _number(value: float, sign: str) -> str:
    for size, unit in ((1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:{sign}.1f}{unit}"
    return f"{value:{sign}.{2 if abs(value) < 10 else 1}f}"
