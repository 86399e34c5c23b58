"""Joining a session midway: the ledger catches up from the transcript. No check runs on the past."""

import time
from collections import deque
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from touchjudge.events import AssistantMessage, Event, Prompt, Session, SessionStart, ToolCall, ToolResult, TurnEnd
from touchjudge.hosts.opencode.database import locate
from touchjudge.state import SessionState

READING_SECONDS = 0.6
# The newest events decide what a claim rests on. Of older ones only prompts are kept, for the rules in them.
NEWEST = 900


class SeenUntil(Struct):
    """What the transcript holds up to this time is in the ledger."""

    time: float = 0


def unseen(state: SessionState, unhooked: Sequence[Event]) -> list[Event]:
    """Those events that have not been given before."""
    seen = state.memo(SeenUntil)
    events = [event for event in unhooked if (event.time or 0) > seen.time]
    seen.time = max((event.time or 0 for event in events), default=seen.time)
    return events


def catch_up(state: SessionState, session: Session, current: Sequence[Event]) -> None:
    """`current` are the events about to be handled, which the transcript may or may not hold yet."""
    state.memo(SeenUntil).time = time.time()
    fresh = any(isinstance(event, SessionStart) and event.source in ("startup", "clear") for event in current)
    path = Path(session.transcript)
    if fresh or not (path.stat().st_size if path.is_file() else locate(path)):
        return
    from touchjudge.hosts.transcripts import open_transcript

    for event in _before(_bounded(open_transcript(path).events()), current):
        state.ledger.update(event)


def _bounded(events: Iterable[Event]) -> list[Event]:
    prompts: deque[Event] = deque(maxlen=200)
    newest: deque[Event] = deque()
    deadline = time.thread_time() + READING_SECONDS
    for event in events:
        if time.thread_time() > deadline:
            # A ledger that stops in the middle would hold old results for the latest.
            raise TimeoutError("the transcript is too long to read inside a hook, so the ledger starts empty")
        newest.append(event)
        if len(newest) > NEWEST and isinstance(oldest := newest.popleft(), Prompt):
            prompts.append(oldest)
    return [*prompts, *newest]


def _before(past: list[Event], current: Sequence[Event]) -> list[Event]:
    calls = {_call_id(event) for event in current} - {""}
    past = [event for event in past if _call_id(event) not in calls]
    said = {_words(event) for event in current} - {None}
    # A reader closes the last turn at the end of the file, though it is still going on.
    while past and (isinstance(past[-1], TurnEnd) or _words(past[-1]) in said):
        past.pop()
    return past


def _call_id(event: Event) -> str:
    call = event.call if isinstance(event, ToolResult) else event
    return call.id if isinstance(call, ToolCall) else ""


def _words(event: Event) -> tuple[type, str] | None:
    return (type(event), event.text.strip()) if isinstance(event, Prompt | AssistantMessage) else None
