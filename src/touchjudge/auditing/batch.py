"""Auditing many transcripts: find them, take what the cache has, and run the rest."""

import os
import shutil
import sys
import tempfile
import warnings
from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import BinaryIO, Self

from msgspec import Struct
from msgspec.structs import replace

from touchjudge.auditing.cache import Cache
from touchjudge.auditing.dismissing import sieve
from touchjudge.auditing.forks import without_copies
from touchjudge.auditing.jobs import Advance, Audited, Job, Outcomes, Unread, unwatched
from touchjudge.auditing.report import SessionReport
from touchjudge.auditing.settings import ProjectSettings
from touchjudge.errors import InputError
from touchjudge.hosts import discovery
from touchjudge.hosts.discovery import Source
from touchjudge.hosts.rows import NoTranscriptError
from touchjudge.hosts.transcripts import open_transcript

Location = str | os.PathLike[str]


class Options(Struct, frozen=True):
    constraints: tuple[str, ...] = ()
    since: float | None = None
    project: Path | None = None
    jobs: int | None = 1
    scheduler: str = ""
    cache: bool = True
    record: bool = False


class Batch:
    """Inside `with`: `add` paths or `add_own` sessions, `preview` if the judge is hosted, then `run`."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.settings = ProjectSettings(options.constraints, record=options.record)
        self.jobs: list[Job] = []
        self.unread: list[Unread] = []
        self.reports: dict[str, SessionReport | None] = {}
        """By absolute path, in the order found. None until it is audited."""
        self._keys: dict[str, tuple[str, str]] = {}
        self._held = ExitStack()
        self._cache = self._held.enter_context(closing(Cache())) if options.cache else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    @property
    def hosted(self) -> list[Job]:
        """The jobs whose settings name a hosted judge. The user may have chosen one for some projects only."""
        return [job for job in self.jobs if job.hosted]

    def add(self, locations: Iterable[Location]) -> list[str]:
        """Returns the keys in `reports` of the transcripts that were found."""
        return [source.path for source in self._sources(locations) if self._admit(source, named=True)]

    def add_own(self) -> None:
        problems: list[str] = []
        for source in self._sources(discovery.own_files(os.environ, problems)):
            self._admit(source, named=False)
        self.unread += map(Unread, problems)

    def add_checkpoints(self, folder: Path, base: str = "") -> list[str]:
        """The sessions in the refs of the repository around `folder`. Returns their keys, as `add` does."""
        from touchjudge.auditing.checkpoints import Checkpoints

        checkpoints = Checkpoints(folder)
        sources = checkpoints.sources(base, self._scratch())
        self.unread += (Unread(message, foreign=True) for message in checkpoints.left_out)
        return [source.path for source in sources if self._admit(source, named=True)]

    def preview(self, advance: Advance = unwatched, *, keep_requests: bool = False) -> Generator[Audited, None, None]:
        """What the jobs would send to a hosted judge. Nothing is sent."""
        jobs = [replace(job, preview=True, keep_requests=keep_requests) for job in self.hosted]
        with closing(self._outcomes(jobs, advance)) as outcomes:
            for job, outcome in outcomes:
                advance(job, None)
                if isinstance(outcome, Audited):
                    yield outcome

    def run(self, advance: Advance = unwatched) -> list[SessionReport]:
        with closing(self._outcomes(self.jobs, advance)) as outcomes:
            for job, outcome in outcomes:
                advance(job, None)
                if isinstance(outcome, Unread):
                    self.unread.append(outcome)
                    continue
                self.reports[job.source.path] = outcome.report
                if self._cache and job.source.path in self._keys:
                    self._cache.put(_as_cached(job.source), *self._keys[job.source.path], job.settings, outcome)
        sifted = sieve(self.settings.more_problems)
        self.reports |= without_copies({path: sifted(report) for path, report in self.reports.items() if report})
        return [report for report in self.reports.values() if report is not None]

    def _outcomes(self, jobs: Sequence[Job], advance: Advance) -> Outcomes:
        if jobs and self.options.scheduler:
            from touchjudge.auditing.cluster import run_on_cluster

            yield from run_on_cluster(jobs, self.options.scheduler)
        elif jobs:
            from touchjudge.auditing.workers import run_locally

            # The store takes one writer at a time.
            yield from run_locally(jobs, 1 if self.options.record else self.options.jobs, advance)

    def _sources(self, locations: Iterable[Location]) -> Iterable[Source]:
        for name in (os.fspath(location) for location in locations):
            problems: list[str] = []
            in_folder = os.path.isdir(name)
            for path in discovery.files_under(Path(name), problems) if in_folder else [Path(name)]:
                try:
                    if name == "-":
                        yield self._spooled(name, sys.stdin.buffer)
                    elif path.is_fifo():
                        yield self._spooled(name, self._held.enter_context(path.open("rb")))
                    else:
                        yield from discovery.sources_in(path)
                except InputError as error:
                    self.unread.append(Unread(str(error), isinstance(error, NoTranscriptError)))
                except OSError as error:
                    problems.append(f"{path}: {error.strerror}")
            self.unread += map(Unread, problems)

    def _scratch(self) -> Path:
        return Path(self._held.enter_context(tempfile.TemporaryDirectory(prefix="touchjudge-")))

    def _spooled(self, name: str, stream: BinaryIO) -> Source:
        """A pipe can be read only once, and a transcript is read for its format first."""
        path = self._scratch() / "piped"
        with path.open("wb") as file:
            shutil.copyfileobj(stream, file)
        return Source(name, str(path), float("inf"), path.stat().st_size, piped=True)

    def _admit(self, source: Source, *, named: bool) -> bool:
        since, project = self.options.since, self.options.project
        try:
            wanted = (since is None or discovery.active_since(source, since)) and (
                project is None or discovery.ran_in(source, project)
            )
            if wanted and source.path not in self.reports:
                self.reports[source.path] = self._cached_or_queued(source, named)
        except InputError as error:
            message = str(error).replace(source.path, source.name)
            self.unread.append(Unread(message, isinstance(error, NoTranscriptError)))
            return False
        except OSError as error:
            self.unread.append(Unread(f"{source.name}: {error.strerror}"))
            return False
        return wanted

    def _cached_or_queued(self, source: Source, named: bool) -> SessionReport | None:
        cache = None if source.piped or self.options.record else self._cache
        key = cache.key(source) if cache else ""
        found = cache and cache.get(_as_cached(source), key, lambda cwd: self.settings.of(cwd, named=named))
        known, is_current = found or (None, False)
        if known and is_current:
            self._absorb(known.parts)
            return replace(known.report, path=source.name)
        transcript = open_transcript(source.path)
        cwd = transcript.session.cwd
        self._absorb(transcript.parts)
        settings, bookmark = self.settings.of(cwd, named=named), known.bookmark if known else None
        is_kept = cache is not None and not self.options.scheduler
        self.jobs.append(
            Job(source, settings, self.options.record, cached=is_kept, bookmark=bookmark if is_kept else None)
        )
        if cache:
            self._keys[source.path] = key, cwd
        return None

    def _absorb(self, parts: Sequence[str]) -> None:
        """A file that continues a session is audited with it, and gets no report of its own."""
        if parts:
            self.reports |= dict.fromkeys(filter(os.path.isfile, parts))
            self.jobs = [job for job in self.jobs if job.source.path not in parts]


def _as_cached(source: Source) -> Source:
    return replace(source, path=source.lasting or source.path)


def audit(
    paths: Location | Iterable[Location] | None = None,
    *,
    constraints: Iterable[str] = (),
    jobs: int = 1,
    cache: bool = True,
    yes: bool = False,
) -> list[SessionReport]:
    """Audit these files and folders, or with None the hosts' own sessions. Reports come in the order found.

    A file that is no transcript gives a warning and is left out. A path that cannot be read raises InputError, and so
    does a hosted judge in the settings unless `yes` accepts its cost.
    """
    sentences = (constraints,) if isinstance(constraints, str) else tuple(constraints)
    with Batch(Options(sentences, jobs=jobs, cache=cache)) as batch:
        if paths is None:
            batch.add_own()
        else:
            batch.add([paths] if isinstance(paths, str | os.PathLike) else paths)
        _raise_unread(batch)
        if batch.hosted and not yes:
            cost = sum(audited.cost_usd for audited in batch.preview())
            raise InputError(f"The settings name a hosted judge, which would cost about ${cost:.4f}. Pass yes=True.")
        reports = batch.run()
        _raise_unread(batch)
    for message in [*batch.settings.problems(), *(unread.message for unread in batch.unread)]:
        warnings.warn(message, stacklevel=2)
    return reports


def _raise_unread(batch: Batch) -> None:
    if messages := [unread.message for unread in batch.unread if not unread.foreign]:
        raise InputError("\n".join(messages))
