"""Gemini CLI's chats: one document, or JSON Lines in which a message is written again each time it changes."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from touchjudge.events import MARK, AfterCompaction, ToolCall, Usage, UserShell
from touchjudge.hosts.reader import Reader, exit_status, tagged, without_tags
from touchjudge.hosts.rows import Row, as_row, as_rows, as_text, joined, seconds, total

_TRAILER = re.compile(r"(Exit Code|Signal|Error|Background PIDs|Process Group PGID): (.*)")
_PREAMBLE = re.compile(r"Command: (?s:.{0,20000}?)\nDirectory: [^\n]*\n(?=Output: |Stdout: )")
_USER_SHELL = "I ran the following shell command:\n```sh\n"
_SUMMARY = ("<state_snapshot>", "<summary>", "<scratchpad>")
# How a row opens that stands for a compression or for a `!` command.
SIGNS = (*_SUMMARY, _USER_SHELL)
_ATTACHED = "\n--- Content from referenced files ---"
_HOST_MADE = ("<session_context>", "This is the Gemini CLI. We are setting up", "System: Please continue")


def own_words(prompt: str) -> str:
    """A prompt without what hooks added, and without the files that it names with `@`."""
    return without_tags(prompt, "hook_context").partition(_ATTACHED)[0].strip()


def usage_of(row: Row) -> Usage | None:
    counts = as_row(row.get("tokens"))
    return Usage(total(counts, "input"), total(counts, "output", "thoughts")) if counts else None


class GeminiReader(Reader):
    host = "gemini"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.seen: set[int] = set()
        self.started: dict[int, ToolCall] = {}
        self.streamed = self.replaying = False

    @staticmethod
    def folders(environment: Mapping[str, str], home: Path) -> list[tuple[Path, str]]:
        return [(Path(environment.get("GEMINI_CLI_HOME") or home) / ".gemini/tmp", "*/chats/**/*.json*")]

    @staticmethod
    def recognises(row: Row) -> bool:
        return {"sessionId", "projectHash"} <= row.keys() or (row.get("type") == "gemini" and "content" in row)

    @staticmethod
    def messages(document: Any) -> list[Any] | None:
        messages = as_row(document).get("messages")
        return messages if isinstance(messages, list) and "sessionId" in document else None

    def describe(self, row: Row) -> None:
        if "sessionId" in row and not self.id:
            self.id, self.streamed = as_text(row["sessionId"]), "messages" not in row
            self.agent = self.id if row.get("kind") == "subagent" else ""
            marker = self.path.parent.parent / ".project_root"
            if self.path.parent.name == "chats" and marker.is_file():
                self.cwd = marker.read_text("utf-8", "replace").strip()

    def read(self, row: Row) -> None:
        kind = row.get("type")
        self.replaying = self.replaying and kind in ("user", "gemini") and "model" not in row
        if self.replaying:
            return
        self.time = seconds(row.get("timestamp"))
        id = as_text(row.get("id")) if self.streamed else ""
        id = f"{id} {self.time}" if id else str(self.line)
        if kind == "gemini":
            self._assistant(id, row)
        elif kind == "user" and self._first(id):
            self._user(row)
        elif kind == "error" or (kind == "info" and joined(row.get("content")).startswith("Request cancelled")):
            self.end_turn(completed=False)

    def _first(self, *about: object) -> bool:
        known = len(self.seen)
        self.seen.add(hash(about))
        return len(self.seen) > known

    def _user(self, row: Row) -> None:
        sent, shown = own_words(joined(row.get("content"))), own_words(joined(row.get("displayContent")))
        if sent.startswith(_SUMMARY):
            self.prompt("")
            self.emit(AfterCompaction, sent)
            # The messages that survive a compression are written again, under new ids.
            self.replaying = self.streamed
        elif sent.startswith(_USER_SHELL):
            command, _, rest = sent.removeprefix(_USER_SHELL).partition("\n```")
            self.prompt("")
            self.emit(UserShell, command, rest.partition("```\n")[2].removesuffix("\n```"))
        elif shown.startswith("/") or sent.startswith(MARK):
            # A follow-up is shown as the prompt that it follows.
            self.prompt(sent, typed=False)
        elif sent:
            self.prompt(shown or sent, typed=not sent.startswith(_HOST_MADE))

    def _assistant(self, id: str, row: Row) -> None:
        self.model = as_text(row.get("model")) or self.model
        text, usage = joined(row.get("content")), usage_of(row)
        new_text = text if text and self._first(id, "text") else ""
        self.say(new_text, usage if usage and self._first(id, "usage") else None)
        for index, entry in enumerate(as_rows(row.get("toolCalls"))):
            key = hash((id, index))
            if self._first(id, index):
                self.started[key] = self.call(as_text(entry.get("id")), as_text(entry.get("name")), entry.get("args"))
            if entry.get("status") in ("success", "error", "cancelled") and (call := self.started.pop(key, None)):
                self._result(call, entry)

    def _result(self, call: ToolCall, entry: Row) -> None:
        replies = [
            as_row(as_row(part.get("functionResponse")).get("response")) for part in as_rows(entry.get("result"))
        ]
        output = "\n".join(as_text(reply.get("output") or reply.get("error")) for reply in replies)
        self.outcome(call, output or as_text(entry.get("resultDisplay")), failed=entry.get("status") != "success")

    def outcome(self, call: ToolCall, output: str, *, failed: bool) -> None:
        """A result, from the text that the model was given."""
        output = without_tags(output, "hook_context").strip()
        if output.startswith("<untrusted_context>"):
            output = tagged(output, "untrusted_context").strip("\n")
        if call.kind == "shell":
            self._shell(call, output, failed)
        else:
            self.result(call, output, failed)

    def _shell(self, call: ToolCall, output: str, failed: bool) -> None:
        preamble = _PREAMBLE.match(output)
        body = output[preamble.end() if preamble else 0 :]
        wrapped = body.startswith(("Output: ", "Stdout: "))
        lines, fields = (body[len("Output: ") :] if wrapped else body).split("\n"), {}
        while len(lines) > 1 and (field := _TRAILER.fullmatch(lines[-1])) and field[1] not in fields:
            if field[1] == "Error" and field[2] != "(none)":
                break
            fields[field[1]] = field[2]
            lines.pop()
        running = call.input.get("is_background") is True
        # The exit code is left out when it is 0.
        status = fields.get("Exit Code", "0" if wrapped and not (failed or running or "Signal" in fields) else "")
        self.result(call, "\n".join(lines).removeprefix("(empty)"), failed, exit_status(status), running)
