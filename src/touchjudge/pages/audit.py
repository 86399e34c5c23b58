"""`audit --html`. The sessions go in as data, and the page's script shows a few at a time."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec

from touchjudge.auditing.report import SessionReport, worst_first
from touchjudge.pages.page import write_page
from touchjudge.redaction import quote


def write_audit_page(path: Path, reports: Sequence[SessionReport]) -> None:
    write_page(path, "audit.html", ("audit.js",), sessions=[_session(report) for report in worst_first(list(reports))])


def _session(report: SessionReport) -> dict[str, Any]:
    day = datetime.fromtimestamp(report.started, UTC).date() if report.started else None
    return {
        "path": quote(report.path, 1000),
        "host": report.host,
        "model": report.model or "unknown",
        "day": str(day or ""),
        "week": str(day - timedelta(day.weekday())) if day else "unknown",
        "calls": report.tool_calls,
        "lines": report.last_line,
        "turns": report.turn_ends,
        "errors": report.errors,
        "findings": msgspec.to_builtins(report.findings),
    }
