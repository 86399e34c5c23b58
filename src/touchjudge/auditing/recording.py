"""Putting an audit's answers into the store, for labelling, and never twice."""

from collections.abc import Sequence

from touchjudge.auditing.jobs import digest
from touchjudge.checks.protocol import Output
from touchjudge.config.schema import Settings
from touchjudge.engine import Engine
from touchjudge.events import Event, ToolCall, ToolResult, TurnEnd
from touchjudge.hosts.transcripts import Transcript
from touchjudge.judge.verdict import Verdict
from touchjudge.store.store import Store


class Recorder:
    """Keeps its place with each record, so a transcript that has grown, or an interrupted audit, adds only the rest."""

    def __init__(self, transcript: Transcript, settings: Settings) -> None:
        self.store = Store()
        self.engine = Engine(transcript.session, settings, store=self.store)
        self.key = f"audited {_identity(transcript)}"
        self.position = 0

    def add(self, event: Event, outputs: Sequence[Output]) -> None:
        if not isinstance(event, ToolCall | ToolResult | TurnEnd):
            return
        self.position += 1
        if verdicts := [output for output in outputs if isinstance(output, Verdict)]:
            with self.store.transaction():
                if self.position > (self.store.fact(self.key) or 0):
                    self.engine.record(verdicts, {})
                    self.store.set_fact(self.key, self.position)

    def close(self) -> None:
        self.store.close()


def _identity(transcript: Transcript) -> str:
    """The same for a copy and for a longer version. Ids alone will not do: runs of one benchmark task share theirs."""
    identity = transcript.session.host
    for event in transcript.events():
        identity = digest(identity, event)
        if event.time:
            return digest(identity, transcript.session.agent)
    return identity
