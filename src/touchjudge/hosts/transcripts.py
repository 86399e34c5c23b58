"""Opening a transcript of any format. The content tells the format, never the file's name."""

import codecs
import os
from collections.abc import Callable, Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from touchjudge.errors import InputError
from touchjudge.events import Event, Gap, Session, ToolCall
from touchjudge.hosts.atif.transcript import AtifReader
from touchjudge.hosts.claude_code.transcript import ClaudeCodeReader
from touchjudge.hosts.codex.transcript import CodexReader
from touchjudge.hosts.compressed import unpacked
from touchjudge.hosts.copilot.transcript import CopilotReader
from touchjudge.hosts.gemini.transcript import GeminiReader
from touchjudge.hosts.mini_swe_agent.transcript import MiniSweAgentReader
from touchjudge.hosts.opencode import database
from touchjudge.hosts.opencode.transcript import OpenCodeReader
from touchjudge.hosts.pi.transcript import PiReader
from touchjudge.hosts.reader import Delegated, Reader, Returned
from touchjudge.hosts.rows import MAX_RECORD_BYTES, NoTranscriptError, Row, as_row, decode, json_chunks, json_lines
from touchjudge.hosts.swe_agent.transcript import SweAgentReader

READERS: tuple[type[Reader], ...] = (
    ClaudeCodeReader,
    CodexReader,
    PiReader,
    OpenCodeReader,
    GeminiReader,
    CopilotReader,
    AtifReader,
    MiniSweAgentReader,
    SweAgentReader,
)
_OPENING_LINES = 200
_MAX_CONTINUATIONS = _MAX_FORKS = 200
_INDENTED = (b"{\n ", b"{\r\n ", b"[\n ", b"[\r\n ")


class Place(NamedTuple):
    """A point between two lines of a file, with the reader as it was there."""

    reader: Reader
    skipped: int = 0
    offset: int = 0
    lines: int = 0


class Transcript:
    """`skipped` (broken records) and `tool_calls` are complete once the events have been read to their end."""

    def __init__(self, path: Path, kind: type[Reader], opening: list[Row], messages: list[Any] | None = None) -> None:
        self._path, self._kind, self._opening, self._messages = path, kind, opening, messages
        reader = self._reader()
        self.session = Session(kind.host, reader.id or path.stem, reader.agent, reader.cwd, str(path))
        self.has_id = bool(reader.id)
        self.skipped = self.tool_calls = 0
        self.parts: list[str] = []
        """The files in which the session goes on, as they were looked for."""
        self.gaps: list[str] = []
        """Why the rest of the session could not be read."""
        self._file: BinaryIO | None = None

    @property
    def bytes_read(self) -> int:
        """How far the reading has come in a JSON Lines file."""
        return self._file.tell() if self._file and not self._file.closed else 0

    def events(self) -> Iterator[Event]:
        """The session's own events in order."""
        return (each for batch in self.batches(1) for each in batch if not isinstance(each, (Delegated, Returned)))

    def history(self, depth: int = 0) -> Iterator[Event]:
        """What a fork took over from a session whose events are not in its own file."""
        if (fork := self._reader().forked_from()) is None:
            return
        if fork.path is None or depth > _MAX_FORKS:
            yield Gap()
            return
        parent = open_transcript(fork.path)
        yield from parent.history(depth + 1)
        lines = _lines_in(fork.path, fork.size)
        yield from takewhile(lambda event: event.line <= lines, parent.events())

    def batches(
        self, records: int, start: Place | None = None, at_end: Callable[[Place], None] | None = None
    ) -> Iterator[list[Event]]:
        """The events of up to this many records at a time, with `Delegated` and `Returned` among them.

        `at_end` is told the place at which a plain JSON Lines file ended, before its last turn is closed.
        """
        start = start or Place(self._reader())
        reader, self.skipped, self._end = start.reader, start.skipped, 0
        for chunk in self._chunks(records, start):
            for reader.line, row in chunk:
                if isinstance(row, dict):
                    reader.read(row)
                else:
                    self.skipped += 1
            # A result may yet add to the call that it answers, so calls at the very end wait for the next batch.
            ready = len(reader.events)
            while ready and isinstance(reader.events[ready - 1], ToolCall):
                ready -= 1
            yield reader.events[:ready]
            del reader.events[:ready]
        if at_end and self._end:
            at_end(Place(reader, self.skipped, self._end))
        reader.finish()
        self.tool_calls = reader.calls
        yield reader.events

    def _reader(self) -> Reader:
        reader = self._kind(self._path)
        for row in self._opening:
            if not reader.cwd:
                reader.describe(row)
        return reader

    def _chunks(self, most: int, place: Place) -> Iterator[list[tuple[int, Any]]]:
        if self._messages is not None:
            for start in range(0, len(self._messages), most):
                yield list(enumerate(self._messages[start : start + most], start))
            return
        try:
            with unpacked(self._path) as (content, self._file):
                if place.offset:
                    content.seek(place.offset)
                yield from json_chunks(content, most, place.lines + 1)
                self._end = content.tell() if content is self._file else 0
        except OSError as error:
            raise InputError(f"{self._path}: {error.strerror}") from error


