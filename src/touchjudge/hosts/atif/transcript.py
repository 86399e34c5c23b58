"""ATIF 1.0 to 1.8. Many agents are exported to it, and each keeps its own tools' names."""

import re
from pathlib import Path
from typing import Any

from touchjudge.events import AfterCompaction, ToolCall, TurnEnd, Usage
from touchjudge.hosts.atif.replies import KEYSTROKES, Reply, read_reply
from touchjudge.hosts.reader import Delegated, Reader, Returned
from touchjudge.hosts.rows import Row, as_integer, as_row, as_rows, as_text, joined, seconds, total

_FINISHING = ("finish", "mark_task_complete")
# Terminus and OpenHands set the task into a long prompt of their own.
_AROUND_TASK = (
    ("\nTask Description:\n", "\n\nCurrent terminal state:"),
    ("- NEW TASK DESCRIPTION ---------------------\n", "\n--------------------- END OF NEW TASK"),
)
_EXIT = re.compile(
    r"^(?:\[(?:The command completed|Command finished) with exit code|\[exit_code\]|Exit [cC]ode:?"
    r"|Process exited with code) (-?\d{1,10})\.?\]?$",
    re.MULTILINE,
)
_FRAME = re.compile(r"^(?:New Terminal Output|Current Terminal Screen|Current terminal state):\n", re.MULTILINE)
_ENDS = 400


