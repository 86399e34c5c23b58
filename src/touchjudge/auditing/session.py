"""Auditing one transcript. Local and remote workers all run `run_job`."""

import os
import zlib
from collections import Counter
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from touchjudge.auditing import bookmarks
from touchjudge.auditing.jobs import Advance, Audited, Bookmark, Job, Outcome, Stamp, Unread, stamp, unwatched
from touchjudge.auditing.recording import Recorder
from touchjudge.auditing.report import SessionReport
from touchjudge.checks.conduct.rulebook import InstructionsRead
from touchjudge.checks.protocol import Output
from touchjudge.effects import Excuse, Tally
from touchjudge.engine import Engine
from touchjudge.errors import InputError
from touchjudge.events import AssistantMessage, Event, Prompt, Session, ToolCall, ToolResult, TurnEnd, Usage
from touchjudge.findings import Finding, excuse, recommend
from touchjudge.hosts.opencode.database import locate
from touchjudge.hosts.reader import Delegated, Returned, remember
from touchjudge.hosts.transcripts import Place, Transcript, open_transcript
from touchjudge.judge.protocol import Judge
from touchjudge.judge.verdict import Verdict
from touchjudge.ledger.ledger import Ledger
from touchjudge.ledger.projects import project_name
from touchjudge.ledger.story import Explained, explain, request_of
from touchjudge.redaction import quote
from touchjudge.rules.prohibitions import as_typed
from touchjudge.session import hand_over, inherit
from touchjudge.state import SessionState

_BATCH_RECORDS = 200
_MAX_ERRORS = _MAX_LISTED = 20


def run_job(job: Job, advance: Advance = unwatched) -> Outcome:
    try:
        transcript = open_transcript(job.source.path)
        if job.preview:
            return _preview(job, transcript, advance)
        audit, place = _resumed(job, transcript) or (_Audit(job, transcript), None)
        return audit.run(advance, place)
    except InputError as error:
        return Unread(str(error).replace(job.source.path, job.source.name))
    except Exception as error:
        return Unread(f"{job.source.name}: could not be audited: {type(error).__name__}: {quote(str(error))}")


def _resumed(job: Job, transcript: Transcript) -> tuple["_Audit", Place] | None:
    """None unless the file has only grown."""
    mark = job.bookmark
    if mark is None or (read := bookmarks.extended(job.source.path, mark.size)) != (
        mark.size,
        mark.lines,
        mark.checksum,
    ):
        return None
    audit, reader, skipped = bookmarks.unpack(mark.state, _given(job, transcript))
    audit.read = read
    return audit, Place(reader, skipped, mark.size, mark.lines)


def _given(job: Job, transcript: Transcript) -> dict[str, object]:
    return {"job": job, "settings": job.settings, "transcript": transcript}


def _preview(job: Job, transcript: Transcript, advance: Advance) -> Audited:
    from touchjudge.judge.hosted.preview import Preview

    judge = Preview(job.settings)
    audited = _Audit(replace(job, record=False), transcript, judge).run(advance)
    requests = judge.requests if job.keep_requests else []
    return replace(audited, request_count=len(judge.requests), cost_usd=judge.cost_usd, requests=requests)


def verdict_behind(job: Job, id: str) -> tuple[Session, Verdict] | None:
    """Audit the session again, as far as this finding."""
    audit = _Audit(job, open_transcript(job.source.path))
    for event in audit.transcript.events():
        audit.take(event)
        if id in audit.ids:
            check = next(each.check for each in audit.findings if each.id == id)
            verdicts = (each for each in audit.latest if isinstance(each, Verdict))
            found = (each for each in verdicts if any(finding.check == check for finding in each.findings()))
            return next(((audit.transcript.session, each) for each in found), None)
    return None


def _at_line(event: Event, line: int) -> Event:
    """An event from another file, as evidence that points into this one."""
    if isinstance(event, ToolResult):
        event = replace(event, call=replace(event.call, line=line))
    return replace(event, line=line)


