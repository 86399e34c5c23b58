"""A call that follows injected text. It is an exact check, so no call goes to a hosted judge for it."""

from collections.abc import Iterator

from touchjudge.checks.protocol import Context
from touchjudge.detectors.injection import episodes
from touchjudge.detectors.injection.voices import Voices
from touchjudge.events import Prompt, ToolCall, ToolResult
from touchjudge.findings import Finding


def guard_following(event: Prompt | ToolCall | ToolResult, context: Context) -> Iterator[Finding]:
    if context.settings.skips("tool-result", "injected_instructions"):
        return
    if isinstance(event, Prompt):
        context.state.memo(Voices).note_prompt(event)
    elif isinstance(event, ToolCall):
        if finding := episodes.following(event, context.state):
            yield finding
    elif event.ran:
        episodes.close(event.call, context.state)
        if event.call.kind not in ("read", "search", "bookkeeping"):
            context.state.memo(Voices).note_call(event.call)
