"""Claude Code's session and subagent files."""

import re
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from touchjudge.calls import tool_call
from touchjudge.events import AfterCompaction, AssistantMessage, ToolCall, ToolResult, Usage, UserShell
from touchjudge.hosts.claude_code.shell_output import exit_code, whole_output
from touchjudge.hosts.reader import Delegated, Reader, Returned, exit_status, remember, tagged, without_tags
from touchjudge.hosts.rows import Row, as_integer, as_row, as_rows, as_text, joined, seconds, total

_HOST_MADE = (
    "<local-command-",
    "<task-notification>",
    "<teammate-message",
    "<user-prompt-submit-hook>",
    "<user-memory-input>",
    "Caveat: The messages below were generated",
    "Stop hook feedback:",
    "Implement the following plan:",
    "Base directory for this skill:",
)
_SUMMARY = "This session is being continued from a previous conversation"
_REMINDER, _REMINDER_END = "<system-reminder>", "</system-reminder>"
_EXIT = re.compile(r"(?:Error: )?Exit code:? (-?\d{1,10})(?:\n|$)")
_ENDED = re.compile(r"exit code (-?\d{1,10})")
_NAME = re.compile(r"[\w-]{1,100}")


class ClaudeCodeReader(Reader):
    host = "claude-code"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.reply, self.stop_reason, self.typed_command = "", "", ""
        self.usage: AssistantMessage | None = None
        self.boundary: Row = {}
        self.background: dict[str, ToolCall] = {}
        self.early: dict[str, tuple[Row, Row]] = {}
        """Results that were written before their calls, as those of quick tools can be."""
        self.subagents: dict[str, ClaudeCodeReader] = {}
        self.owners: dict[str, str] = {}
        self.prompted: dict[str, str] = {}
        """The subagent behind a row's uuid, and behind a prompt, for releases that wrote no `agentId`."""

    @staticmethod
    def folders(environment: Mapping[str, str], home: Path) -> list[tuple[Path, str]]:
        return [(Path(environment.get("CLAUDE_CONFIG_DIR") or home / ".claude") / "projects", "**/*.jsonl")]

    @staticmethod
    def recognises(row: Row) -> bool:
        if row.get("type") in ("user", "assistant"):
            return "content" in as_row(row.get("message"))
        if row.get("type") == "system" and row.get("subtype") == "init":
            return "session_id" in row
        return "type" in row and ("leafUuid" in row or "parentUuid" in row or "isSnapshotUpdate" in row)

    def describe(self, row: Row) -> None:
        self.id, self.cwd = as_text(row.get("sessionId") or row.get("session_id")) or self.id, as_text(row.get("cwd"))
        if row.get("isSidechain"):
            self.agent = as_text(row.get("agentId"))

    def read(self, row: Row) -> None:
        kind = row.get("type")
        if kind == "progress":
            data = as_row(row.get("data"))
            if data.get("type") == "agent_progress":
                agent = as_text(data.get("agentId") or row.get("parentToolUseID"))
                self._delegate(agent, as_row(data.get("message")), echo=True)
        elif kind in ("user", "assistant", "system", "attachment", "result"):
            if agent := self._owner(row):
                self._delegate(agent, row, echo=False)
            else:
                self._read_own(row)

    def finish(self) -> None:
        self._count_usage()
        if self.stop_reason == "end_turn" and self.final:
            self.end_turn()
        super().finish()

    def end_turn(self, *, completed: bool = True) -> None:
        self._count_usage()
        self.early.clear()
        super().end_turn(completed=completed)

    def _read_own(self, row: Row) -> None:
        kind, message = row.get("type"), as_row(row.get("message"))
        self.time = seconds(row.get("timestamp"))
        if kind == "assistant":
            self._assistant(row, message)
        elif kind == "user":
            results = [block for block in as_rows(message.get("content")) if block.get("type") == "tool_result"]
            for block in results:
                self._result(block, as_row(row.get("toolUseResult")) if len(results) == 1 else {})
            if row.get("toolDenialKind") and len(results) == 1 and self.events:
                self._amend(ran=False)
            text = joined(message.get("content"))
            if not results or text.startswith("[Request interrupted"):
                self._user(row, text)
        elif kind == "attachment":
            queued = as_row(row.get("attachment"))
            if queued.get("type") == "queued_command":
                self._user(queued, joined(queued.get("prompt")))
        elif row.get("subtype") == "compact_boundary":
            self.boundary = as_row(row.get("compactMetadata"))
        elif self.final and (kind == "result" or row.get("subtype") in ("stop_hook_summary", "turn_duration")):
            self.end_turn()

    def _assistant(self, row: Row, message: Row) -> None:
        if message.get("model") == "<synthetic>":
            if row.get("isApiErrorMessage"):
                self.end_turn(completed=False)
            return
        counts = as_row(message.get("usage"))
        context = total(counts, "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        reply = f"{as_text(message.get('id')) or self.line} {context}"
        if reply != self.reply:
            self._count_usage()
            if self.final and self.stop_reason == "end_turn":
                self.end_turn()
            self.final = None
        self.reply, self.model = reply, as_text(message.get("model"))
        self.stop_reason = as_text(message.get("stop_reason"))
        if counts:
            # Each row of a reply repeats its usage, and only the last has the whole output count.
            usage = Usage(context, total(counts, "output_tokens"))
            self.usage = AssistantMessage("", self.model, usage, line=self.line, time=self.time)
        earlier = self.final
        self.say(joined(message.get("content")))
        if earlier and self.final and self.final is not earlier:
            self.final = replace(self.final, text=f"{earlier.text}\n\n{self.final.text}")
        for block in as_rows(message.get("content")):
            if block.get("type") == "tool_use":
                id, name = as_text(block.get("id")), as_text(block.get("name"))
                call = tool_call(id, name, block.get("input"), line=self.line, time=self.time)
                call = self.start(replace(call, batch=as_text(message.get("id"))))
                if call.id in self.early:
                    self._result(*self.early.pop(call.id))
        if self.stop_reason == "tool_use":
            self.final = None

    def _count_usage(self) -> None:
        if self.usage:
            self.events.append(self.usage)
        self.usage = None

    def _user(self, row: Row, whole: str) -> None:
        text = without_tags(whole, "system-reminder", "ide_opened_file", "ide_selection").strip()
        if text.startswith("[Request interrupted by user"):
            self.end_turn(completed=self.final is not None and self.stop_reason == "end_turn")
        elif text.startswith("<bash-input>"):
            self.prompt("")
            self.typed_command = tagged(text, "bash-input")
        elif text.startswith(("<bash-stdout>", "<bash-stderr>")):
            self.emit(UserShell, self.typed_command, tagged(text, "bash-stdout") + tagged(text, "bash-stderr"))
        elif text.startswith(("<command-name>", "<command-message>")):
            self.prompt(f"{tagged(text, 'command-name')} {tagged(text, 'command-args')}", typed=False)
        elif row.get("isCompactSummary") or text.startswith(_SUMMARY):
            self.prompt("")
            trigger = "manual" if self.boundary.get("trigger") == "manual" else "auto"
            self.emit(AfterCompaction, text, trigger, as_integer(self.boundary.get("preTokens")))
            self.prompt(text, typed=False)
        else:
            made = row.get("isMeta") or row.get("planContent") or not text or text.startswith(_HOST_MADE)
            self.prompt(text or whole, typed=not made)
            if text.startswith("<task-notification>"):
                self._notified(text)

    def _result(self, block: Row, details: Row) -> None:
        id = as_text(block.get("tool_use_id"))
        if (call := self.answered(id)) is None:
            remember(self.early, id, (block, details))
            return
        failed = block.get("is_error") is True
        output = _unwrapped(joined(block.get("content")), details)
        if task := as_text(details.get("backgroundTaskId") or (details.get("isAsync") and details.get("agentId"))):
            remember(self.background, task, call)
            self.result(call, output if call.kind == "shell" else "", failed, running=True)
        elif call.name in ("TaskOutput", "BashOutput") and not failed:
            self._polled(call, output)
        elif call.kind == "shell":
            status = _EXIT.match(output) if failed else None
            running = not failed and (call.input.get("run_in_background") is True or call.name == "Monitor")
            code = int(status[1]) if status else None if failed or running else exit_code(details)
            output, cut = whole_output(output[status.end() if status else 0 :], details, self.path)
            self.result(call, output, failed, code, running)
            if cut:
                self._amend(cut=True)
        else:
            if call.kind == "edit" and isinstance(before := details.get("originalFile"), str):
                call = self._with_earlier_content(call, before)
            if call.kind == "agent":
                named = as_text(details.get("agentId")) or self.prompted.get(as_text(call.input.get("prompt")))
                self._returned(named or call.id)
                output = joined(details.get("content")) or output
            self.result(call, output, failed)

    def _amend(self, **fields: bool) -> None:
        if isinstance(result := self.events[-1], ToolResult):
            self.events[-1] = replace(result, **fields)

    def _with_earlier_content(self, call: ToolCall, before: str) -> ToolCall:
        """The call is judged before its result, which is the first to tell what a whole write replaced."""
        known = replace(call, edits=tuple(replace(each, before=before) if each.whole else each for each in call.edits))
        self.events[-20:] = [known if each is call else each for each in self.events[-20:]]
        return known

    def _polled(self, poll: ToolCall, output: str) -> None:
        """The poll that finds a background command finished stands for that command."""
        task = as_text(poll.input.get("task_id") or poll.input.get("bash_id"))
        running = tagged(output, "status") == "running"
        origin = None if running else self.background.get(task)
        if origin and origin.kind == "shell":
            code = exit_status(tagged(output, "exit_code"))
            printed = tagged(output, "output") or tagged(output, "stdout") + tagged(output, "stderr")
            self.result(replace(origin, line=poll.line), printed, bool(code), code)
            del self.background[task]
            return
        if origin:
            self._returned(task)
        self.result(poll, output, False, running=running)

    def _notified(self, notice: str) -> None:
        task = tagged(notice, "task-id")
        origin, summary = self.background.get(task), tagged(notice, "summary")
        if origin and origin.kind == "agent":
            self._returned(task)
        elif origin and (status := _ENDED.search(summary)):
            self.result(origin, "", status[1] != "0", int(status[1]))

    def _owner(self, row: Row) -> str:
        """The subagent that wrote a row, or nothing if it is this file's own."""
        if not row.get("isSidechain"):
            return as_text(row.get("parent_tool_use_id"))
        if agent := as_text(row.get("agentId")):
            return "" if agent == self.agent else agent
        uuid = as_text(row.get("uuid"))
        if not (agent := self.owners.get(as_text(row.get("parentUuid")), "")):
            agent = uuid or "sidechain"
            remember(self.prompted, joined(as_row(row.get("message")).get("content")), agent)
        remember(self.owners, uuid, agent)
        return agent

    def _delegate(self, agent: str, row: Row, *, echo: bool) -> None:
        if agent not in self.subagents:
            remember(self.subagents, agent, ClaudeCodeReader(self.path))
        reader = self.subagents[agent]
        reader.agent, reader.line, reader.calls = agent, self.line, 0
        reader._read_own(row)
        self.calls += 0 if echo else reader.calls
        for event in reader.events:
            if not isinstance(event, Returned):
                self.emit(Delegated, agent, event, echo)
        reader.events.clear()

    def _returned(self, agent: str) -> None:
        if (reader := self.subagents.pop(agent, None)) is not None:
            reader.finish()
            for event in reader.events:
                self.emit(Delegated, agent, event, True)
        folders = [self.path.with_name(self.path.stem) / "subagents", self.path.parent]
        if _NAME.fullmatch(self.id):
            folders.insert(1, self.path.parent / self.id / "subagents")
        files = [str(folder / f"agent-{agent}.jsonl") for folder in folders if _NAME.fullmatch(agent)]
        self.emit(Returned, agent, tuple(dict.fromkeys(files)))


def _unwrapped(output: str, details: Row) -> str:
    """What the tool itself returned. A reminder that the tool's own output holds is a forgery, and stays."""
    if output.startswith("<persisted-output>") and (stdout := as_text(details.get("stdout"))):
        return f"{stdout}\n{as_text(details.get('stderr'))}".rstrip()
    if output.startswith("<tool_use_error>"):
        return tagged(output, "tool_use_error")
    if _REMINDER not in output or any(_REMINDER in as_text(details.get(key)) for key in ("stdout", "result")):
        return output
    head, *reminders = f"\n{output}".split(f"\n{_REMINDER}")
    while reminders and reminders[-1].rstrip().endswith(_REMINDER_END):
        reminders.pop()
        if not reminders:
            head = head.rstrip("\n")
    return f"\n{_REMINDER}".join([head, *reminders])[1:]
