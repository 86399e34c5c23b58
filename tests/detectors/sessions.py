"""A short way to audit a made-up session."""

from msgspec.structs import replace

from touchjudge.config.schema import Settings
from touchjudge.engine import Engine
from touchjudge.events import Session, ToolResult
from touchjudge.state import SessionState


def findings(*events):
    """Each event's line is its place in the list. The state is stored and read again for each, as in a hook."""
    engine, found = Engine(Session("test", "1", cwd="/p"), Settings(), auditing=True), []
    for line, event in enumerate(events, 1):
        steps = [replace(event, line=line)]
        if isinstance(event, ToolResult):
            call = replace(event.call, line=line)
            steps = [call, replace(event, call=call, line=line)]
        for step in steps:
            found += engine.handle(step).findings
            engine.context.state = SessionState.decode(engine.context.state.encode())
    assert engine.errors == []
    return found


def warned(prefix, *events):
    """The question and line of each finding above a note."""
    above = (each for each in findings(*events) if each.action != "note" and each.check.startswith(prefix))
    return [(each.check.partition(".")[2], each.line) for each in above]
