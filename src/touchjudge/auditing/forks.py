"""A fork copies the history of the session that it came from. An audit reports that history once."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from itertools import takewhile

import msgspec

from touchjudge.auditing.report import SessionReport, with_findings
from touchjudge.errors import InputError
from touchjudge.events import AssistantMessage, Event, Prompt, ToolCall, TurnEnd, Usage, call_of
from touchjudge.hosts.transcripts import open_transcript
from touchjudge.ledger.story import Dismissed, Explained

Family = dict[str, SessionReport]


def without_copies(reports: Mapping[str, SessionReport]) -> dict[str, SessionReport]:
    """By path. Of sessions that share a history, the one that ended first keeps it."""
    families: dict[Hashable, Family] = defaultdict(dict)
    for path, report in reports.items():
        if report.started and not report.agent:
            families[report.host, report.project_name, report.started, report.request][path] = report
    trimmed = dict(reports)
    for family in families.values():
        if len({(report.session, report.ended) for report in family.values()}) > 1:
            trimmed |= _trimmed(family)
    return trimmed


def _trimmed(family: Family) -> Family:
    seen: set[int] = set()
    trimmed: Family = {}
    for path in sorted(family, key=lambda path: (family[path].ended or 0, path)):
        try:
            events = [_Mark.of(event) for event in open_transcript(path).events()]
        except InputError:
            continue
        shared = _shared(events, seen)
        seen.update(mark.key for mark in events)
        trimmed[path] = report = _after(family[path], shared) if shared else family[path]
        # What the user dismissed in a copy stays dismissed in the session that keeps the history.
        for copy in (each for each in family[path].dismissed if each not in report.dismissed):
            trimmed = {name: _dismissed(each, copy) for name, each in trimmed.items()}
    return trimmed


class _Mark(msgspec.Struct, frozen=True):
    """An event, as far as it is the same in a copy."""

    key: int
    line: int
    calls: int
    usage: Usage
    ends_turn: bool

    @classmethod
    def of(cls, event: Event) -> "_Mark":
        call = call_of(event)
        words = event.text if isinstance(event, Prompt | AssistantMessage | TurnEnd) else ""
        key = hash((type(event), event.time, call and (call.id, call.command, call.paths), words))
        usage = event.usage if isinstance(event, AssistantMessage) else None
        return cls(key, event.line, isinstance(event, ToolCall), usage or Usage(), isinstance(event, TurnEnd))


def _shared(events: list[_Mark], seen: set[int]) -> list[_Mark]:
    """A fork takes over whole turns and then goes its own way. A mere copy of a file is audited as it is."""
    shared = list(takewhile(lambda mark: mark.key in seen, events))
    if len(shared) == len(events):
        return []
    while shared and not shared[-1].ends_turn:
        shared.pop()
    return shared


def _after(report: SessionReport, shared: list[_Mark]) -> SessionReport:
    last = max(mark.line for mark in shared)
    return with_findings(
        report,
        (finding for finding in report.findings if finding.line > last),
        tool_calls=max(0, report.tool_calls - sum(mark.calls for mark in shared)),
        dismissed=tuple(finding for finding in report.dismissed if finding.line > last),
        turn_ends=tuple(line for line in report.turn_ends if line > last),
        tokens=Usage(
            report.tokens.input - sum(mark.usage.input for mark in shared),
            report.tokens.output - sum(mark.usage.output for mark in shared),
        ),
    )


def _dismissed(report: SessionReport, copy: Dismissed) -> SessionReport:
    kept = tuple(each for each in report.findings if _gist(each) != _gist(copy))
    if len(kept) == len(report.findings):
        return report
    return with_findings(report, kept, dismissed=(*report.dismissed, copy))


def _gist(finding: Explained) -> Hashable:
    return finding.check, finding.request, finding.call, tuple(each.quote for each in finding.evidence)
