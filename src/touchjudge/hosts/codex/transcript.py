"""Codex's rollout files, and the early ones whose items had no envelope."""

import re
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from touchjudge.calls import tool_call
from touchjudge.events import AfterCompaction, ToolCall, Usage, UserShell
from touchjudge.hosts.reader import Reader, remember, tagged
from touchjudge.hosts.rows import Row, as_integer, as_row, as_text, decode, joined, seconds, texts, total

_HOST_MADE = re.compile(
    r"<(?:environment_context|user_instructions|user_action|turn_aborted|skill|hook_prompt|subagent_notification"
    r"|[a-z_]{1,40}_(?:context|instructions|plugins))[ >]|# AGENTS\.md instructions|Warning: apply_patch was requested"
)
_HEADER = re.compile(
    r"(?:(?:Chunk ID|Wall time|Original token count|Total output lines|Duration): [^\n]{0,80}\n"
    r"|(?:Exit code:|Process exited with code) (?P<code>-?\d{1,10})\n"
    r"|Process running with session ID (?P<process>\d{1,20})\n|Script (?:completed|failed)\n|Wall time [^\n]{0,40}\n"
    r"){1,8}Output:\n?"
)
_REFUSAL = re.compile(
    r"(?:apply_patch|exec_command|write_stdin|exec command|patch|Command)(?: \w{1,20})? (?:failed|rejected|blocked)"
    r"|aborted|execution error|failed (?:to parse|in sandbox)|unsupported call|Script failed"
)
_REQUEST = "## My request for Codex:"
_MAX_OUTPUT = 2**18


