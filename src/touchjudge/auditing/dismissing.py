"""Taking dismissed findings out of reports. The cache keeps them, so a dismissal can be undone."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from msgspec.structs import asdict, replace

from touchjudge import dismissals, paths
from touchjudge.auditing.report import SessionReport, with_findings
from touchjudge.dismissals import Dismissal
from touchjudge.errors import InputError
from touchjudge.hosts.discovery import is_local
from touchjudge.ledger.projects import project_name
from touchjudge.ledger.story import Dismissed, Explained


def sieve(problems: list[str]) -> Callable[[SessionReport], SessionReport]:
    """It goes by the user's file, and the baselines of the current project and of the session's."""

    @cache
    def read(path: Path, project: str = "") -> list[Dismissal]:
        try:
            return [replace(each, project=each.project or project) for each in dismissals.read(path)]
        except InputError as error:
            problems.append(f"{error} (the file is ignored)")
            return []

    @cache
    def standing(cwd: str) -> dict[str, list[Dismissal]]:
        """By id. Those of a whole check have none."""
        roots = {paths.project_root(Path(each)) for each in (str(Path.cwd()), cwd) if is_local(each)}
        files = [root / dismissals.BASELINE for root in roots if (root / dismissals.BASELINE).is_file()]
        shared = (each for file in files for each in read(file, project_name(str(file.parent))))
        by_id: dict[str, list[Dismissal]] = {}
        for each in (*read(dismissals.own_file()), *shared):
            by_id.setdefault(each.id.lower(), []).append(each)
        return by_id

    def sifted(report: SessionReport) -> SessionReport:
        if not (by_id := standing(report.project)):
            return report
        kept, dismissed = list[Explained](), list[Dismissed]()
        for found in report.findings:
            about = (found.id, found.check, found.file, report.project_name)
            covering = (each for id in (found.id, "") for each in by_id.get(id, ()) if each.covers(*about))
            if dismissal := next(covering, None):
                dismissed.append(Dismissed(**asdict(found), reason=dismissal.why))
            else:
                kept.append(found)
        return with_findings(report, kept, dismissed=tuple(dismissed))

    return sifted
