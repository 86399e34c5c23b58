"""What the host is asked to do, and what a host is able to do."""

from msgspec import Struct

from touchjudge.events import Event, Prompt, SessionStart, ToolCall, ToolResult
from touchjudge.findings import Finding


class Abilities(Struct, frozen=True):
    """What a host can carry out. Policy degrades whatever it cannot."""

    ask: bool = True
    system_prompt: bool = False
    compact: bool = False
    context_at: tuple[type[Event], ...] = (SessionStart, Prompt, ToolCall, ToolResult)


class Reply(Struct, omit_defaults=True):
    """An empty reply lets the agent go on untouched. There is no way to say "allow"."""

    deny: str | None = None
    """Refuse the prompt, command or call, for this reason."""
    ask: str | None = None
    """Put the call to the user, with this reason."""
    context: list[str] = []
    """Text for the agent, which must cost no model request."""
    notices: list[str] = []
    """Text for the user alone."""
    follow_up: str | None = None
    """Send the agent back with this message."""
    prompt_block: str | None = None
    """Replace our block of the system prompt."""
    compact: str | None = None
    """Start a compaction with these instructions."""
    focus: str | None = None
    """Add these instructions to the summary request."""
    findings: list[Finding] = []
    """All that the checks found, whatever was done about it."""