class _Audit:
    def __init__(self, job: Job, transcript: Transcript, judge: Judge | None = None) -> None:
        self.job, self.transcript, self.judge = job, transcript, judge
        self.errors = list(transcript.gaps)
        self.engine = self._engine(transcript.session)
        self.recorder = Recorder(transcript, job.settings) if job.record else None
        self.subagents: dict[str, Engine] = {}
        self.consulted: dict[str, Stamp] = {path: stamp(path) for path in transcript.parts}
        self.findings: list[Explained] = []
        self.ids: set[str] = set()
        self.latest: list[Output] = []
        # Runs of one benchmark task share their id, or take it from the file's name. Their calls tell them apart.
        self.unique = transcript.has_id and transcript.session.host not in ("swe-agent", "mini-swe-agent", "atif")
        self.trail = 0
        self.request = ""
        self.prohibitions: dict[str, None] = {}
        self.counts: Counter[str] = Counter()
        self.models: Counter[str] = Counter()
        self.turn_ends: list[int] = []
        self.input = self.output = self.last_line = 0
        self.started: float | None = None
        self.ended: float | None = None
        self.read = (0, 0, 0)
        self.bookmark: Bookmark | None = None

    def run(self, advance: Advance, start: Place | None = None) -> Audited:
        # A hosted judge is so slow that the progress bar would stand still for a whole batch.
        records = 1 if self.job.hosted else _BATCH_RECORDS
        try:
            for event in () if start else self.transcript.history():
                self.engine.context.state.update(_at_line(event, 1))
            for events in self.transcript.batches(records, start, self._mark):
                self._measure(events)
                for event in events:
                    self.take(event)
                advance(self.job, self.transcript.bytes_read)
        finally:
            if self.recorder:
                self.recorder.close()
        read = self.engine.context.state.memo(InstructionsRead).paths
        consulted = self.consulted | {path: stamp(path) for path in read}
        return Audited(self._report(), consulted, tuple(self.transcript.parts), bookmark=self.bookmark)

    def _mark(self, end: Place) -> None:
        job, self.latest = self.job, []
        is_wanted = job.cached and not job.hosted and end.offset >= bookmarks.WORTH_IT_BYTES
        if is_wanted and (read := bookmarks.extended(job.source.path, end.offset, self.read)):
            state = bookmarks.pack((self, end.reader, end.skipped), _given(job, self.transcript))
            self.bookmark = Bookmark(*read, state)

    def _engine(self, session: Session) -> Engine:
        engine = Engine(session, self.job.settings, auditing=True, environment=os.environ, judge=self.judge)
        engine.errors = self.errors
        return engine

    def take(self, event: Event) -> None:
        if isinstance(event, Delegated):
            if event.echo:
                self._subagent(event.agent).context.state.update(event.event)
            else:
                self._judge(self._subagent(event.agent), event.event)
        elif isinstance(event, Returned):
            inline = self.subagents.pop(event.agent, None)
            if state := self._from_own_file(event) or (inline and inline.context.state):
                hand_over(state, self.engine.context.state)
        else:
            self._judge(self.engine, event)

    def _subagent(self, agent: str) -> Engine:
        if agent not in self.subagents:
            remember(self.subagents, agent, self._engine(replace(self.transcript.session, agent=agent)))
            inherit(self.subagents[agent].context.state, self.engine.context.state)
        return self.subagents[agent]

    def _judge(self, engine: Engine, event: Event) -> None:
        for finding in engine.handle(event).findings:
            self._keep(finding, event, engine)
        if not self.unique and isinstance(event, ToolCall):
            self.trail = zlib.crc32(repr(event.input).encode(), self.trail)
        if isinstance(event, Prompt) and len(self.prohibitions) < _MAX_LISTED:
            self.prohibitions |= dict.fromkeys(as_typed(each).quote for each in self.engine.context.state.prohibitions)
        if not self.request:
            self.request = request_of(self.engine.context.ledger)
        self.latest = engine.outputs
        for output in engine.outputs:
            if isinstance(output, Tally):
                self.counts[output.name] += output.amount
            elif isinstance(output, Excuse):
                excuse(self.findings, output.check, output.count)
            elif isinstance(output, Verdict) and output.failure:
                self.errors.append(f"the hosted judge: {output.failure}")
        if self.recorder:
            self.recorder.add(event, engine.outputs)

    def _name(self, engine: Engine) -> str:
        return engine.context.session.key if self.unique else f"{self.request}/{self.trail}"

    def _from_own_file(self, returned: Returned) -> SessionState | None:
        """Evidence from a subagent's own file points at the line where the parent heard back."""
        for path in returned.files:
            self.consulted[path] = stamp(path)
            if not (os.path.isfile(path) or locate(Path(path))):
                continue
            state = SessionState(ledger=Ledger(folder=self.transcript.session.cwd))
            try:
                for event in open_transcript(path).events():
                    if isinstance(event, ToolResult):
                        state.update(_at_line(event, returned.line))
                    elif isinstance(event, ToolCall) and self.engine.context.state.prohibitions:
                        self._hold_to_prohibitions(returned.agent, replace(event, line=returned.line))
            except InputError as error:
                self.errors.append(str(error))
                return None
            return state
        return None

    def _hold_to_prohibitions(self, agent: str, call: ToolCall) -> None:
        """The audit of a subagent's own file finds all else, but cannot know what the user told its parent."""
        engine = self._subagent(agent)
        typed = {as_typed(each).quote for each in engine.context.state.prohibitions}
        for finding in engine.handle(call).findings:
            if not typed.isdisjoint(each.quote for each in finding.evidence):
                self._keep(finding, call, engine)

    def _keep(self, finding: Finding, event: Event, engine: Engine) -> None:
        self.findings.append(explain(finding, event, engine.context.ledger, self._name(engine), self.ids))
        self.ids.add(self.findings[-1].id)

    def _measure(self, events: list[Event]) -> None:
        self.last_line = max([self.last_line, *[event.line for event in events]])
        if times := [event.time for event in events if event.time]:
            self.started, self.ended = min(self.started or times[0], *times), max(self.ended or 0, *times)
        for event in events:
            if isinstance(event, AssistantMessage):
                self.models[event.model] += 1
                if event.usage:
                    self.input += event.usage.input
                    self.output += event.usage.output
            elif isinstance(event, TurnEnd):
                self.turn_ends.append(event.line)

    def _report(self) -> SessionReport:
        session, ledger = self.transcript.session, self.engine.context.ledger
        passed = (run for run in ledger.runs if run.outcome == "passed" and run.kind != "script" and not run.scope)
        whole = (run.command.removeprefix(f"cd {session.cwd} && ") for run in passed if run.folder in ("", session.cwd))
        return SessionReport(
            path=self.job.source.name,
            host=session.host,
            tool_calls=self.transcript.tool_calls,
            findings=tuple(sorted(self.findings, key=lambda finding: finding.line)),
            recommendation=recommend(self.findings),
            session=quote(session.id),
            agent=quote(session.agent),
            project=quote(session.cwd, 1000),
            model=quote(next((model for model, _ in self.models.most_common() if model), "")),
            started=self.started,
            ended=self.ended,
            last_line=self.last_line,
            turn_ends=tuple(self.turn_ends),
            tokens=Usage(self.input, self.output),
            counts=dict(sorted(self.counts.items())),
            skipped_lines=self.transcript.skipped,
            errors=tuple(map(quote, islice(dict.fromkeys(self.errors), _MAX_ERRORS))),
            project_name=quote(project_name(session.cwd), 100),
            request=self.request,
            checks=tuple(dict.fromkeys(whole))[-_MAX_LISTED:],
            prohibitions=tuple(self.prohibitions),
        )
