"""What the command hooks of the hosts have in common: the payload's fields and the reply's keys."""

import os
import re
from typing import Any, Literal

import msgspec
from msgspec import Struct

from touchjudge import checks
from touchjudge.calls import tool_call
from touchjudge.checks.protocol import Command
from touchjudge.config.tables import CAPABILITIES
from touchjudge.events import (
    MARK,
    AssistantMessage,
    BeforeCompaction,
    Event,
    Idle,
    Prompt,
    Session,
    SessionEnd,
    SessionStart,
    ToolCall,
    TurnEnd,
    Usage,
)
from touchjudge.hosts.protocol import Incoming
from touchjudge.replies import Reply
from touchjudge.text import printable

# Of a longer text the checks see both ends, where a runner's header and summary are.
MAX_CHARACTERS = 400_000
# Parsing text that is not valid shell takes quadratic time, and holds up every session of the daemon meanwhile.
MAX_COMMAND = 32_000
_COMMAND = re.compile(r"\s*[/$]([\w-]+)(?:\s|$)")
_SENT_BY_HOST = re.compile(
    r"\s*<(?:task-notification|system-reminder|teammate-message|agent-message|cross-session-message|channel|"
    r"local-command-\w+|bash-\w+|subagent_notification|hook_prompt|user_shell_command|turn_aborted)[\s>]"
)
_SOURCES: dict[str | None, Literal["startup", "resume", "clear", "compact"]] = {
    "startup": "startup",
    None: "startup",
    "clear": "clear",
    "compact": "compact",
}


class Payload(Struct, frozen=True):
    hook_event_name: str
    session_id: str = ""
    transcript_path: str | None = None
    cwd: str | None = None
    agent_id: str | None = None
    agent_type: str | None = None
    agent_transcript_path: str | None = None
    model: str | None = None
    source: str | None = None
    trigger: str | None = None
    prompt: str = ""
    tool_name: str = ""
    tool_use_id: str = ""
    tool_input: dict[str, Any] = {}
    tool_response: Any = None
    last_assistant_message: str | None = None

    def session(self, host: str, transcript: str) -> Session:
        return Session(host, self.session_id, self.agent_id or "", self.cwd or os.getcwd(), transcript)

    def call(self) -> ToolCall:
        """`cwd` follows Claude Code's `cd`, and is the `workdir` of a Codex command."""
        call = clipped_call(self.tool_use_id, self.tool_name, self.tool_input)
        return msgspec.structs.replace(call, folder=call.folder or self.cwd or "")

    @property
    def looks_back(self) -> bool:
        """Whether what no hook reported matters now: before a call or a claim is judged."""
        return self.hook_event_name in ("PreToolUse", "Stop")

    @property
    def compaction_trigger(self) -> Literal["manual", "auto"]:
        return "manual" if self.trigger == "manual" else "auto"


def read_common(payload: Payload, session: Session, unhooked: tuple[Event, ...]) -> Incoming | None:
    """The events that mean the same in every host."""
    event: Event
    match payload.hook_event_name:
        case "SessionStart" | "SubagentStart":
            event = SessionStart(_SOURCES.get(payload.source, "resume"), payload.model or "")
        case "UserPromptSubmit":
            text = payload.prompt
            relayed = session.agent or text.lstrip().startswith(MARK) or _SENT_BY_HOST.match(text)
            event = Prompt(text, typed=not relayed and payload.source in (None, "user", "sdk"))
            if event.typed and (typed := _COMMAND.match(text)) and _is_ours(typed[1]):
                return Incoming(session, command=text.strip()[1:])
        case "PreToolUse":
            event = payload.call()
        case "PreCompact":
            event = BeforeCompaction(payload.compaction_trigger)
        case "SessionEnd":
            event = SessionEnd()
        case _:
            return None
    return Incoming(session, (event,), unhooked=unhooked)


def turn_end(payload: Payload, model: str, usage: Usage | None, window: int | None) -> tuple[Event, ...]:
    """The final text comes from the payload, as the transcript may not hold it yet."""
    text = clip(payload.last_assistant_message or "")
    then = SessionEnd() if payload.agent_id else Idle(usage.input + usage.output if usage else None, window)
    return AssistantMessage(text, payload.model or model, usage), TurnEnd(text), then


def clip(text: str, limit: int = MAX_CHARACTERS) -> str:
    half = limit // 2
    return text if len(text) <= limit else f"{text[:half]}\n[...]\n{text[-half:]}"


def clipped_call(id: str, name: str, arguments: dict[str, Any]) -> ToolCall:
    limit = MAX_COMMAND if name in ("Bash", "run_shell_command") else MAX_CHARACTERS
    clipped = {key: clip(each, limit) if isinstance(each, str) else each for key, each in arguments.items()}
    return tool_call(id, name, clipped)


def text_of(response: Any) -> str:
    """A tool's response as text: a string, content blocks, an object that holds either, or else its JSON."""
    if isinstance(response, list):
        return "\n".join(filter(None, map(text_of, response)))
    if isinstance(response, dict):
        if response.get("type") in ("image", "audio", "document", "pdf"):
            return ""
        for key in ("text", "content", "file", "result", "output"):
            if isinstance(response.get(key), str | list | dict):
                return text_of(response[key])
    return response if isinstance(response, str) else "" if response is None else msgspec.json.encode(response).decode()


def top_level_commands() -> list[Command]:
    return [command for name in CAPABILITIES for command in checks.capability(name).commands if command.top_level]


def write(payload: Any, incoming: Incoming, reply: Reply) -> str:
    """Only keys that both hosts know, since one unknown key makes Codex drop the whole reply."""
    event = payload["hook_event_name"]
    if incoming.command is not None:
        reply = as_prompt_reply(reply)
    answer: dict[str, Any] = {}
    specific: dict[str, str] = {}
    if event == "PreToolUse" and (reason := reply.deny or reply.ask):
        specific = {"permissionDecision": "deny" if reply.deny else "ask", "permissionDecisionReason": reason}
    elif reason := reply.deny or reply.follow_up:
        answer = {"decision": "block", "reason": reason}
    if reply.context:
        specific["additionalContext"] = "\n\n".join(reply.context)
    if specific:
        answer["hookSpecificOutput"] = {"hookEventName": event, **specific}
    if reply.notices:
        answer["systemMessage"] = printable("\n".join(reply.notices))
    return msgspec.json.encode(answer).decode() if answer else ""


def _is_ours(name: str) -> bool:
    return name == "touchjudge" or any(command.name == name for command in top_level_commands())


def as_prompt_reply(reply: Reply) -> Reply:
    """A command arrives as a prompt. With nothing for the agent to do it is blocked, which costs no model request."""
    if reply.follow_up is None:
        return Reply(deny=printable("\n".join(reply.notices)) or "touchjudge: done.")
    return Reply(context=[*reply.context, reply.follow_up], notices=reply.notices)
