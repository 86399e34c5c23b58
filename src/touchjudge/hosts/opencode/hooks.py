"""OpenCode's hooks and events, as the shim forwards them, read into ours."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import msgspec

from touchjudge.calls import tool_call
from touchjudge.events import (
    MARK,
    AfterCompaction,
    AssistantMessage,
    BeforeCompaction,
    Event,
    Idle,
    Prompt,
    SessionEnd,
    SessionStart,
    ToolResult,
    TurnEnd,
    Usage,
    UserShell,
)
from touchjudge.hosts.opencode.transcript import OpenCodeReader
from touchjudge.hosts.protocol import Incoming
from touchjudge.hosts.refusals import never_ran
from touchjudge.hosts.rows import as_integer, as_row, as_text, joined, total
from touchjudge.hosts.shim import Place
from touchjudge.replies import Abilities

ABILITIES = Abilities(
    ask=False, system_prompt=True, compact=True, context_at=(Prompt, ToolResult, TurnEnd, AfterCompaction)
)
LIMITS = (
    "A plugin cannot ask the user, so an escalated call is denied with the reason.",
    "A blocked prompt or `!` command, and a slash command that needs no model, count as failed requests. "
    "The reason or the answer is shown as a toast.",
    "`opencode run` exits before a follow-up is answered or a compaction starts.",
    "A subagent cannot be sent back, so its parent gets the objection with its report.",
    "There is no status bar entry or shortcut. Use `/touchjudge`.",
)


def read(payload: Any) -> Incoming | None:
    place = msgspec.convert(payload["session"], Place)
    if payload.get("resumed"):
        place = msgspec.structs.replace(place, transcript=_stored(place.id))
    events = tuple(_events(payload, bool(place.parent)))
    return Incoming(place.session("opencode"), events) if events else None


def _stored(session: str) -> str:
    """Each release channel has a database of its own, and the running one was written last."""
    files = [path for folder, name in OpenCodeReader.folders(os.environ, Path.home()) for path in folder.glob(name)]
    return f"{max(files, key=lambda path: path.stat().st_mtime)}#{session}" if files else ""


def _events(payload: dict[str, Any], subagent: bool) -> Iterator[Event]:
    match payload:
        case {"type": "session.created"}:
            yield SessionStart("resume" if payload.get("resumed") else "startup")
        case {"type": "chat.message", "output": {"parts": list(parts)}}:
            yield _prompt(parts, by_user=not (subagent or payload.get("template")))
        case {"type": "shell.user", "part": {"state": {"input": {"command": str(command)}} as state}}:
            yield UserShell(command, state.get("output"))
        case {"type": "tool.execute.before", "input": {"callID": str(id), "tool": str(name)}}:
            yield tool_call(id, name, payload["output"]["args"])
        case {"type": "tool.execute.after", "input": {"callID": str(id), "tool": str(name), "args": arguments}}:
            result = payload["output"]
            output = joined(result.get("output") or result.get("content"))
            code = as_integer(as_row(result.get("metadata")).get("exit"))
            yield ToolResult(tool_call(id, name, arguments), output, result.get("isError") is True, code)
        case {"type": "message.part.updated", "input": {"properties": {"part": {"state": {"error": str()}} as part}}}:
            call = tool_call(part["callID"], part["tool"], part["state"]["input"])
            yield ToolResult(call, error := part["state"]["error"], is_error=True, ran=not never_ran(error, True))
        case {"type": "experimental.text.complete", "output": {"text": str(text)}}:
            yield AssistantMessage(text, as_text(payload.get("model")))
        case {"type": "message.updated", "input": {"properties": {"info": {"tokens": dict(tokens)} as info}}}:
            if (usage := _usage(tokens)).input:
                yield AssistantMessage("", as_text(info.get("modelID")), usage)
        case {"type": "session.idle", "text": str(text)}:
            # A turn that stops on tool calls was cut short, as by a refused permission.
            yield TurnEnd(text, not payload.get("error") and payload.get("finish") not in (None, "tool-calls"))
        case {"type": "session.settled"}:
            yield Idle(_size(payload), payload.get("window") or None)
        case {"type": "experimental.session.compacting"}:
            yield BeforeCompaction(_trigger(payload))
        case {"type": "session.compacted"}:
            summary, failed = payload.get("summary", ""), bool(payload.get("failed"))
            yield AfterCompaction(summary, _trigger(payload), _size(payload), failed)
        case {"type": "session.end"}:
            yield SessionEnd()


def _prompt(parts: list[dict[str, Any]], *, by_user: bool) -> Prompt:
    """Synthetic parts are OpenCode's own additions, such as the content of a mentioned file."""
    own = joined([part for part in parts if not part.get("synthetic")])
    return Prompt(own or joined(parts), typed=by_user and bool(own) and not own.startswith(MARK))


def _usage(tokens: dict[str, Any]) -> Usage:
    cached = total(as_row(tokens.get("cache")), "read", "write")
    return Usage(total(tokens, "input") + cached, total(tokens, "output", "reasoning"))


def _size(payload: dict[str, Any]) -> int | None:
    if not payload.get("tokens"):
        return None
    usage = _usage(payload["tokens"])
    return usage.input + usage.output


def _trigger(payload: dict[str, Any]) -> Literal["manual", "auto", "touchjudge"]:
    if payload.get("auto"):
        return "auto"
    return "touchjudge" if payload.get("ours") else "manual"
