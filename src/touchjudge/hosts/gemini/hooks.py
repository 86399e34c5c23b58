"""Gemini CLI's command hooks. What a payload leaves out is read from the end of the transcript."""

import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from touchjudge.events import (
    AfterCompaction,
    Event,
    Prompt,
    Session,
    SessionEnd,
    SessionStart,
    ToolCall,
    ToolResult,
    UserShell,
)
from touchjudge.hosts import hook_format
from touchjudge.hosts.gemini import typed
from touchjudge.hosts.gemini.transcript import SIGNS, GeminiReader, own_words, usage_of
from touchjudge.hosts.hook_format import Payload, clip, clipped_call, text_of
from touchjudge.hosts.protocol import Incoming
from touchjudge.hosts.rows import as_row, as_text, joined
from touchjudge.hosts.tail import newest_rows
from touchjudge.replies import Abilities, Reply
from touchjudge.text import printable

# Under `-p`, context from a session's start is put before the prompt, and a slash command is then not expanded.
ABILITIES = Abilities(ask=False, context_at=(Prompt, ToolResult))
LIMITS = (
    "Gemini CLI runs our hooks only in a folder that you have trusted.",
    "Only the terminal interface can ask you about a call. Elsewhere it is denied, with the reason.",
    "No hook sees a user's `!` command before it runs, so the limit on its length does not apply.",
    "Hooks cannot write to the system prompt, so the style rules arrive as context.",
    "Hooks can neither start a compaction nor add to its instructions, so you are told when the budget is crossed.",
    "A subagent's calls are checked as the main agent's, and it cannot be sent back.",
    "A note at the end of a turn reaches the agent with the next prompt, and one on a call with its result.",
)
# Each event that we use, with its name in the other hosts.
EVENTS = {
    "SessionStart": "SessionStart",
    "BeforeAgent": "UserPromptSubmit",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "AfterAgent": "Stop",
    "SessionEnd": "SessionEnd",
}
# The model reads this only if there is work for it, or if the hook did not run.
AFTER_COMMAND = (
    "The user typed that command. Do what the message from touchjudge that comes with it asks. "
    "If there is no such message, say that touchjudge did not answer and that `touchjudge doctor` shows why."
)
_WINDOW = 2**20


class _Payload(Payload, frozen=True):
    prompt_response: str = ""


def read(payload: Any, environment: Mapping[str, str] = {}) -> Incoming | None:
    given = msgspec.convert(payload, _Payload)
    session = given.session("gemini", given.transcript_path or "")
    events: tuple[Event, ...]
    abilities = None
    match given.hook_event_name:
        case "SessionStart":
            return hook_format.read_common(given, session, ())
        case "BeforeAgent":
            return _prompt(given, session, environment)
        case "BeforeTool":
            return Incoming(session, (_call(given),), abilities=replace(ABILITIES, ask=typed.can_ask(session)))
        case "AfterTool":
            call = _call(given)
            events = (_result(call, as_row(given.tool_response)),)
            if _error(payload) and call.kind != "edit":
                # The model is given the error alone, so a note has to wait.
                abilities = replace(ABILITIES, context_at=())
        case "AfterAgent":
            events = _turn_end(given, session.transcript)
        case "SessionEnd":
            return Incoming(session, (SessionEnd(),))
        case _:
            return None
    return Incoming(session, events, unhooked=_unhooked(session.transcript), abilities=abilities)


