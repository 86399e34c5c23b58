"""Copilot CLI's event logs. A subagent's events stand among its parent's."""

import re
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from touchjudge.calls import tool_call
from touchjudge.events import AfterCompaction, ToolCall, ToolResult, Usage, UserShell
from touchjudge.hosts.reader import Delegated, Reader, Returned, remember, without_notes
from touchjudge.hosts.rows import Row, as_integer, as_row, as_rows, as_text, seconds

_TYPES = ("session.start", "session.resume", "user.message", "assistant.message", "tool.execution_start")
_ENDED = re.compile(r"\n?<[^<>\n]{0,100}with exit code (-?\d{1,10})>\s*\Z")
_RUNNING = re.compile(r"\n?<command (?=[^<>]*(?:still running|started in))[^<>]*?[iI]d: ([\w-]+)[^<>]*>\s*\Z")
_POLLS = ("read_bash", "write_bash", "read_powershell", "write_powershell")
_TRAILER_LENGTH = 600
_MAX_OUTPUT = 2**18


class CopilotReader(Reader):
    host = "copilot"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.folder = ""
        self.subagents: dict[str, CopilotReader] = {}
        self.typed_commands: dict[str, str] = {}
        self.processes: dict[str, tuple[ToolCall, str]] = {}
        """By shell id: the call that started each running process, and its output so far."""

    @staticmethod
    def folders(environment: Mapping[str, str], home: Path) -> list[tuple[Path, str]]:
        root = Path(environment.get("COPILOT_HOME") or home / ".copilot")
        return [(root / "session-state", pattern) for pattern in ("*/events.jsonl", "*.jsonl")]

    @staticmethod
    def recognises(row: Row) -> bool:
        return row.get("type") in _TYPES and isinstance(row.get("data"), dict)

    def describe(self, row: Row) -> None:
        if row.get("type") in ("session.start", "session.resume"):
            data = as_row(row.get("data"))
            self.id = self.id or as_text(data.get("sessionId"))
            self.cwd = as_text(as_row(data.get("context")).get("cwd"))
            self.model = as_text(data.get("selectedModel"))

    def read(self, row: Row) -> None:
        kind, data = as_text(row.get("type")), as_row(row.get("data"))
        self.time = seconds(row.get("timestamp"))
        agent = as_text(data.get("parentToolCallId")) or as_text(row.get("agentId"))
        if kind in ("subagent.completed", "subagent.failed"):
            for name in (as_text(data.get("toolCallId")), agent):
                if self.subagents.pop(name, None):
                    self.emit(Returned, name)
        elif agent:
            self._delegated(agent, kind, data)
        else:
            self._own(kind, data)

    def _delegated(self, agent: str, kind: str, data: Row) -> None:
        if agent not in self.subagents:
            remember(self.subagents, agent, CopilotReader(self.path))
        inner = self.subagents[agent]
        inner.agent, inner.line, inner.time, inner.calls = agent, self.line, self.time, 0
        inner._own(kind, data)
        self.calls += inner.calls
        for event in inner.events:
            self.emit(Delegated, agent, event)
        inner.events.clear()

    def _own(self, kind: str, data: Row) -> None:
        id = as_text(data.get("toolCallId"))
        if kind == "user.message":
            host_made = data.get("isAutopilotContinuation") or data.get("source") not in (None, "", "user")
            self.prompt(as_text(data.get("content")), typed=not host_made)
        elif kind == "assistant.message":
            self._assistant(data)
        elif kind == "tool.user_requested":
            remember(self.typed_commands, id, as_text(as_row(data.get("arguments")).get("command")))
        elif kind == "tool.execution_start":
            if id not in self.typed_commands and all(call.id != id for call in self.waiting):
                self._call(data, as_text(data.get("toolName")))
        elif kind == "tool.execution_complete":
            self._result(id, data)
        elif kind == "session.task_complete":
            self.say(as_text(data.get("summary")))
        elif kind == "session.shutdown":
            self.prompt("")
        elif kind in ("abort", "session.error"):
            self.end_turn(completed=False)
        elif kind == "session.compaction_complete" and data.get("success"):
            before = as_integer(data.get("preCompactionTokens"))
            self.emit(AfterCompaction, as_text(data.get("summaryContent")), tokens_before=before)
        elif kind == "session.model_change":
            self.model = as_text(data.get("newModel"))
        elif kind == "session.context_changed":
            self.folder = as_text(data.get("cwd"))

    def _assistant(self, data: Row) -> None:
        self.model = as_text(data.get("model")) or self.model
        spent = as_integer(data.get("outputTokens"))
        self.say(as_text(data.get("content")), Usage(output=spent) if spent else None)
        for request in as_rows(data.get("toolRequests")):
            self._call(request, as_text(request.get("name")), f"line {self.line}")

    def _call(self, data: Row, name: str, batch: str = "") -> None:
        call = tool_call(as_text(data.get("toolCallId")), name, data.get("arguments"), line=self.line, time=self.time)
        if data.get("mcpServerName"):
            call = replace(call, kind="mcp", command="", edits=())
        self.start(replace(call, folder=call.folder or self.folder, batch=batch))

    def _result(self, id: str, data: Row) -> None:
        error, failed = as_row(data.get("error")), data.get("success") is False
        output = as_text(as_row(data.get("result")).get("content")) or as_text(error.get("message"))
        if id in self.typed_commands:
            self.prompt("")
            self.emit(UserShell, self.typed_commands.pop(id), *_ending(output)[:2])
        elif (call := self.answered(id)) is None:
            return
        elif error.get("code") in ("denied", "rejected"):
            self.emit(ToolResult, call, output, True, ran=False)
        elif call.kind == "shell" or call.name in _POLLS:
            self._shell(call, output, failed)
        else:
            self.result(call, output, failed)

    def _shell(self, call: ToolCall, text: str, failed: bool) -> None:
        output, code, running_as = _ending(text)
        polled = str(call.input.get("shellId", call.input.get("sessionId")))
        if call.name in _POLLS and polled in self.processes:
            self.result(call, "", failed)
            call, earlier = self.processes.pop(polled)
            output = (output if output.startswith(earlier) else f"{earlier}\n{output}")[-_MAX_OUTPUT:]
        if running_as:
            remember(self.processes, running_as, (call, output[-_MAX_OUTPUT:]))
        if output.startswith("Output too large to read at once"):
            self.emit(ToolResult, call, without_notes(output), failed or bool(code), code, bool(running_as), cut=True)
        else:
            self.result(call, output, failed or bool(code), code, bool(running_as))


def _ending(text: str) -> tuple[str, int | None, str]:
    """A command's output without the host's last line, which has its exit status or the shell that still runs it."""
    start = max(0, len(text) - _TRAILER_LENGTH)
    if ended := _ENDED.search(text, start):
        return text[: ended.start()], int(ended[1]), ""
    running = _RUNNING.search(text, start)
    return (text[: running.start()], None, running[1]) if running else (text, None, "")
