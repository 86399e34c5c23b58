"""`audit --html`. The sessions go in as data, and the page's script filters them and shows a few at a time."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec

from touchjudge.auditing.compare import compare
from touchjudge.auditing.report import SessionReport
from touchjudge.pages.homes import is_home, shortener
from touchjudge.pages.models import model_names
from touchjudge.pages.page import write_page
from touchjudge.redaction import quote
from touchjudge.text import plural

Group = tuple[str, Sequence[SessionReport]]


def write_audit_page(
    path: Path,
    reports: Sequence[SessionReport],
    *,
    scope: Sequence[str] = (),
    unread: Sequence[str] = (),
    groups: Sequence[Group] = (),
) -> None:
    """`scope` has the paths and options that chose the sessions, and `groups` the two sides of a comparison."""
    models = model_names(report.model for report in reports)
    members = [{report.path for report in group} for _, group in groups]
    sessions = [
        _session(report, models[report.model])
        | {"groups": [letter for letter, paths in zip("AB", members, strict=False) if report.path in paths]}
        for report in reports
    ]
    compared = compare(groups[0][1], groups[1][1]) if groups and all(members) else []
    values = {
        "sessions": sessions,
        "days": sorted(session["day"] for session in sessions if session["day"]),
        "subagents": sum(bool(report.agent) for report in reports),
        "dismissed": sum(len(report.dismissed) for report in reports),
        "scope": [quote(each, 300) for each in scope],
        "gaps": [quote(each, 1200) for each in (*unread, *_gaps(reports))],
        "groups": [quote(name, 300) for name, _ in groups],
        "compared": msgspec.to_builtins(compared),
    }
    shortened = shortener({report.project for report in reports})
    scripts = ("dom.js", "selection.js", "totals.js", "sessions.js", "audit.js")
    write_page(path, "audit.html", scripts, **shortened(values))


def _session(report: SessionReport, model: str) -> dict[str, Any]:
    day = _day(report.started)
    return {
        "key": hashlib.sha256(report.path.encode(errors="replace")).hexdigest()[:10],
        "path": quote(report.path, 1000),
        "project": "~" if is_home(report.project) else report.project_name or "unknown",
        "request": report.request,
        "host": report.host,
        "subagent": bool(report.agent),
        "model": model,
        "started": report.started if day else 0,
        "day": str(day or ""),
        "week": str(day - timedelta(day.weekday())) if day else "unknown",
        "calls": report.tool_calls,
        "lines": report.last_line,
        "turns": report.turn_ends,
        "errors": report.errors,
        "findings": msgspec.to_builtins(report.findings),
    }


def _day(started: float | None) -> date | None:
    try:
        return datetime.fromtimestamp(started, UTC).date() if started else None
    except (ValueError, OverflowError, OSError):
        return None


def _gaps(reports: Sequence[SessionReport]) -> list[str]:
    broken = [f"{one.path}: skipped {plural(one.skipped_lines, 'broken line')}" for one in reports if one.skipped_lines]
    return broken + [f"{one.path}: could not check: {error}" for one in reports for error in one.errors]
