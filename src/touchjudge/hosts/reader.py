"""What all transcript readers share: pairing results with calls, and knowing which text ended a turn."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from msgspec.structs import replace

from touchjudge.calls import tool_call
from touchjudge.events import MARK, AssistantMessage, Event, Prompt, ToolCall, ToolResult, TurnEnd, Usage
from touchjudge.hosts.refusals import is_cut, never_ran
from touchjudge.hosts.rows import Row

MAX_OPEN = 256
"""How many calls or processes may wait for their end. Older ones are forgotten."""


class Delegated(Event, frozen=True):
    """A subagent's event, in its parent's file. An `echo` only repeats what the subagent's own file holds."""

    agent: str
    event: Event
    echo: bool = False


class Returned(Event, frozen=True):
    """A subagent has finished. Its own transcript, if the host kept one, is the first of `files` that exists."""

    agent: str
    files: tuple[str, ...] = ()


class Fork(NamedTuple):
    """A session's history is the first `size` bytes of another's file. `path` is None if that is gone."""

    path: Path | None
    size: int


class Reader:
    """Turns one format's records into events. A subclass reads a record with `prompt`, `say`, `call` and so on."""

    host: ClassVar[str]

    def __init__(self, path: Path) -> None:
        self.path = path
        self.id = self.agent = self.cwd = self.model = ""
        self.line = self.calls = 0
        self.time: float | None = None
        self.events: list[Event] = []
        self.waiting: list[ToolCall] = []
        self.final: TurnEnd | None = None
        """The agent's latest text, while no call has followed it."""
        self.working = False

    @staticmethod
    def folders(environment: Mapping[str, str], home: Path) -> list[tuple[Path, str]]:
        """Where the host keeps its sessions: folders, each with a glob."""
        return []

    @staticmethod
    def recognises(row: Row) -> bool:
        """Whether this line belongs to the format's JSON Lines form."""
        return False

    @staticmethod
    def messages(document: Any) -> list[Any] | None:
        """The records of the format's one-document form, or None if this is no such document."""
        return None

    @staticmethod
    def continuations(document: Any, path: Path) -> list[Path]:
        """If the session goes on in another document, that is the first of these that exists."""
        return []

    def describe(self, row: Row) -> None:
        """Take `id`, `agent` and `cwd` from the document, or from each opening line until `cwd` is known."""

    def forked_from(self) -> Fork | None:
        """Where the session's history is, if the host did not copy it."""
        return None

    def read(self, row: Row) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """The file has ended. Text that leads into a next step was cut off mid-turn."""
        if self.final and not self.final.text.rstrip().endswith(":"):
            self.end_turn()

    def emit(self, kind: type[Event], *fields: Any, **named: Any) -> None:
        self.events.append(kind(*fields, **named, line=self.line, time=self.time))

    def prompt(self, text: str, *, typed: bool = True) -> None:
        if self.final:
            self.end_turn()
        if text := text.strip():
            self.emit(Prompt, text, typed and not self.agent and not text.startswith(MARK))
            self.working = True

    def say(self, text: str, usage: Usage | None = None) -> None:
        text = text.strip()
        if text or usage:
            self.emit(AssistantMessage, text, self.model, usage)
        if text:
            self.final, self.working = TurnEnd(text, line=self.line, time=self.time), True

    def call(self, id: str, name: str, arguments: object) -> ToolCall:
        return self.start(tool_call(id, name, arguments, line=self.line, time=self.time))

    def start(self, call: ToolCall) -> ToolCall:
        self.calls += 1
        self.final, self.working = None, True
        self.events.append(call)
        self.waiting.append(call)
        del self.waiting[:-MAX_OPEN]
        return call

    def answered(self, id: str) -> ToolCall | None:
        """The call that a result belongs to. Calls that share an id are answered in order."""
        for index, call in enumerate(self.waiting):
            if call.id == id:
                return self.waiting.pop(index)
        return None

    def result(
        self, call: ToolCall, output: str, is_error: bool | None, exit_code: int | None = None, running: bool = False
    ) -> None:
        ran = exit_code is not None or not never_ran(output, is_error)
        self.emit(ToolResult, call, without_notes(output), is_error, exit_code, running, ran, is_cut(output))

    def end_turn(self, *, completed: bool = True) -> None:
        if self.final:
            self.events.append(replace(self.final, completed=completed))
        elif self.working:
            self.emit(TurnEnd, "", completed)
        self.final, self.working = None, False
        self.waiting.clear()


def without_notes(output: str) -> str:
    """A result as it was before a live session of ours added paragraphs to its end."""
    if MARK not in output:
        return output
    paragraphs = output.rstrip().split("\n\n")
    kept = len(paragraphs)
    while kept and paragraphs[kept - 1].lstrip("\n").startswith(MARK):
        kept -= 1
    return output if kept == len(paragraphs) else "\n\n".join(paragraphs[:kept])


def tagged(text: str, tag: str) -> str:
    """What stands between the first `<tag>` and the last `</tag>`."""
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]


def without_tags(text: str, *tags: str) -> str:
    """`text` without these elements and what they hold."""
    for tag in tags:
        first, *rest = text.split(f"<{tag}>")
        text = first + "".join(part.partition(f"</{tag}>")[2] if f"</{tag}>" in part else part for part in rest)
    return text


def exit_status(text: str) -> int | None:
    digits = text.strip().removeprefix("-")
    return int(text.strip()) if digits.isdecimal() and len(digits) < 11 else None


def remember(known: dict[str, Any], key: str, value: object) -> None:
    known[key] = value
    if len(known) > MAX_OPEN:
        del known[next(iter(known))]
