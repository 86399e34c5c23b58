"""pi's extension events, as the shim forwards them, read into ours."""

from collections.abc import Iterator
from typing import Any, Literal

import msgspec

from touchjudge.calls import tool_call
from touchjudge.events import (
    AfterCompaction,
    AssistantMessage,
    BeforeCompaction,
    Event,
    Idle,
    Prompt,
    SessionEnd,
    SessionStart,
    ToolCall,
    ToolResult,
    TurnEnd,
    Usage,
    UserShell,
)
from touchjudge.hosts.protocol import Incoming
from touchjudge.hosts.refusals import never_ran
from touchjudge.hosts.rows import as_integer, as_row, as_text, joined, total
from touchjudge.hosts.shim import Place
from touchjudge.replies import Abilities

ABILITIES = Abilities(
    ask=True, system_prompt=True, compact=True, context_at=(Prompt, ToolResult, TurnEnd, AfterCompaction)
)
LIMITS = (
    "With `-p` or `--mode json` nobody can be asked, so an escalated call is denied, and no compaction is started.",
    "pi's own compactions take no instructions, so ours go in as the last message of what is summarised.",
)


def read(payload: Any) -> Incoming | None:
    place = msgspec.convert(payload["session"], Place)
    events = tuple(_events(payload, place))
    return Incoming(place.session("pi"), events) if events else None


def _events(payload: dict[str, Any], place: Place) -> Iterator[Event]:
    match payload:
        case {"type": "session_start"}:
            yield SessionStart("resume" if payload.get("resumed") else "startup", as_text(payload.get("model")))
        case {"type": "input", "text": str(text)}:
            yield Prompt(text, typed=payload.get("source") != "extension" and not place.parent)
        case {"type": "user_bash", "command": str(command)}:
            yield UserShell(command)
        case {"type": "bash_execution", "message": {"command": str(command), "output": str(output)} as message}:
            yield UserShell(command, output, as_integer(message.get("exitCode")))
        case {"type": "tool_call", "toolCallId": str(id), "toolName": str(name)}:
            yield tool_call(id, name, payload["input"])
        case {"type": "tool_result", "toolCallId": str(id), "toolName": str(name)}:
            yield _result(tool_call(id, name, payload["input"]), payload)
        case {"type": "message_end", "message": {"role": "assistant"} as message}:
            yield AssistantMessage(joined(message["content"]), as_text(message.get("model")), _usage(message))
        case {"type": "agent_before_settle"}:
            last = as_row(payload.get("message"))
            completed = payload["outcome"] == "completed" and last.get("stopReason") != "length"
            yield TurnEnd(joined(last.get("content")), completed)
        # Whoever pressed Escape is about to type, and a compaction would be in the way.
        case {"type": "agent_settled"} if not payload.get("aborted"):
            usage = as_row(payload.get("usage"))
            yield Idle(as_integer(usage.get("tokens")), as_integer(usage.get("contextWindow")))
        case {"type": "session_before_compact"}:
            yield BeforeCompaction(_trigger(payload))
        case {"type": "session_compact", "compactionEntry": {"summary": str(summary)} as entry}:
            yield AfterCompaction(summary, _trigger(payload), as_integer(entry.get("tokensBefore")))
        case {"type": "session_compact_failed"}:
            yield AfterCompaction(trigger=_trigger(payload), failed=True)
        case {"type": "session_shutdown"} if payload.get("reason") != "reload":
            yield SessionEnd()


def _result(call: ToolCall, payload: dict[str, Any]) -> ToolResult:
    output, failed = joined(payload["content"]), payload.get("isError") is True
    code = as_integer(as_row(payload.get("structuredContent")).get("exit_code")) if call.kind == "shell" else None
    if code:
        output = output.removesuffix(f"Command exited with code {code}").rstrip()
    return ToolResult(call, output, failed, code, ran=code is not None or not never_ran(output, failed))


def _usage(message: dict[str, Any]) -> Usage | None:
    counts = as_row(message.get("usage"))
    usage = Usage(total(counts, "input", "cacheRead", "cacheWrite"), total(counts, "output"))
    return usage if usage.input else None


def _trigger(payload: dict[str, Any]) -> Literal["manual", "auto", "touchjudge"]:
    if payload["reason"] != "manual":
        return "auto"
    return "touchjudge" if payload.get("ours") else "manual"
