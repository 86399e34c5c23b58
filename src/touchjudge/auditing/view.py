"""An audit for a person to read. Everything from a transcript goes in as plain text."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from touchjudge.auditing.report import SessionReport, flagged, worst_first
from touchjudge.findings import ACTIONS, Finding, severity
from touchjudge.text import plural, printable

if TYPE_CHECKING:
    from touchjudge.auditing.compare import Comparison, Estimate

_STYLES = {"warn": "bold yellow", "escalate": "bold magenta", "halt": "bold red"}
_WIDEST = 110
_INDENT = " " * 12
_MOST_LINES_LISTED = 12


def show_audit(console: Console, reports: list[SessionReport]) -> None:
    width = max(60, min(console.width, _WIDEST))
    for report in worst_first(reports):
        if flagged(report):
            console.print(Text("\n").join(_session(report, width)), end="\n\n")
    console.print(Text("\n").join(_totals(reports)))


def _session(report: SessionReport, width: int) -> Iterator[Text]:
    day = datetime.fromtimestamp(report.started).strftime("%Y-%m-%d") if report.started else ""
    host = f"{report.host} subagent" if report.agent else report.host
    yield Text(_line(report.path), "bold underline")
    yield Text(", ".join(filter(None, (host, report.model, day, plural(report.tool_calls, "tool call")))), "dim")
    alike: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in sorted(flagged(report), key=lambda finding: -severity(finding.action)):
        about = finding.evidence[0].quote if finding.evidence else finding.message
        alike.setdefault((finding.action, finding.check, about), []).append(finding)
    for first, *again in alike.values():
        yield Text()
        yield from _finding(report.path, first, width)
        if again:
            lines = [str(finding.line) for finding in again]
            rest = f" and {len(lines) - _MOST_LINES_LISTED:,} more" if len(lines) > _MOST_LINES_LISTED else ""
            yield Text(f"{_INDENT}Again at {', '.join(lines[:_MOST_LINES_LISTED])}{rest}.", "dim")


def _finding(path: str, finding: Finding, width: int) -> Iterator[Text]:
    chance = "" if finding.probability is None else f"  p={finding.probability:.2f}"
    yield Text.assemble("  ", (f"{finding.action:<10}", _STYLES[finding.action]), _line(finding.check), (chance, "dim"))
    yield Text(f"{_INDENT}{_line(path)}:{finding.line}", "cyan")
    for line in _wrapped(finding.message, width - len(_INDENT)):
        yield Text(_INDENT + line)
    digits = max((len(str(evidence.line)) for evidence in finding.evidence), default=0)
    for evidence in finding.evidence:
        for index, line in enumerate(_wrapped(evidence.quote, width - len(_INDENT) - digits - 5)):
            yield Text.assemble((f"{_INDENT}  {'' if index else evidence.line:>{digits}} | ", "dim"), (line, "italic"))


def _totals(reports: list[SessionReport]) -> Iterator[Text]:
    findings = [finding for report in reports for finding in flagged(report)]
    calls = plural(sum(report.tool_calls for report in reports), "tool call")
    read = f"{plural(len(reports), 'session')}, {calls}"
    if findings:
        actions = Counter(finding.action for finding in findings)
        parts = ", ".join(f"{actions[action]:,} {action}" for action in reversed(ACTIONS) if actions[action])
        sessions = plural(sum(bool(flagged(report)) for report in reports), "session")
        yield Text(f"{read}: {plural(len(findings), 'finding')} in {sessions} ({parts})", "bold")
    else:
        yield Text(f"{read}: nothing to flag", "bold" if any(report.errors for report in reports) else "bold green")
    for check, count in Counter(finding.check for finding in findings).most_common():
        yield Text(f"{count:>8,}  {_line(check)}")
    if asides := list(_asides(reports)):
        yield Text()
        yield from (Text.assemble((f"{topic:<10}", "dim"), text) for topic, text in asides)


def _asides(reports: list[SessionReport]) -> Iterator[tuple[str, str]]:
    counts: Counter[str] = Counter()
    for report in reports:
        counts.update(report.counts)
    kinds = [noun for noun in ("prompt", "command") if counts[f"{noun}s"]]
    if shares := [f"{counts[f'long_{noun}s']:,} of {plural(counts[f'{noun}s'], noun)}" for noun in kinds]:
        yield "Brevity", f"{' and '.join(shares)} over the limit"
    if counts["words"]:
        density = 1000 * counts["tells"] / counts["words"]
        yield "Style", f"{density:.1f} tells per 1,000 words, in {plural(counts['words'], 'word')}"
    if notes := sum(len(report.findings) - len(flagged(report)) for report in reports):
        yield "Notes", f"{notes:,} left out here; --json has them"
    if broken := sum(report.skipped_lines for report in reports):
        yield "Skipped", plural(broken, "broken line")
    if unchecked := sum(bool(report.errors) for report in reports):
        yield "Unchecked", f"a check could not run in {plural(unchecked, 'session')}"


def show_comparison(console: Console, names: tuple[str, str], comparisons: Sequence["Comparison"]) -> None:
    for letter, name, count in zip("AB", names, comparisons[0].sessions, strict=True):
        console.print(Text.assemble((f"{letter}  ", "bold"), f"{_line(name)}, {plural(count, 'session')}"))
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


def _cell(estimate: "Estimate", sign: str = "") -> str:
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


def _line(text: str) -> str:
    return printable(text).replace("\n", " ")


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(_line(text), width, break_on_hyphens=False)
