"""pi's session files, formats 1 to 3. Branches are read in the order in which they were written."""

import re
from collections.abc import Mapping
from pathlib import Path

from touchjudge.calls import tool_call
from touchjudge.events import MARK, AfterCompaction, ToolCall, Usage, UserShell
from touchjudge.hosts.reader import Reader, without_notes
from touchjudge.hosts.rows import Row, as_integer, as_row, as_rows, as_text, joined, seconds, texts, total

_EXIT = re.compile(r"^(?:Error: )?Command exited with code (-?\d{1,10})$", re.MULTILINE)


class PiReader(Reader):
    host = "pi"

    @staticmethod
    def folders(environment: Mapping[str, str], home: Path) -> list[tuple[Path, str]]:
        agent = Path(environment.get("PI_CODING_AGENT_DIR") or home / ".pi/agent")
        return [(Path(environment.get("PI_CODING_AGENT_SESSION_DIR") or agent / "sessions"), "**/*.jsonl")]

    @staticmethod
    def recognises(row: Row) -> bool:
        if row.get("type") == "session":
            return "id" in row and ("cwd" in row or "timestamp" in row)
        return row.get("type") == "message" and "role" in as_row(row.get("message"))

    def describe(self, row: Row) -> None:
        if row.get("type") == "session":
            self.id, self.cwd = as_text(row.get("id")), as_text(row.get("cwd"))

    def read(self, row: Row) -> None:
        message = as_row(row.get("message"))
        self.time = seconds(row.get("timestamp"))
        match message.get("role") if row.get("type") in ("message", "message_end") else row.get("type"):
            case "assistant":
                self._assistant(message)
            case "toolResult":
                self._result(message)
            case "user":
                text = joined(message.get("content"))
                self.prompt(text, typed=not text.startswith("<skill "))
            case "bashExecution":
                command, output = as_text(message.get("command")), as_text(message.get("output"))
                self.emit(UserShell, command, output, as_integer(message.get("exitCode")))
            case "compaction":
                self.emit(AfterCompaction, as_text(row.get("summary")), "auto", as_integer(row.get("tokensBefore")))

    def finish(self) -> None:
        """Every turn's end is marked, so text that is still open ended none."""

    def _assistant(self, message: Row) -> None:
        self.model, self.final = as_text(message.get("model")), None
        counts = as_row(message.get("usage"))
        usage = Usage(total(counts, "input", "cacheRead", "cacheWrite"), total(counts, "output"))
        self.say(joined(message.get("content")), usage if usage.input else None)
        calls = [block for block in as_rows(message.get("content")) if block.get("type") == "toolCall"]
        for block in calls:
            self.call(as_text(block.get("id")), as_text(block.get("name")), block.get("arguments"))
        if message.get("stopReason") in ("aborted", "error", "length"):
            self.end_turn(completed=False)
        elif not calls:
            self.end_turn()

    def _result(self, message: Row) -> None:
        call = self.answered(as_text(message.get("toolCallId")))
        if call is None:
            return
        blocks = texts(message.get("content"))
        output = without_notes("\n".join(blocks[:1] + [text for text in blocks[1:] if not text.startswith(MARK)]))
        # `codemode` keeps how each of its calls ended, and the output only of those that failed.
        for nested in as_rows(as_row(message.get("nestedCalls")).get("calls")):
            id, name, status = as_text(nested.get("id")), as_text(nested.get("name")), nested.get("status")
            inner = tool_call(id, name, nested.get("arguments"), line=self.line, time=self.time)
            self.events.append(inner)
            if status in ("ok", "error"):
                self._ended(inner, as_text(nested.get("error")), status == "error")
        self._ended(call, output, message.get("isError") is True)

    def _ended(self, call: ToolCall, output: str, failed: bool) -> None:
        if call.kind != "shell":
            self.result(call, output, failed)
        elif failed and (status := _EXIT.search(output, max(0, output.rfind("\n", 0, output.rfind(" exited with"))))):
            self.result(call, (output[: status.start()] + output[status.end() :]).rstrip(), True, int(status[1]))
        else:
            # Early releases reported a failed command as a successful call.
            failed = failed or output.startswith("Command failed")
            self.result(call, output, failed, None if failed else 0)