class CodexReader(Reader):
    host = "codex"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.spent: object = None
        self.commentary = False
        self.processes: dict[str, tuple[ToolCall, str]] = {}
        """By session id: the call that started each running process, and its output so far."""

    @staticmethod
    def folders(environment: Mapping[str, str], home: Path) -> list[tuple[Path, str]]:
        root = Path(environment.get("CODEX_HOME") or home / ".codex")
        return [(root / name, "**/*.jsonl") for name in ("sessions", "archived_sessions")]

    @staticmethod
    def recognises(row: Row) -> bool:
        if row.get("type") in ("session_meta", "response_item", "event_msg", "turn_context"):
            return "payload" in row
        return row.get("record_type") == "state" or {"id", "timestamp", "instructions"} <= row.keys()

    def describe(self, row: Row) -> None:
        about = as_row(row.get("payload", row))
        self.cwd = as_text(about.get("cwd"))
        if row.get("type") in ("session_meta", None):
            self.id = self.id or as_text(about.get("id"))
            self.agent = self.id if "subagent" in as_row(about.get("source")) else ""

    def read(self, row: Row) -> None:
        kind, payload = row.get("type"), as_row(row.get("payload", row))
        self.time = seconds(row.get("timestamp"))
        if kind == "event_msg":
            self._event(payload)
        elif kind == "turn_context":
            self.model = as_text(payload.get("model")) or self.model
        elif kind == "compacted":
            summary = as_text(payload.get("message"))
            if self.final and self.final.text in summary:
                self.final = None
            self.emit(AfterCompaction, summary)
        else:
            self._item(payload)

    def finish(self) -> None:
        if not self.commentary:
            super().finish()

    def _event(self, event: Row) -> None:
        kind = event.get("type")
        if kind == "token_count":
            info = as_row(event.get("info"))
            # The same figures are sent again with each update of the rate limits.
            if (last := as_row(info.get("last_token_usage"))) and info != self.spent:
                self.spent = info
                self.say("", Usage(total(last, "input_tokens"), total(last, "output_tokens")))
        elif kind in ("task_complete", "turn_complete"):
            self.end_turn(completed=self.final is not None)
        elif kind == "turn_aborted":
            self.end_turn(completed=False)
        elif kind in ("item_completed", "exec_command_end", "patch_apply_end"):
            self._scripted(as_row(event.get("item", event)))

    def _item(self, item: Row) -> None:
        kind, id = item.get("type"), as_text(item.get("call_id") or item.get("id"))
        if kind == "message" and item.get("role") == "assistant":
            self.commentary = item.get("phase") == "commentary"
            self.say(joined(item.get("content")))
        elif kind == "message" and item.get("role") == "user":
            self._user(item)
        elif kind == "function_call":
            given = item.get("arguments")
            match decode(given) if isinstance(given, str) else given:
                case {"command": ["apply_patch", str(patch)]}:
                    self.call(id, "apply_patch", patch)
                case arguments:
                    self.call(id, _name(item), given if arguments is None else arguments)
        elif kind == "custom_tool_call":
            self.call(id, _name(item), item.get("input"))
        elif kind == "local_shell_call":
            self.call(id, "local_shell", item.get("action"))
        elif kind in ("function_call_output", "custom_tool_call_output") and (call := self.answered(id)):
            output = item.get("output")
            self._result(call, joined(output.get("content") if isinstance(output, dict) else output))

    def _user(self, item: Row) -> None:
        # Newer releases say where each block came from.
        kinds = as_row(item.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds")
        made = isinstance(kinds, list) and kinds and not any(as_text(k).startswith(("user", "unknown")) for k in kinds)
        typed = []
        for text in map(str.strip, texts(item.get("content"))):
            if text.startswith("<user_shell_command>"):
                self.emit(UserShell, tagged(text, "command").strip(), *_unwrapped(tagged(text, "result").strip())[:2])
            elif made or _HOST_MADE.match(text):
                if text.startswith("<turn_aborted>"):
                    self.end_turn(completed=False)
                else:
                    self._prompt(text, typed=False)
            elif not text.startswith(("<image", "</image>")):
                typed.append(text.rpartition(_REQUEST)[2])
        if typed:
            self._prompt("\n".join(typed), typed=True)

    def _prompt(self, text: str, *, typed: bool) -> None:
        if self.commentary:
            self.final = None
        self.prompt(text, typed=typed)

    def _result(self, call: ToolCall, wrapped: str) -> None:
        output, code, process = _unwrapped(wrapped)
        polled = str(as_integer(call.input.get("session_id"))) if call.name == "write_stdin" else ""
        origin, earlier = self.processes.get(polled, (call, ""))
        if process:
            remember(self.processes, process, (origin, (earlier + output)[-_MAX_OUTPUT:]))
        elif code is not None and polled in self.processes:
            del self.processes[polled]
            call, output = replace(origin, id=call.id, line=call.line, time=call.time), earlier + output
        refused = code is None and _REFUSAL.match(wrapped) is not None
        self.result(call, output, refused or (bool(code) if code is not None else None), code, bool(process))

    def _scripted(self, item: Row) -> None:
        """A command or patch that the `exec` tool's JavaScript ran. Hooks see it as a call of its own."""
        id = as_text(item.get("call_id") or item.get("id"))
        if not any(call.name in ("exec", "wait") for call in self.waiting):
            return
        if "aggregated_output" in item:
            call = tool_call(id, "shell", {"command": item.get("command")}, line=self.line, time=self.time)
            output, code = as_text(item["aggregated_output"]), as_integer(item.get("exit_code"))
        elif changes := as_row(item.get("changes")):
            call = tool_call(id, "apply_patch", _patch(changes), line=self.line, time=self.time)
            output, code = as_text(item.get("stdout")), int(item.get("status") in ("failed", "declined"))
        else:
            return
        self.events.append(call)
        self.result(call, output, bool(code), code)


def _name(item: Row) -> str:
    name, namespace = as_text(item.get("name")), as_text(item.get("namespace"))
    return f"{namespace.rstrip('_')}__{name}" if namespace.startswith("mcp__") else name


def _unwrapped(text: str) -> tuple[str, int | None, str]:
    """The output, the exit code, and the id of the process if it is still running."""
    if header := _HEADER.match(text):
        return text[header.end() :], int(header["code"]) if header["code"] else None, header["process"] or ""
    if text.startswith(('{"output":', '{"metadata":')) and "metadata" in (fields := as_row(decode(text))):
        return as_text(fields.get("output")), as_integer(as_row(fields["metadata"]).get("exit_code")), ""
    return text, None, ""


def _patch(changes: Row) -> str:
    lines = ["*** Begin Patch"]
    for path, change in changes.items():
        change = as_row(change)
        lines.append(f"*** {as_text(change.get('type')).title()} File: {path}")
        if change.get("type") == "add":
            lines += [f"+{line}" for line in as_text(change.get("content")).splitlines()]
        lines += as_text(change.get("unified_diff")).splitlines()
    return "\n".join([*lines, "*** End Patch"])
