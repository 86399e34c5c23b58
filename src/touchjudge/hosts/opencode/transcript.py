"""What `opencode export` prints. `database` gives stored sessions the same shape."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from touchjudge.events import AfterCompaction, Usage, UserShell
from touchjudge.hosts.opencode import database
from touchjudge.hosts.reader import Reader, Returned, without_tags
from touchjudge.hosts.rows import Row, as_integer, as_row, as_rows, as_text, seconds, total

_USER_SHELL = "The following tool was executed by the user"


class OpenCodeReader(Reader):
    host = "opencode"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.user_shell, self.trigger = False, "auto"

    @staticmethod
    def folders(environment: Mapping[str, str], home: Path) -> list[tuple[Path, str]]:
        data = Path(environment.get("XDG_DATA_HOME") or home / ".local/share") / "opencode"
        chosen = environment.get("OPENCODE_DB")
        return [((data / chosen).parent, Path(chosen).name) if chosen else (data, "opencode*.db")]

    @staticmethod
    def messages(document: Any) -> list[Any] | None:
        messages = as_row(document).get("messages")
        return messages if isinstance(messages, list) and "id" in as_row(document.get("info")) else None

    def describe(self, row: Row) -> None:
        info = as_row(row.get("info"))
        self.id, self.cwd = as_text(info.get("id")), as_text(info.get("directory"))
        self.agent = self.id if info.get("parentID") else ""

    def read(self, row: Row) -> None:
        info, parts = as_row(row.get("info")), as_rows(row.get("parts"))
        self.time = seconds(as_row(info.get("time")).get("created"))
        if info.get("role") == "user":
            self._user(parts)
        elif info.get("summary") is True:
            self.emit(AfterCompaction, _text(parts), self.trigger, failed=bool(info.get("error")))
        elif self.user_shell:
            self.user_shell = False
            for state in (as_row(part.get("state")) for part in parts if part.get("type") == "tool"):
                command = as_text(as_row(state.get("input")).get("command"))
                self.calls += 1  # OpenCode runs it as a tool call.
                self.emit(UserShell, command, as_text(state.get("output")), _exit_code(state))
        else:
            self._assistant(info, parts)

    def finish(self) -> None:
        """Every turn's end is marked, so text that is still open ended none."""

    def _user(self, parts: list[Row]) -> None:
        typed = _text([part for part in parts if not part.get("synthetic")])
        self.user_shell, self.final = not typed and _text(parts).startswith(_USER_SHELL), None
        for part in parts:
            if part.get("type") == "compaction":
                self.trigger = "auto" if part.get("auto") else "manual"
        if not self.user_shell:
            self.prompt(typed or _text(parts), typed=bool(typed))

    def _assistant(self, info: Row, parts: list[Row]) -> None:
        self.model, self.final = as_text(info.get("modelID")), None
        counts = as_row(info.get("tokens"))
        context = total(counts, "input") + total(as_row(counts.get("cache")), "read", "write")
        self.say("", Usage(context, total(counts, "output", "reasoning")) if context else None)
        calls = self.calls
        for part in parts:
            if part.get("type") == "text":
                self.say(as_text(part.get("text")))
            elif part.get("type") == "tool":
                self._tool(part, as_row(part.get("state")))
        finish = info.get("finish")
        if info.get("error") or finish == "length":
            self.end_turn(completed=False)
        elif finish == "stop" and (self.final or calls == self.calls):
            self.end_turn()
        elif finish is None and self.final and "completed" in as_row(info.get("time")):
            # Early releases wrote no `finish`, and put all the steps of a turn in one message.
            self.end_turn()

    def _tool(self, part: Row, state: Row) -> None:
        call = self.call(as_text(part.get("callID")), as_text(part.get("tool")), state.get("input"))
        child = as_text(as_row(state.get("metadata")).get("sessionId"))
        if call.kind == "agent" and child and (stored := database.locate(self.path)):
            self.emit(Returned, child, (f"{stored[0]}#{child}",))
        if state.get("status") == "error":
            self.result(call, as_text(state.get("error")), True)
        elif state.get("status") == "completed":
            output = as_text(state.get("output"))
            if call.kind == "read" and "\n<system-reminder>" in output:
                output = without_tags(output, "system-reminder").rstrip()
            self.result(call, output, False, _exit_code(state))


def _text(parts: list[Row]) -> str:
    return "\n".join(as_text(part.get("text")) for part in parts if part.get("type") == "text")


def _exit_code(state: Row) -> int | None:
    return as_integer(as_row(state.get("metadata")).get("exit"))
