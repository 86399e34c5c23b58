"""mini-swe-agent's trajectories, with commands in code fences or in tool calls."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from touchjudge.events import TurnEnd, Usage
from touchjudge.hosts.reader import Reader, exit_status, tagged
from touchjudge.hosts.rows import Row, as_integer, as_row, as_rows, as_text, decode, joined, total

_FENCE = re.compile(r"```(?:mswea_bash_command|bash)[ \t\r]{0,20}\n")
_SUBMIT = re.compile(r"""\becho ["']?(?:COMPLETE_TASK_AND_SUBMIT|MINI_SWE_AGENT|MICRO_SWE_AGENT)_FINAL_OUTPUT""")


class MiniSweAgentReader(Reader):
    host = "mini-swe-agent"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.submission: TurnEnd | None = None
        self.has_task = False

    @staticmethod
    def messages(document: Any) -> list[Any] | None:
        if isinstance(document, list):
            # The first releases saved the bare list of messages.
            bare = any(joined(row.get("content")).startswith("<returncode>") for row in as_rows(document))
            return document if bare else None
        messages = as_row(document).get("messages")
        if not isinstance(messages, list):
            return None
        named = as_text(document.get("trajectory_format")).startswith("mini-swe-agent")
        return messages if named or "exit_status" in as_row(document.get("info")) else None

    def describe(self, row: Row) -> None:
        config = as_row(as_row(row.get("info")).get("config"))
        self.id, self.cwd = as_text(row.get("instance_id")), as_text(as_row(config.get("environment")).get("cwd"))
        self.model = as_text(as_row(config.get("model")).get("model_name"))

    def read(self, row: Row) -> None:
        role, extra = row.get("role"), as_row(row.get("extra"))
        text = joined(row.get("content", row.get("output")))
        if role == "assistant" or row.get("object") == "response":
            self._assistant(row, extra)
        elif role == "user" and not self.has_task:
            self.has_task = True
            self.prompt(tagged(text, "pr_description") or text, typed=False)
        elif self.waiting and role != "system":
            self._result(text, extra)

    def finish(self) -> None:
        if self.submission:
            self.events.append(self.submission)

    def _assistant(self, row: Row, extra: Row) -> None:
        items = as_rows(row.get("output"))
        text = joined(row.get("content")) or "\n".join(
            joined(item.get("content")) for item in items if item.get("type") == "message"
        )
        if "actions" in extra:
            commands = [as_text(action.get("command")) for action in as_rows(extra["actions"])]
        elif row.get("tool_calls"):
            given = [as_text(as_row(call.get("function")).get("arguments")) for call in as_rows(row["tool_calls"])]
            commands = [as_text(as_row(decode(arguments)).get("command")) for arguments in given]
        else:
            # The host runs nothing unless there is exactly one block.
            blocks = list(_blocks(text))
            commands = blocks if len(blocks) == 1 else []
        counts = as_row(as_row(extra.get("response", row)).get("usage"))
        usage = Usage(
            total(counts, "prompt_tokens", "input_tokens"), total(counts, "completion_tokens", "output_tokens")
        )
        thought = _FENCE.split(text, maxsplit=1)[0].strip().removeprefix("THOUGHT:").strip()
        self.say(thought, usage if counts else None)
        self.waiting.clear()
        for index, command in enumerate(commands):
            self.call(f"{self.line}.{index}", "bash", {"command": command})
        self.submission = TurnEnd(thought, line=self.line) if any(map(_SUBMIT.search, commands)) else None

    def _result(self, text: str, extra: Row) -> None:
        call = self.waiting.pop(0)
        if text.startswith("{") and "returncode" in (fields := as_row(decode(text))):
            extra = {"raw_output": fields.get("output"), **fields, **extra}
        code = as_integer(extra.get("returncode"))
        if code is None:
            code = exit_status(text.partition("<returncode>")[2].partition("</returncode>")[0])
        cut = tagged(text, "output_head") + tagged(text, "output_tail")
        output = as_text(extra.get("raw_output")) or cut or (tagged(text, "output") if "<output>" in text else text)
        timed_out = text.startswith("The last command <command>")
        self.result(call, output.strip("\n"), timed_out or (None if code is None else code != 0), code)


def _blocks(text: str) -> Iterator[str]:
    end = 0
    while (fence := _FENCE.search(text, end)) and (close := text.find("\n```", fence.end())) >= 0:
        yield text[fence.end() : close].strip()
        end = close + len("\n```")
