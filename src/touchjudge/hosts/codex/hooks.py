"""Codex's command hooks. What a payload leaves out is read from the end of the transcript."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from touchjudge.events import AfterCompaction, Event, Prompt, ToolCall, ToolResult, Usage, UserShell
from touchjudge.hosts import hook_format
from touchjudge.hosts.codex.transcript import CodexReader
from touchjudge.hosts.hook_format import Payload, clip, text_of
from touchjudge.hosts.protocol import Incoming
from touchjudge.hosts.tail import newest_rows, recent_events
from touchjudge.replies import Abilities

ABILITIES = Abilities(ask=False)
LIMITS = (
    "A hook cannot ask you about a call, so a call that needs your approval is denied, with the reason.",
    "No hook sees a user's `!` command before it runs, so the limit on its length does not apply.",
    "Hooks cannot write to the system prompt, so the style rules arrive as context.",
    "Hooks can neither start a compaction nor add to its instructions, so you are told when the budget is crossed.",
    "A note at the end of a turn reaches the agent with the next prompt.",
    "Our tools are offered only with a vault, and behind Codex's tool search, where the agent has to look for them.",
    "`codex exec` shows no notices, and prints nothing when a prompt is blocked.",
)
_EXIT_CODE = re.compile(r"Exit code: (-?\d{1,10})\nWall time")
_REFUSED = "apply_patch verification failed"
_SIGNS = (b"<user_shell_command>", _REFUSED.encode(), rb"\"session_id\"")

write = hook_format.write


def read(payload: Any, environment: Mapping[str, str] = {}) -> Incoming | None:
    given = msgspec.convert(payload, Payload)
    session = given.session("codex", given.agent_transcript_path or given.transcript_path or "")
    unhooked = _unhooked(session.transcript, far=given.hook_event_name == "Stop") if given.looks_back else ()
    events: tuple[Event, ...]
    match given.hook_event_name:
        case "UserPromptSubmit" if environment.get("CODEX_THREAD_ID") == session.id:
            # Only what the agent runs has this variable, so the agent has resumed its own session.
            events = (Prompt(given.prompt, typed=False),)
        case "PostToolUse":
            events = (_result(given.call(), given.tool_response, session.transcript),)
        case "Stop" | "SubagentStop":
            events = hook_format.turn_end(given, "", *_last_request(session.transcript))
        case "PostCompact":
            events = (AfterCompaction(_summary(session.transcript), given.compaction_trigger),)
        case _:
            return hook_format.read_common(given, session, unhooked)
    return Incoming(session, events, unhooked=unhooked)


def _result(call: ToolCall, response: Any, transcript: str) -> ToolResult:
    output = clip(text_of(response))
    code = _exit_code(call, transcript) if call.kind == "shell" and call.id else None
    if code is None and (stated := _EXIT_CODE.match(output)):
        code = int(stated[1])
    flagged = response.get("isError") if isinstance(response, dict) else None
    return ToolResult(call, output, flagged if code is None else code != 0, code)


def _exit_code(call: ToolCall, transcript: str) -> int | None:
    """In the payload, a command that failed looks like one that worked."""
    for row in newest_rows(transcript, call.id.encode()):
        match row:
            case {"payload": {"item": {"id": call.id, "exit_code": int(code)}}}:
                return code
            case {"payload": {"call_id": call.id, "exit_code": int(code)}}:
                return code
            case {"payload": {"type": "function_call", "call_id": call.id}}:
                break
    return None


def _unhooked(transcript: str, *, far: bool) -> tuple[Event, ...]:
    """The user's `!` commands, patches that did not apply, and commands that outlived their script."""
    events = recent_events(CodexReader, transcript, _SIGNS, far=far)
    calls = (str(event.input) for event in events if isinstance(event, ToolCall))
    polls = " ".join(call for call in calls if "write_stdin" in call)
    return tuple(event for event in events if isinstance(event, UserShell) or _is_unhooked(event, polls))


def _is_unhooked(event: Event, polls: str) -> bool:
    """A command that is read from a script has its process in its id. The poll that sees it end has a hook."""
    if not (isinstance(event, ToolResult) and event.ran):
        return False
    _, slash, process = event.call.id.partition("/")
    return event.output.startswith(_REFUSED) or bool(slash and (event.running or process not in polls))


def _last_request(transcript: str) -> tuple[Usage | None, int | None]:
    for row in newest_rows(transcript, b'"token_count"'):
        match row:
            case {"payload": {"info": {"last_token_usage": {"input_tokens": int(tokens)} as last} as info}}:
                return Usage(tokens, last.get("output_tokens") or 0), info.get("model_context_window")
    return None, None


def _summary(transcript: str) -> str:
    for row in newest_rows(transcript, b'"compacted"'):
        match row:
            case {"type": "compacted", "payload": dict(compacted)}:
                return text_of(compacted.get("message"))
    return ""