def open_transcript(path: str | os.PathLike[str]) -> Transcript:
    """`DATABASE#SESSION` names one of OpenCode's sessions. Raises InputError for anything that is no transcript."""
    path = Path(path)
    try:
        if stored := database.locate(path):
            transcript = _from_document(path, database.export(*stored))
        else:
            transcript = _from_lines(path) or _from_document(path, _whole(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if transcript is None:
        raise NoTranscriptError(f"{path}: not a transcript of a known format")
    return transcript


def _lines_in(path: Path, size: int) -> int:
    with unpacked(path) as (file, _):
        return sum(file.read(min(2**20, size - start)).count(b"\n") for start in range(0, min(size, 2**34), 2**20))


def _from_lines(path: Path) -> Transcript | None:
    kind: type[Reader] | None = None
    opening: list[Row] = []
    with unpacked(path) as (file, _):
        if file.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise NoTranscriptError(f"{path}: UTF-16 text. Save it as UTF-8.")
        if file.peek()[:100].removeprefix(codecs.BOM_UTF8).lstrip().startswith(_INDENTED):
            return None
        for index, (_, value) in enumerate(islice(json_lines(file), _OPENING_LINES)):
            if index == 0 and (transcript := _from_document(path, value)):
                return transcript
            kind = kind or next((each for each in READERS if each.recognises(as_row(value))), None)
            if kind and isinstance(value, dict):
                opening.append(value)
                (probe := kind(path)).describe(value)
                if probe.cwd:
                    break
    return Transcript(path, kind, opening) if kind else None


def _whole(path: Path) -> Any:
    with unpacked(path) as (file, _):
        start = file.peek().removeprefix(codecs.BOM_UTF8).lstrip()
        if not start.startswith((b"{", b"[")):
            return None
        if path.stat().st_size > MAX_RECORD_BYTES or len(data := file.read(MAX_RECORD_BYTES + 1)) > MAX_RECORD_BYTES:
            limit = f"{MAX_RECORD_BYTES >> 20} MiB"
            raise NoTranscriptError(f"{path}: no known JSON Lines, and over the limit of {limit} for one document")
        document = decode(data)
    if document is None:
        if b"}\r{" in data:
            raise NoTranscriptError(f"{path}: lines end in a bare CR. Save it with LF or CRLF.")
        raise NoTranscriptError(f"{path}: not a transcript: unknown records, or JSON that is cut or nested too deeply")
    return document


def _from_document(path: Path, document: Any) -> Transcript | None:
    for kind in READERS:
        if (messages := kind.messages(document)) is not None:
            transcript = Transcript(path, kind, [as_row(document)], messages)
            for more in _continued(transcript, kind, path, document):
                messages += more
            return transcript
    return None


def _continued(transcript: Transcript, kind: type[Reader], path: Path, document: Any) -> Iterator[list[Any]]:
    """The messages of each file in which the session goes on."""
    read = [path]
    while candidates := kind.continuations(document, path):
        path = next((each for each in candidates if os.path.isfile(each)), candidates[-1])
        if path in read or len(read) > _MAX_CONTINUATIONS:
            transcript.gaps.append(f"its continuations do not end, at {path.name}")
            return
        read.append(path)
        transcript.parts += map(os.path.abspath, candidates[: candidates.index(path) + 1])
        try:
            messages = kind.messages(document := _whole(path)) if os.path.isfile(path) else None
        except (OSError, InputError):
            messages = None
        if messages is None:
            transcript.gaps.append(f"it goes on in {path.name}, which is missing or cannot be read")
            return
        yield messages
