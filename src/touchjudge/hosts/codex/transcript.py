"""Codex's rollout files, and the early ones whose items had no envelope."""

import re
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from touchjudge.calls import tool_call
from touchjudge.events import AfterCompaction, ToolCall, Usage, UserShell
from touchjudge.hosts.codex import scripts
from touchjudge.hosts.reader import Fork, Reader, remember, tagged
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
_SCRIPT_ERROR = "Script error:\n"
_FOLDERS = ("sessions", "archived_sessions")


class CodexReader(Reader):
    host = "codex"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.spent: object = None
        self.commentary = False
        self.processes: dict[str, tuple[ToolCall, str]] = {}
        """By session id: the call that started each running process, and its output so far."""
        self.script: ToolCall | None = None
        self.unended: list[ToolCall] = []
        """The calls that the latest script spells out, and that no item has told of."""
        self.blocks: list[str] = []
        """What it has printed so far."""
        self.has_items = False
        self.latest: ToolCall | None = None
        """The latest command whose script did not print whether it had ended."""
        self.base: Row = {}

    @staticmethod
    def folders(environment: Mapping[str, str], home: Path) -> list[tuple[Path, str]]:
        root = Path(environment.get("CODEX_HOME") or home / ".codex")
        return [(root / name, "**/*.jsonl") for name in _FOLDERS]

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
            self.base = as_row(about.get("history_base"))

    def forked_from(self) -> Fork | None:
        thread, end = as_text(self.base.get("thread_id")), as_integer(self.base.get("end_byte_offset"))
        if end is None or not re.fullmatch(r"[\w-]{1,100}", thread):
            return None
        homes = [folder.parent for folder in self.path.parents if folder.name in _FOLDERS]
        folders = [self.path.parent, *(home / name for home in homes[:1] for name in _FOLDERS)]
        found = (path for folder in folders for path in folder.glob(f"**/*{thread}.jsonl*"))
        return Fork(next(found, None), end)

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
            made = self.call(id, _name(item), item.get("input"))
            if made.name == "exec":
                written = enumerate(scripts.written_calls(as_text(item.get("input"))))
                self.script, self.unended = made, [tool_call(f"{id}#{n}", *each) for n, each in written]
                self.blocks = []
        elif kind == "local_shell_call":
            self.call(id, "local_shell", item.get("action"))
        elif kind in ("function_call_output", "custom_tool_call_output") and (call := self.answered(id)):
            output = item.get("output")
            content = output.get("content") if isinstance(output, dict) else output
            if self.script and call.name in ("exec", "wait"):
                self._script_result(call, self.script, list(texts(content)))
            else:
                wrapped = joined(content)
                self._result(call, *_unwrapped(wrapped), refusal=_REFUSAL.match(wrapped) is not None)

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

    def _result(self, call: ToolCall, output: str, code: int | None, process: str, *, refusal: bool = False) -> None:
        polled = str(as_integer(call.input.get("session_id"))) if call.name == "write_stdin" else ""
        origin, earlier = self.processes.get(polled, (call, ""))
        if process:
            remember(self.processes, process, (origin, (earlier + output)[-_MAX_OUTPUT:]))
        elif code is not None and polled in self.processes:
            del self.processes[polled]
            call, output = replace(origin, id=call.id, line=call.line, time=call.time), earlier + output
        refused = code is None and refusal
        self.result(call, output, refused or (bool(code) if code is not None else None), code, bool(process))

    def _scripted(self, item: Row) -> None:
        """A command or patch that a script ran has ended. Hooks see it as a call of its own."""
        id, process = as_text(item.get("call_id") or item.get("id")), as_text(item.get("process_id"))
        in_script = id.startswith("exec-") or any(call.name in ("exec", "wait") for call in self.waiting)
        if not (in_script and (ended := scripts.ended_call(item))):
            return
        self.has_items |= "aggregated_output" in item
        if process in self.processes:
            call = replace(self.processes.pop(process)[0], line=self.line)
        else:
            call = self._inner(tool_call(id, *ended))
            if same := [each for each in self.unended if each.command == call.command]:
                self.unended.remove(same[0])
        code = as_integer(item.get("exit_code")) if call.command else int(item.get("status") in ("failed", "declined"))
        self.result(call, as_text(item.get("aggregated_output") or item.get("stdout")), bool(code), code)

    def _script_result(self, call: ToolCall, script: ToolCall, blocks: list[str]) -> None:
        header, _, first = "".join(blocks[:1]).partition("Output:\n")
        self.blocks += [block[-_MAX_OUTPUT:] for block in (first, *blocks[1:]) if block]
        if header.startswith("Script running"):
            return
        output, failed = "\n".join(self.blocks), not header.startswith("Script completed")
        error = output.rpartition(_SCRIPT_ERROR)[2]
        if failed and self.unended and _REFUSAL.match(error):
            named = (each for each in self.unended if (each.command or each.name) in error)
            self.result(self._inner(next(named, self.unended[0])), error, True)
            return
        is_told = not failed and self._take_printed(script, [each for each in self.unended if each.kind == "shell"])
        if not (is_told and scripts.only_repeats(as_text(script.input.get("input")))):
            self.result(call, output or header, failed)

    def _take_printed(self, script: ToolCall, calls: list[ToolCall]) -> bool:
        """Give a result to each command and poll that no item told of. False if no call has the script's output."""
        if not calls:
            return self.has_items or "apply_patch" in as_text(script.input.get("input"))
        printed = scripts.printed(self.blocks, len(calls))
        if printed is None and not self.has_items and (commands := [each.command for each in calls if each.command]):
            calls = [replace(next(each for each in calls if each.command), command="\n".join(commands))]
            printed = scripts.printed(self.blocks, 1)
        for written, (output, code, process) in zip(calls, printed or (), strict=False):
            if written.command and process:
                self._result(self._inner(replace(written, id=f"{script.id}/{process}")), output, code, process)
            elif not self.has_items:
                self._unitemised(self._inner(written), output, code, process)
        return self.has_items or printed is not None

    def _unitemised(self, call: ToolCall, output: str, code: int | None, process: str) -> None:
        polled = str(call.input.get("session_id", ""))
        if polled and polled not in self.processes and self.latest:
            remember(self.processes, polled, (self.latest, ""))
        if polled in self.processes and code is None and not process:
            origin, earlier = self.processes[polled]
            self.processes[polled] = origin, (output := (earlier + output)[-_MAX_OUTPUT:])
            call = replace(origin, id=call.id, line=call.line, time=call.time)
        elif call.command:
            self.latest = call if code is None else None
        self._result(call, output, code, process)

    def _inner(self, call: ToolCall) -> ToolCall:
        self.events.append(call := replace(call, line=self.line, time=self.time))
        return call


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