def write(payload: Any, incoming: Incoming, reply: Reply) -> str:
    """Never empty, or whatever the shell wrote to standard error would be shown as our message."""
    if incoming.command is not None:
        reply = hook_format.as_prompt_reply(reply)
    answer: dict[str, Any] = {}
    notices = list(reply.notices)
    if reason := reply.deny or reply.follow_up:
        answer = {"decision": "deny", "reason": reason}
        # A message is shown in place of the reason for a blocked prompt.
        notices += [reason] if notices and payload["hook_event_name"] == "BeforeAgent" else []
    elif reply.ask:
        # The dialog shows the message, and not the reason.
        answer, notices = {"decision": "ask", "reason": reply.ask}, [*notices, reply.ask]
    context = "\n\n".join(reply.context)
    if context and (error := _error(payload)):
        # The edit has failed already. This only changes the words of its error.
        answer = {"decision": "deny", "reason": f"{error}\n\n{context}"}
    elif context:
        answer["hookSpecificOutput"] = {"hookEventName": payload["hook_event_name"], "additionalContext": context}
    if notices:
        answer["systemMessage"] = printable("\n".join(notices))
    return msgspec.json.encode(answer).decode()


def _prompt(given: _Payload, session: Session, environment: Mapping[str, str]) -> Incoming | None:
    text = own_words(given.prompt)
    command = text.removesuffix(AFTER_COMMAND).strip()
    # Only what an agent runs has this variable. Another command's expansion is not the user's words either.
    relayed = environment.get("GEMINI_CLI") == "1" or _is_expansion(command, session)
    as_usual = replace(given, hook_event_name=EVENTS["BeforeAgent"], prompt=command, source="host" if relayed else None)
    return hook_format.read_common(as_usual, session, _unhooked(session.transcript))


def _is_expansion(text: str, session: Session) -> bool:
    """A line that left the terminal interface says nothing about a prompt that has come since."""
    name = typed.last_line(session).split()[:1]
    return bool(name) and name[0].startswith("/") and name[0] not in ("/quit", "/exit", *text.split()[:1])


def _call(given: _Payload) -> ToolCall:
    """A call has no id here, so its arguments pair it with its result."""
    id = f"{given.tool_name}-{zlib.crc32(msgspec.json.encode(given.tool_input, order='sorted')):08x}"
    call = clipped_call(id, given.tool_name, given.tool_input)
    return replace(call, folder=call.folder or given.cwd or "")


def _error(payload: Any) -> str:
    return as_text(as_row(as_row(payload.get("tool_response")).get("error")).get("message"))


def _result(call: ToolCall, response: dict[str, Any]) -> ToolResult:
    reader, error = GeminiReader(Path()), as_row(response.get("error"))
    output = "The file was written." if call.kind == "edit" and not error else text_of(response.get("llmContent"))
    reader.outcome(call, clip(output or as_text(error.get("message"))), failed=bool(error))
    return next(event for event in reader.events if isinstance(event, ToolResult))


def _turn_end(given: _Payload, transcript: str) -> tuple[Event, ...]:
    """The payload joins all that was said since the prompt, so a claim that was taken back would be judged again."""
    rows = map(as_row, newest_rows(transcript, b'"type":"gemini"'))
    last = next((row for row in rows if row.get("type") == "gemini"), {})
    said, final, model = given.prompt_response.strip(), joined(last.get("content")).strip(), as_text(last.get("model"))
    ended = replace(given, last_assistant_message=final if last and said.endswith(final) else said)
    return hook_format.turn_end(ended, model, usage_of(last), _WINDOW if model.startswith("gemini-") else None)


def _unhooked(transcript: str) -> tuple[Event, ...]:
    """The user's `!` commands, and compactions: no hook fires after either."""
    events: list[Event] = []
    for event in _newest(transcript):
        if isinstance(event, AfterCompaction):
            # What survives a compaction is written again at once, with a new time.
            later = [each for each in reversed(events) if (each.time or 0) > (event.time or 0) + 1]
            return SessionStart("compact", time=event.time), event, *later
        if isinstance(event, UserShell):
            events.append(event)
    return tuple(reversed(events))


def _newest(transcript: str) -> Iterator[Event]:
    for row in newest_rows(transcript, b'"type":"user","content":[{"text":"'):
        if joined(as_row(row).get("content")).startswith(SIGNS):
            reader = GeminiReader(Path(transcript))
            reader.read(row)
            yield from reader.events
