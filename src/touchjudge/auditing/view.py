"""An audit for a person to read, in about 60 lines. Everything from a transcript goes in as plain text."""

import os
import textwrap
import time
from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from touchjudge.auditing.advice import next_steps
from touchjudge.auditing.ranking import Pattern, ranked
from touchjudge.auditing.report import SessionReport, flagged, title
from touchjudge.findings import ACTIONS
from touchjudge.text import one_line, plural, printable

TOP = 5
_STYLES = {"note": "bold", "warn": "bold yellow", "escalate": "bold magenta", "halt": "bold red"}
_WIDEST = 120
_INDENT = " " * 4
_PROJECTS = 5


def show_audit(console: Console, reports: list[SessionReport], top: int | None = TOP, *, notes: bool = False) -> None:
    """With no `top`, every finding is shown in full, and every project."""
    width = max(60, min(console.width, _WIDEST)) if console.is_terminal else _WIDEST
    patterns = ranked(reports, notes=notes, fold=top is not None)
    parts = [_totals(reports), *(_finding(each, width, brief=top is not None) for each in patterns[:top])]
    if patterns:
        rest = sum(1 + len(each.others) for each in patterns[top:]) if top is not None else 0
        more = f"{rest:,} more: --all, --top N, --check NAME. " * bool(rest)
        parts.append(iter([Text(f"{more}`touchjudge why ID` explains one, `touchjudge dismiss ID` drops it.", "dim")]))
    parts += [_projects(reports, width, top and _PROJECTS), _asides(reports), _steps(reports, width)]
    console.print(Text("\n\n").join(Text("\n").join(lines) for part in parts if (lines := list(part))))


def _totals(reports: list[SessionReport]) -> Iterator[Text]:
    findings = [finding for report in reports for finding in flagged(report)]
    read = f"{plural(len(reports), 'session')}, {plural(sum(report.tool_calls for report in reports), 'tool call')}"
    if findings:
        actions = Counter(finding.action for finding in findings)
        parts = ", ".join(f"{actions[action]:,} {action}" for action in reversed(ACTIONS) if actions[action])
        sessions = plural(sum(bool(flagged(report)) for report in reports), "session")
        yield Text(f"{read}: {plural(len(findings), 'finding')} in {sessions} ({parts})", "bold")
    else:
        yield Text(f"{read}: nothing to flag", "bold" if any(report.errors for report in reports) else "bold green")
    days = sorted({time.strftime("%Y-%m-%d", time.localtime(each.started)) for each in reports if each.started})
    hosts = ", ".join(f"{host} {count:,}" for host, count in Counter(each.host for each in reports).most_common())
    span = " to ".join(dict.fromkeys((*days[:1], *days[-1:])))
    yield Text(
        "; ".join(filter(None, (plural(len({each.project_name for each in reports}), "project"), span, hosts))), "dim"
    )


def _finding(pattern: Pattern, width: int, *, brief: bool) -> Iterator[Text]:
    report, finding, others = pattern
    sessions = len({report.path, *(each.path for each in others)})
    again = f"  and {len(others):,} like it{f', in {sessions:,} sessions' * (sessions > 1)}" * bool(others)
    head = (f"{finding.action}  ", _STYLES[finding.action])
    yield Text.assemble(head, _line(finding.check), "  ", (finding.id, "cyan"), (again, "dim"))
    room = width - len(_INDENT)
    yield Text(_INDENT + _line(title(report, room)), "dim")
    yield from (Text(_INDENT + line) for line in _wrapped(finding.message, room, 2 if brief else None))
    if finding.call and not brief:
        yield Text(f"{_INDENT}The agent {_line(finding.call)}")
    shown = finding.evidence[: 2 if brief else None]
    digits = max((len(str(evidence.line)) for evidence in shown), default=0)
    for evidence in shown:
        quoted = evidence.quote.replace(f"{report.project}/", "") if len(report.project) > 1 else evidence.quote
        for index, line in enumerate(_wrapped(quoted, room - digits - 5, 1 if brief else None)):
            yield Text.assemble((f"{_INDENT}  {'' if index else evidence.line:>{digits}} | ", "dim"), (line, "italic"))
    home = f"{os.path.expanduser('~')}/"
    path = f"~/{report.path.removeprefix(home)}" if report.path.startswith(home) else report.path
    yield Text(f"{_INDENT}{one_line(path)}:{finding.line}", "dim")


def _projects(reports: list[SessionReport], width: int, most: int | None) -> Iterator[Text]:
    checks: dict[str, Counter[str]] = {}
    for report in reports:
        checks.setdefault(report.project_name, Counter()).update(
            each.check.partition(".")[2] for each in flagged(report)
        )
    sessions, names = Counter(each.project_name for each in reports), [name for name in checks if checks[name]]
    names.sort(key=lambda name: -checks[name].total())
    if len(reports) < 2 or not names:
        return
    yield Text(f"By project{f' (the {most} with most, of {len(names):,})' * bool(most and len(names) > most)}", "bold")
    column = min(24, max(len(name or "unknown") for name in names[:most]))
    for name in names[:most]:
        counted = f"{checks[name].total():>3,} in {plural(sessions[name], 'session')}"
        start = f"  {_line(name or 'unknown')[:column]:<{column}}  {counted}: "
        listed = ", ".join(f"{count:,} {_line(check)}" for check, count in checks[name].most_common())
        yield Text(start + _wrapped(listed, width - len(start), 1)[0] if most else start + listed)


def _asides(reports: Sequence[SessionReport]) -> Iterator[Text]:
    counts: Counter[str] = Counter()
    for report in reports:
        counts.update(report.counts)
    kinds = [noun for noun in ("prompt", "command") if counts[f"long_{noun}s"]]
    habits = [f"{counts[f'long_{noun}s']:,} of {plural(counts[f'{noun}s'], noun)} too long" for noun in kinds]
    habits += [f"{1000 * counts['tells'] / counts['words']:.1f} style tells per 1,000 words"] if counts["tells"] else []
    left_out = {
        "note": sum(len(each.findings) - len(flagged(each)) for each in reports),
        "dismissed finding": sum(finding.action != "note" for each in reports for finding in each.dismissed),
        "broken line": sum(each.skipped_lines for each in reports),
    }
    if habits:
        yield Text(f"Also: {', '.join(habits)}.", "dim")
    if said := [plural(count, noun) for noun, count in left_out.items() if count]:
        yield Text(f"Left out: {', '.join(said)}.", "dim")
    if unchecked := sum(bool(report.errors) for report in reports):
        yield Text(f"A check could not run in {plural(unchecked, 'session')}.", "bold")


def _steps(reports: Sequence[SessionReport], width: int) -> Iterator[Text]:
    for number, step in enumerate(next_steps(reports), 1):
        if number == 1:
            yield Text("What to do next", "bold")
        first, *rest = _wrapped(f"{step.why}:", width - 5, 2)
        yield from (Text(line) for line in (f"  {number}. {first}", *(f"     {each}" for each in rest)))
        yield Text(f"       {_line(step.command)}", "cyan")


def _line(text: str) -> str:
    return printable(text).replace("\n", " ")


def _wrapped(text: str, width: int, most: int | None) -> list[str]:
    lines = textwrap.wrap(_line(text), width, break_on_hyphens=False)
    if most is None or len(lines) <= most:
        return lines
    return [*lines[: most - 1], f"{' '.join(lines[most - 1 :])[: width - 3]}..."]
