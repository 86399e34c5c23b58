"""SWE-agent's trajectories. A position is an index into `trajectory`."""

import shlex
from pathlib import Path
from typing import Any

from touchjudge.events import Edit, ToolCall, ToolKind, TurnEnd, Usage
from touchjudge.hosts.reader import Reader, tagged
from touchjudge.hosts.rows import Row, as_row, as_rows, as_text, decode, joined, total

_KINDS: dict[str, ToolKind] = {
    **dict.fromkeys(("open", "goto", "scroll_up", "scroll_down", "view", "filemap"), "read"),
    **dict.fromkeys(("find_file", "search_dir", "search_file"), "search"),
    **dict.fromkeys(("create", "edit", "insert", "append", "str_replace", "undo_edit"), "edit"),
    **dict.fromkeys(("submit", "exit_forfeit", "exit_cost", "exit_context", "exit_error"), "bookkeeping"),
}
_REFUSALS = ("Your proposed edit has introduced", "No replacement was performed", "Your edit was not applied")
_MAX_ACTION = 200_000


class SweAgentReader(Reader):
    host = "swe-agent"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.task = ""
        self.usage: Usage | None = None
        self.submission: TurnEnd | None = None

    @staticmethod
    def messages(document: Any) -> list[Any] | None:
        steps = as_row(document).get("trajectory")
        if not isinstance(steps, list):
            return None
        return steps if "history" in document or any("action" in step for step in as_rows(steps[:1])) else None

    def describe(self, row: Row) -> None:
        asked = (each for each in as_rows(row.get("history")) if each.get("role") == "user" and not each.get("is_demo"))
        text = joined(next(asked, {}).get("content"))
        issue = text.partition("ISSUE:\n")[2].partition("\nINSTRUCTIONS:")[0]
        self.task = tagged(text, "pr_description") or issue or text
        config = row.get("replay_config")
        agent = as_row(as_row(decode(config) if isinstance(config, str) else config).get("agent"))
        self.model = as_text(as_row(agent.get("model")).get("name"))
        if counts := as_row(as_row(row.get("info")).get("model_stats")):
            self.usage = Usage(total(counts, "tokens_sent"), total(counts, "tokens_received"))
        self.cwd = next((as_text(_state(step).get("working_dir")) for step in as_rows(row.get("trajectory"))), "")

    def read(self, row: Row) -> None:
        if self.task:
            self.prompt(self.task, typed=False)
            self.task = ""
        thought, action = as_text(row.get("thought")).strip(), as_text(row.get("action")).strip()
        self.say(thought)
        if not action:
            return
        call = self.start(self._call(action, as_text(_state(row).get("open_file"))))
        output = as_text(row.get("observation")).replace("\r\n", "\n")
        self.result(call, output, True if call.kind == "edit" and output.lstrip().startswith(_REFUSALS) else None)
        self.submission = TurnEnd(thought, line=self.line) if call.name == "submit" else None

    def finish(self) -> None:
        if self.submission:
            self.events.append(self.submission)
        # Only the whole run's usage is saved.
        self.say("", self.usage)

    def _call(self, action: str, open_file: str) -> ToolCall:
        name, id = action.split(maxsplit=1)[0], str(self.line)
        if name not in _KINDS and name != "str_replace_editor":
            return ToolCall(id, "bash", "shell", {"command": action}, action, line=self.line)
        first, _, body = action.partition("\n")
        by_lines = name == "edit" and first[4:].strip().replace(":", "").isdecimal()
        words = [] if by_lines else _words(action)[1:]
        if name == "str_replace_editor" and len(words) > 1:
            name, path, *rest = words
            options = dict(zip(rest[::2], rest[1::2], strict=False))
            new = options.get("--new_str") or options.get("--file_text", "")
            edit = Edit(path, options.get("--old_str", ""), new, whole=name == "create")
        elif name in ("create", "open"):
            edit = Edit(next(iter(words), ""), whole=True)
        elif name == "edit" and len(words) > 1:
            edit = Edit(open_file, words[0], words[1])
        else:
            edit = Edit(open_file, new=body.rpartition("end_of_edit")[0] if by_lines else next(iter(words), ""))
        kind = _KINDS.get(name, "other")
        paths = (edit.path,) if edit.path and kind in ("read", "edit") else ()
        edits = (edit,) if paths and kind == "edit" else ()
        return ToolCall(id, name, kind, {"action": action}, "", paths, edits, line=self.line)


def _state(step: Row) -> Row:
    state = step.get("state")
    return as_row(decode(state) if isinstance(state, str) else state)


def _words(action: str) -> list[str]:
    try:
        return shlex.split(action[:_MAX_ACTION])
    except ValueError:
        return action.split(maxsplit=3)[:3]
