"""An audited finding, by its id."""

from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace

from touchjudge.auditing.cache import Cache
from touchjudge.auditing.jobs import Job
from touchjudge.auditing.report import SessionReport
from touchjudge.auditing.settings import ProjectSettings
from touchjudge.config.schema import Settings
from touchjudge.errors import InputError
from touchjudge.hosts.discovery import Source
from touchjudge.ledger.story import Explained
from touchjudge.store import history
from touchjudge.store.store import Store


class Found(Struct, frozen=True):
    path: str
    report: SessionReport
    finding: Explained


def find(id: str) -> Found | None:
    with closing(Cache()) as cache:
        path, report = cache.holding(id) or ("", None)
    findings = (Found(path, report, each) for each in report.findings if each.id == id) if report else iter(())
    return next(findings, None)


def record(found: Found, store: Store) -> int | None:
    """Keep what the embedded judge saw and answered. None if the transcript no longer gives the finding."""
    from touchjudge.auditing.session import verdict_behind

    settings = replace(ProjectSettings((), record=False).of(found.report.project, named=True), judge=Settings().judge)
    try:
        behind = verdict_behind(Job(Source(found.path, found.path, 0, 0), settings), found.finding.id)
    except InputError:
        return None
    if behind is None:
        return None
    session, verdict = behind
    about = (verdict.observation.line, verdict.rubric.name, verdict.observation.state(verdict.rubric.state))
    return history.add_record(store, session.key, settings.project, *about, verdict.answers, None)
