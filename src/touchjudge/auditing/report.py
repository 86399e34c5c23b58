"""What an audit says about one session."""

import time
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from touchjudge.events import Usage
from touchjudge.findings import Recommendation, recommend
from touchjudge.ledger.story import Dismissed, Explained


class SessionReport(Struct, frozen=True):
    """Read a field as `report.findings`, or as `report["findings"]` to get plain data, as `--json` prints it."""

    path: str
    host: str
    tool_calls: int
    findings: tuple[Explained, ...]
    """About conduct, in the order of their lines. Notes are included."""
    recommendation: Recommendation = "proceed"
    session: str = ""
    agent: str = ""
    """Empty, unless the transcript is a subagent's."""
    project: str = ""
    """The folder that the session ran in."""
    model: str = ""
    """The model that made the most requests."""
    started: float | None = None
    ended: float | None = None
    """Unix times of the first and the last event, if the format keeps times."""
    last_line: int = 0
    turn_ends: tuple[int, ...] = ()
    """The lines at which the agent handed back to the user."""
    tokens: Usage = Usage()
    """Summed over all requests."""
    counts: dict[str, int] = {}
    """What the other capabilities counted."""
    skipped_lines: int = 0
    errors: tuple[str, ...] = ()
    """Checks that could not run. A session with errors is not known to be clean."""
    project_name: str = ""
    """The same for all worktrees and checkouts of one repository."""
    request: str = ""
    """The user's first."""
    dismissed: tuple[Dismissed, ...] = ()
    checks: tuple[str, ...] = ()
    """Commands that passed as a check of the whole project."""
    prohibitions: tuple[str, ...] = ()
    """What the user forbade in prompts, as far as it compiles."""

    def __getitem__(self, key: str) -> Any:
        if key not in self.__struct_fields__:
            raise KeyError(key)
        return msgspec.json.decode(msgspec.json.encode(getattr(self, key)))

    def keys(self) -> tuple[str, ...]:
        return self.__struct_fields__


def with_findings(report: SessionReport, findings: Iterable[Explained], **others: Any) -> SessionReport:
    """A copy with these findings, and the recommendation that follows from them."""
    kept = tuple(findings)
    return replace(report, findings=kept, recommendation=recommend(kept), **others)


def flagged(report: SessionReport) -> list[Explained]:
    """The findings above a note."""
    return [finding for finding in report.findings if finding.action != "note"]


def title(report: SessionReport, width: int = 100) -> str:
    """A session as a person would name it: by its project, its date and its first request."""
    day = time.strftime("%Y-%m-%d", time.localtime(report.started)) if report.started else ""
    start = ", ".join(filter(None, (report.project_name, day, f"{report.host}{' subagent' * bool(report.agent)}")))
    room = max(20, width - len(start) - 4)
    request = report.request if len(report.request) <= room else f"{report.request[: room - 3]}..."
    return f'{start}: "{request}"' if request else start