class AtifReader(Reader):
    host = "atif"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.maker = ""
        self.has_task = False
        self.typed: list[ToolCall] = []
        self.screen = ""
        """What the terminal has shown since `typed` went in. It grows while the agent only waits."""

    @staticmethod
    def messages(document: Any) -> list[Any] | None:
        steps = as_row(document).get("steps")
        if not isinstance(steps, list) or not as_text(document.get("schema_version")).startswith("ATIF"):
            return None
        embedded = {as_text(each.get("trajectory_id")): each for each in as_rows(document.get("subagent_trajectories"))}
        return [{**step, "embedded": embedded} if embedded and isinstance(step, dict) else step for step in steps]

    @staticmethod
    def continuations(document: Any, path: Path) -> list[Path]:
        return _beside(path, as_text(as_row(document).get("continued_trajectory_ref")))

    def describe(self, row: Row) -> None:
        agent = as_row(row.get("agent"))
        extra = as_row(agent.get("extra"))
        self.id = as_text(row.get("trajectory_id")) or as_text(row.get("session_id"))
        self.maker, self.model = as_text(agent.get("name")), as_text(agent.get("model_name"))
        folders = extra.get("cwds")
        self.cwd = as_text(folders[0] if isinstance(folders, list) and folders else extra.get("cwd"))

    def read(self, row: Row) -> None:
        source, text = row.get("source"), joined(row.get("message"))
        if row.get("is_copied_context") and (self.has_task or source != "user"):
            return
        if source == "agent":
            self._agent(row, text)
            return
        self._close_screen()
        self.time = seconds(row.get("timestamp"))
        if source == "user":
            self.has_task = True
            self.prompt(_task(text), typed=False)
        elif as_row(as_row(row.get("extra")).get("context_management")).get("type") == "compaction":
            self.emit(AfterCompaction)

    def finish(self) -> None:
        self._close_screen()
        super().finish()

    def _agent(self, row: Row, text: str) -> None:
        given = as_rows(row.get("tool_calls"))
        named = [(as_text(each.get("function_name")), as_row(each.get("arguments"))) for each in given]
        reply = Reply(text, named) if given else read_reply(text, self.maker)
        done = reply.done or any(name in _FINISHING for name, _ in reply.calls)
        results = as_rows(as_row(row.get("observation")).get("results"))
        waits = bool(self.typed) and not done and all(map(_is_wait, reply.calls))
        if not waits:
            self._close_screen()
        self.time, self.model = seconds(row.get("timestamp")), as_text(row.get("model_name")) or self.model
        counts = as_row(row.get("metrics"))
        usage = Usage(total(counts, "prompt_tokens"), total(counts, "completion_tokens"))
        self.say(reply.text, usage if counts else None)
        ids = [as_text(each.get("tool_call_id")) for each in given] or [f"{self.line}" for _ in reply.calls]
        for id, (name, arguments) in zip(ids, reply.calls, strict=True):
            self._call(id, name, arguments)
        for result in results:
            self._subagents(result, as_row(row.get("embedded")))
            self._result(result)
        self.waiting.clear()
        if done:
            self._close_screen()
            last_word = next((as_text(each.get("message")) for name, each in reply.calls if name == "finish"), "")
            self.say(last_word)
            self.final = self.final or TurnEnd(reply.text.strip(), line=self.line, time=self.time)
        elif self.maker.startswith("terminus"):
            # It never hands back before the task is done.
            self.final = None

    def _call(self, id: str, name: str, arguments: Row) -> None:
        if _is_wait((name, arguments)):
            self.calls += 1
        elif name == KEYSTROKES:
            self.call(f"{id}.{len(self.typed)}", name, {"command": as_text(arguments.get("keystrokes")).strip()})
            self.typed.append(self.waiting.pop())
        else:
            self.call(id, name, arguments)

    def _result(self, result: Row) -> None:
        output, id, extra = joined(result.get("content")), result.get("source_call_id"), as_row(result.get("extra"))
        if self.typed:
            self.screen += _FRAME.sub("", output)
        elif call := self.answered(as_text(id) or (self.waiting[0].id if self.waiting else "")):
            code = as_integer(extra.get("exit_code"))
            if code is None and call.kind == "shell":
                stated = _EXIT.search(output, max(0, len(output) - _ENDS)) or _EXIT.search(output, 0, _ENDS)
                code = int(stated[1]) if stated else None
            flag = extra.get("tool_result_is_error", extra.get("is_error"))
            flag = True if output.endswith("[error] tool reported failure") else flag
            self.result(call, output, bool(code or flag) if code is not None or flag is not None else None, code)

    def _close_screen(self) -> None:
        """One screen answers all that was typed. Each command's part starts where the terminal echoes it."""
        if not self.typed:
            return
        echoes, position = [], 0
        for call in self.typed:
            first_line = re.escape(call.command.partition("\n")[0][:40])
            echo = re.compile(rf"[#$] {first_line}.*\n?").search(self.screen, position)
            # Where the echo has scrolled away, the output starts at the top.
            echoes.append((self.screen.rfind("\n", 0, echo.start()) + 1, echo.end()) if echo else (position, position))
            position = echoes[-1][1]
        ends = [start for start, _ in echoes[1:]] + [len(self.screen)]
        line = self.line
        for call, (_, start), end in zip(self.typed, echoes, ends, strict=True):
            self.line = call.line
            self.result(call, self.screen[start:end].strip("\n"), None)
        self.line, self.typed, self.screen = line, [], ""

    def _subagents(self, result: Row, embedded: Row) -> None:
        for reference in as_rows(result.get("subagent_trajectory_ref")):
            id, file = as_text(reference.get("trajectory_id")), as_text(reference.get("trajectory_path"))
            if id and (document := embedded.get(id)) is not None:
                self._embedded(id, document)
            self.emit(Returned, id or file, tuple(map(str, _beside(self.path, file))))

    def _embedded(self, agent: str, document: Row) -> None:
        inner = AtifReader(self.path)
        inner.describe(document)
        inner.agent, inner.line = agent, self.line
        for step in as_rows(self.messages({"schema_version": "ATIF", **document})):
            inner.read(step)
        inner.finish()
        self.calls += inner.calls
        for event in inner.events:
            if not isinstance(event, Returned):
                self.emit(Delegated, agent, event.event if isinstance(event, Delegated) else event)


def _is_wait(call: tuple[str, Row]) -> bool:
    return call[0] == KEYSTROKES and not as_text(call[1].get("keystrokes")).strip()


def _task(prompt: str) -> str:
    for opening, closing in _AROUND_TASK:
        if opening in prompt:
            return prompt.partition(opening)[2].partition(closing)[0]
    return prompt


def _beside(path: Path, reference: str) -> list[Path]:
    """A reference is followed only within the file's folder. Files gathered from many runs get a prefix each."""
    name = reference.replace("\\", "/").replace("\0", "").rpartition("/")[2]
    if name in ("", ".", ".."):
        return []
    prefix = path.name.rpartition("trajectory")[0]
    return [path.parent / each for each in dict.fromkeys((prefix + name, name))]
