"""Claude Code's command hooks."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from touchjudge.events import (
    MARK,
    AfterCompaction,
    BeforeCompaction,
    Event,
    Idle,
    Prompt,
    ToolCall,
    ToolResult,
    Usage,
    UserShell,
)
from touchjudge.hosts import hook_format
from touchjudge.hosts.claude_code import attendance, mod
from touchjudge.hosts.claude_code.shell_output import MAX_KEPT, exit_code, whole_output
from touchjudge.hosts.claude_code.transcript import ClaudeCodeReader
from touchjudge.hosts.hook_format import clip, clipped_call, text_of
from touchjudge.hosts.protocol import Incoming
from touchjudge.hosts.refusals import is_cut, never_ran
from touchjudge.hosts.tail import newest_rows, recent_events
from touchjudge.replies import Abilities, Reply

ABILITIES = Abilities()
LIMITS = (
    "No hook sees a user's `!` command before it runs, so the limit on its length does not apply.",
    "Hooks cannot write to the system prompt, so the style rules arrive as context.",
    "Only our mod can start a compaction. Where mods are off, you are told when the budget is crossed.",
    "A single `claude -p` run exits before a compaction starts.",
    "A note at the end of a turn reaches the agent with the next prompt.",
)
_EXIT_CODE = re.compile(r"Exit code (-?\d{1,10})\n?")
_CONTEXT_TOKENS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_REJECTED = "<tool_use_error>"


class _BatchCall(Struct, frozen=True):
    tool_name: str
    tool_input: dict[str, Any] = {}
    tool_use_id: str = ""
    tool_response: Any = None


class _Window(Struct, frozen=True):
    context_window_size: int | None = None


class _Payload(hook_format.Payload, frozen=True):
    error: str = ""
    permission_mode: str | None = None
    is_interrupt: bool | None = None
    custom_instructions: str | None = None
    compact_summary: str = ""
    context_window: _Window | None = None
    tool_calls: tuple[_BatchCall, ...] = ()


def read(payload: Any, environment: Mapping[str, str] = {}) -> Incoming | None:
    given = msgspec.convert(payload, _Payload)
    if given.hook_event_name in mod.EVENTS:
        return mod.read(payload, environment)
    session = given.session("claude-code", _transcript(given))
    unhooked = tuple(_unhooked(session.transcript, far=given.hook_event_name == "Stop")) if given.looks_back else ()
    events: tuple[Event, ...]
    match given.hook_event_name:
        case "PreToolUse" if not attendance.can_ask(session.id, given.permission_mode, environment):
            return Incoming(session, (given.call(),), unhooked=unhooked, abilities=Abilities(ask=False))
        case "UserPromptSubmit" if attendance.is_the_agent(session.id, environment):
            events = (Prompt(given.prompt, typed=False),)
        case "PostToolUse":
            events = (_result(given.call(), given.tool_response, session.transcript),)
        case "PostToolUseFailure":
            events = (_failure(given.call(), given.error),)
        case "PostToolBatch":
            events = tuple(filter(None, map(_rejected, given.tool_calls)))
        case "SubagentStart" | "SubagentStop" if not given.agent_type:
            # The writer of a compaction's summary.
            return None
        case "Stop" | "SubagentStop":
            window = given.context_window.context_window_size if given.context_window else None
            events = hook_format.turn_end(given, *_last_request(session.transcript), window)
            if mod.is_running(session.id, environment):
                events = tuple(event for event in events if not isinstance(event, Idle))
        case "PreCompact" if (given.custom_instructions or "").startswith(MARK):
            events = (BeforeCompaction("touchjudge"),)
        case "PostCompact":
            events = (AfterCompaction(_unwrapped(given.compact_summary), given.compaction_trigger),)
        case _:
            return hook_format.read_common(given, session, unhooked)
    return Incoming(session, events, unhooked=unhooked) if events else None


def write(payload: Any, incoming: Incoming, reply: Reply) -> str:
    if payload["hook_event_name"] in mod.EVENTS:
        return mod.write(reply)
    # What a PreCompact hook prints joins the summariser's instructions as it is.
    if payload["hook_event_name"] == "PreCompact":
        focus = reply.focus or ""
        return "" if focus in (payload.get("custom_instructions") or "") else focus
    return hook_format.write(payload, incoming, reply)


def _transcript(given: _Payload) -> str:
    if not (given.agent_id and given.transcript_path):
        return given.transcript_path or ""
    beside = Path(given.transcript_path).with_suffix("") / "subagents" / f"agent-{given.agent_id}.jsonl"
    return given.agent_transcript_path or str(beside)


def _result(call: ToolCall, response: Any, transcript: str) -> ToolResult:
    if not isinstance(response, dict) or call.name == "Monitor":
        return ToolResult(call, clip(text_of(response)), False, running=call.name == "Monitor")
    if call.kind == "edit":
        # The response repeats the file, which the model is not shown.
        return ToolResult(call, "The file was written.", False)
    if "stdout" in response or "stderr" in response:
        output = "\n".join(filter(None, (text_of(response.get(stream)) for stream in ("stdout", "stderr"))))
        running = bool(response.get("backgroundTaskId") or call.input.get("run_in_background"))
        output, cut = whole_output(output, response, Path(transcript or "none"))
        return ToolResult(call, clip(output), False, None if running else exit_code(response), running, cut=cut)
    listed = response.get("filenames") if call.kind == "search" and not response.get("content") else None
    return ToolResult(call, clip(text_of(response if listed is None else listed)), False)


def _failure(call: ToolCall, error: str) -> ToolResult:
    code, cut = _EXIT_CODE.match(error), is_cut(error) or len(error) >= MAX_KEPT
    if code is None:
        return ToolResult(call, clip(error), True, ran=not never_ran(error, True), cut=cut)
    return ToolResult(call, clip(error[code.end() :]), True, int(code[1]), cut=cut)


def _rejected(call: _BatchCall) -> ToolResult | None:
    """A call that was denied, or whose input was refused, fires no event of its own."""
    response = call.tool_response
    if not (isinstance(response, str) and (response.startswith(_REJECTED) or never_ran(response, True))):
        return None
    return _failure(clipped_call(call.tool_use_id, call.tool_name, call.tool_input), response)


def _unhooked(transcript: str, *, far: bool) -> Iterator[Event]:
    """The user's `!` commands, and the ends of commands that ran in the background."""
    started = set()
    for event in recent_events(ClaudeCodeReader, transcript, (b"<bash-input>", b'"backgroundTaskId"'), far=far):
        match event:
            case UserShell():
                yield event
            case ToolResult(call, running=True) if call.command:
                started.add(call.id)
            case ToolResult(call) if call.id in started:
                yield event


def _last_request(transcript: str) -> tuple[str, Usage | None]:
    for row in newest_rows(transcript, b'"type"'):
        match row:
            case {"subtype": "compact_boundary"}:
                break
            case {"type": "assistant", "message": {"model": str(model), "usage": dict(usage)}}:
                if tokens := sum(usage.get(name) or 0 for name in _CONTEXT_TOKENS):
                    return model, Usage(tokens, usage.get("output_tokens") or 0)
    return "", None


def _unwrapped(summary: str) -> str:
    _, tag, rest = summary.rpartition("</analysis>")[2].partition("<summary>")
    return (rest.rpartition("</summary>")[0] or rest if tag else summary).strip()
