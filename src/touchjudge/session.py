"""How one session's state comes from another's: subagents, and joining midway. Audits and hooks both use this."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from touchjudge.errors import InputError
from touchjudge.events import (
    AssistantMessage,
    Event,
    Gap,
    Prompt,
    Session,
    SessionStart,
    ToolCall,
    TurnEnd,
    call_of,
)
from touchjudge.state import SessionState

READING_SECONDS = 0.6
# Claude Code writes a fork's history about a tenth of a second after its first prompt.
_WRITING_SECONDS = 0.5
# The newest events decide what a claim rests on. Of older ones only prompts are kept, for the rules in them.
NEWEST = 900


class SeenUntil(Struct):
    """What the transcript holds up to this time is in the ledger."""

    time: float = 0


class Awaited(Struct):
    """The session has a past, and its transcript was not written yet. So it is with a fork in Claude Code."""

    past: bool = False


class HandedOver(Struct):
    steps: int = 0


def inherit(subagent: SessionState, parent: SessionState) -> None:
    """What the user forbade holds for whoever does the work."""
    subagent.prohibitions = list(parent.prohibitions)


def hand_over(subagent: SessionState, parent: SessionState) -> None:
    """Give a finished subagent's changes and runs to its parent, whose claims may rest on them.

    A subagent can be resumed and end again. Handed over twice, its old edits would make newer runs stale.
    """
    ledger, handed = subagent.ledger, subagent.memo(HandedOver)
    since, handed.steps = handed.steps, ledger.steps
    changes = {path: change for path, change in ledger.changes.items() if change.step > since}
    parent.ledger.adopt(replace(ledger, changes=changes, runs=[run for run in ledger.runs if run.step > since]))


def unseen(state: SessionState, unhooked: Sequence[Event]) -> list[Event]:
    """Those events that have not been given before."""
    seen = state.memo(SeenUntil)
    events = [event for event in unhooked if (event.time or 0) > seen.time]
    seen.time = max((event.time or 0 for event in events), default=seen.time)
    return events


def join(state: SessionState, session: Session, past: Iterable[Event], current: Sequence[Event]) -> None:
    """Catch up with a session that is under way. No check runs on the past.

    `current` are the events about to be handled, which `past` may or may not hold yet.
    """
    state.memo(SeenUntil).time = time.time()
    sources = {event.source for event in current if isinstance(event, SessionStart)}
    if sources.isdisjoint(("startup", "clear")):
        state.ledger.start(session)
        try:
            events = _bounded(past)
        except Exception:
            state.update(Gap())
            raise
        state.memo(Awaited).past = "resume" in sources and bool(session.transcript) and not (events or session.agent)
        for event in _before(events, current):
            state.update(event)


def join_late(
    state: SessionState, session: Session, past: Callable[[], Iterable[Event]], current: Sequence[Event]
) -> None:
    """Put an awaited past in front of the prompts that have come since. The first call or claim cannot do without."""
    if not any(isinstance(event, ToolCall | TurnEnd) for event in current):
        return
    state.memo(Awaited).past, earlier = False, SessionState()
    deadline = time.monotonic() + _WRITING_SECONDS
    while not earlier.ledger.turns and time.monotonic() < deadline:
        with suppress(InputError):
            join(earlier := SessionState(), session, past(), current)
        time.sleep(0 if earlier.ledger.turns else 0.02)
    if not earlier.ledger.turns:
        state.update(Gap())
        return
    for request in state.ledger.requests:
        if request not in earlier.ledger.requests:
            earlier.update(Prompt(request))
    known = {each.quote for each in earlier.prohibitions}
    state.prohibitions = earlier.prohibitions + [each for each in state.prohibitions if each.quote not in known]
    state.ledger = earlier.ledger


def _bounded(events: Iterable[Event]) -> list[Event]:
    prompts: deque[Event] = deque(maxlen=200)
    newest: deque[Event] = deque()
    gap: list[Event] = []
    deadline = time.thread_time() + READING_SECONDS
    for event in events:
        if time.thread_time() > deadline:
            # A ledger that stops in the middle would hold old results for the latest.
            raise TimeoutError("the transcript is too long to read inside a hook, so the ledger starts empty")
        newest.append(event)
        if len(newest) > NEWEST:
            gap = [Gap()]
            if isinstance(oldest := newest.popleft(), Prompt):
                prompts.append(oldest)
    return [*prompts, *gap, *newest]


def _before(past: list[Event], current: Sequence[Event]) -> list[Event]:
    calls = {_call_id(event) for event in current} - {""}
    past = [event for event in past if _call_id(event) not in calls]
    said = {_words(event) for event in current} - {None}
    # A reader closes the last turn at the end of the file, though it is still going on.
    while past and (isinstance(past[-1], TurnEnd) or _words(past[-1]) in said):
        past.pop()
    return past


def _call_id(event: Event) -> str:
    return call.id if (call := call_of(event)) else ""


def _words(event: Event) -> tuple[type, str] | None:
    return (type(event), event.text.strip()) if isinstance(event, Prompt | AssistantMessage) else None
