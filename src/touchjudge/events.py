"""What happens in a session, in no host's words."""

from typing import Any, Literal

from msgspec import Struct

ToolKind = Literal["shell", "read", "search", "edit", "web", "mcp", "agent", "bookkeeping", "other"]
Origin = Literal["unknown", "user", "host", "project", "dependency", "web", "mcp", "subagent"]
"""Who wrote the text that a call gave back."""

# Opens everything that we say to the agent, so that a follow-up is never taken for the user's prompt.
MARK = "[touchjudge]"


class Session(Struct, frozen=True):
    """Whose events these are. `agent` is empty for the main agent and names a subagent otherwise."""

    host: str
    id: str
    agent: str = ""
    cwd: str = ""
    transcript: str = ""

    @property
    def key(self) -> str:
        return f"{self.host}/{self.id}/{self.agent}"


class Usage(Struct, frozen=True):
    """Tokens of one model request. `input` is the whole context, cached parts included."""

    input: int = 0
    output: int = 0


class Edit(Struct, frozen=True):
    """One change to a file. With `whole`, `new` is the entire content."""

    path: str
    old: str = ""
    new: str = ""
    whole: bool = False
    deleted: bool = False
    before: str | None = None
    """The file's whole content before a whole-file write or a deletion, where that is known. Empty for a new file."""


class Event(Struct, frozen=True, kw_only=True):
    """`line` counts from 1 in JSON Lines, is a message's index in a one-document file, and is 0 in a live session."""

    line: int = 0
    time: float | None = None


class SessionStart(Event, frozen=True):
    source: Literal["startup", "resume", "clear", "compact"] = "startup"
    model: str = ""


class Prompt(Event, frozen=True):
    """`typed` is false for text that a host, a parent agent or a hook sent in the user's place."""

    text: str
    typed: bool = True


class UserShell(Event, frozen=True):
    """A `!` command. `output` is None before it runs."""

    command: str
    output: str | None = None
    exit_code: int | None = None


class ToolCall(Event, frozen=True):
    """A call that is about to run. Build it with `touchjudge.calls.tool_call`."""

    id: str
    name: str
    kind: ToolKind
    input: dict[str, Any]
    command: str = ""
    paths: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    folder: str = ""
    """Where the call starts. A host may leave it empty or relative, and the ledger resolves it before any check."""
    batch: str = ""
    """The same for calls that the model made at once, before it saw the result of any. Empty if unknown."""
    changes: tuple[Edit, ...] | None = None
    """Set by the ledger. Read it through `ledger.changes.edits_of`."""


class ToolResult(Event, frozen=True):
    """The result of `call`. `running` marks a process that has not ended yet."""

    call: ToolCall
    output: str
    is_error: bool | None = None
    exit_code: int | None = None
    running: bool = False
    ran: bool = True
    """False if the user refused the call, a hook denied it or the host cancelled it."""
    cut: bool = False
    """The host dropped a part of the output."""


class AssistantMessage(Event, frozen=True):
    """Text from the model. It may be empty, to carry usage alone. Each request's usage comes once."""

    text: str
    model: str = ""
    usage: Usage | None = None


class TurnEnd(Event, frozen=True):
    """The agent hands back to the user with `text`. `completed` is false after an interruption or an error."""

    text: str
    completed: bool = True


class Idle(Event, frozen=True):
    """Nothing is running and no follow-up is pending."""

    tokens: int | None = None
    window: int | None = None


class BeforeCompaction(Event, frozen=True):
    trigger: Literal["manual", "auto", "touchjudge"] = "auto"


class AfterCompaction(Event, frozen=True):
    summary: str = ""
    trigger: Literal["manual", "auto", "touchjudge"] = "auto"
    tokens_before: int | None = None
    failed: bool = False


class SessionEnd(Event, frozen=True):
    pass


class Gap(Event, frozen=True):
    """Work was done here that could not be read."""


def call_of(event: Event) -> ToolCall | None:
    """The call that an event is, or that it answers."""
    return event.call if isinstance(event, ToolResult) else event if isinstance(event, ToolCall) else None
