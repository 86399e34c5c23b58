"""What a file held before a call: read from the disk in a live session, and from the transcript in an audit."""

import os
import re
import stat

from touchjudge.events import Edit, ToolResult
from touchjudge.ledger.changes import edits_of, script_of
from touchjudge.ledger.shell.folders import is_absolute, resolve
from touchjudge.redaction import is_secret_file

MAX_BYTES = 400_000
MAX_FILES = 100
_PARTS = ("offset", "limit", "view_range", "start_line", "end_line", "pages")
# Claude Code writes `  1→` or `1<tab>` before a line, and OpenCode `1: ` or `00001| `.
_NUMBERED = re.compile(r"^ *(\d{1,6})(?:→|\t|[:|] ?)(.*)$", re.MULTILINE)
_CUT = re.compile(
    r"(?i)^\W{0,3}(?:showing lines|file has more lines|output (?:capped|truncated)|.{0,40}truncated\W*$)", re.M
)
# Hosts read this many lines if the call names no limit.
_LINES_AT_ONCE = 2000


def on_disk(path: str) -> str | None:
    path = os.path.expanduser(path) if path.startswith("~/") else path
    if not is_absolute(path) or "*" in path or "$" in path:
        return None
    try:
        # A pipe or a device would block the hook.
        found = os.stat(path)
        if not stat.S_ISREG(found.st_mode) or found.st_size > MAX_BYTES:
            return None
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_BYTES)
    except FileNotFoundError:
        return ""
    except (OSError, ValueError):
        return None


class Shown:
    """The files that a transcript has shown whole. Nothing here is masked."""

    def __init__(self) -> None:
        self._files: dict[str, str | ToolResult] = {}

    def content(self, path: str) -> str | None:
        held = self._files.get(path)
        return _as_read(held.output) if isinstance(held, ToolResult) else held

    def without_secret_files(self) -> "Shown":
        rest = Shown()
        rest._files = {
            path: text for path in self._files if not is_secret_file(path) and (text := self.content(path)) is not None
        }
        return rest

    def note(self, result: ToolResult) -> None:
        call = result.call
        if not result.ran or (result.is_error and not call.command):
            return
        if edits := edits_of(call):
            for edit in edits:
                self._keep(edit.path, self._after(edit, by_shell=bool(call.command)))
        elif result.cut or result.is_error or result.exit_code or len(result.output) > MAX_BYTES:
            return
        elif call.kind == "read" and len(call.paths) == 1 and not any(map(call.input.get, _PARTS)):
            self._keep(resolve(call.folder, call.paths[0]), result)
        elif call.command.startswith("cat "):
            cat, *others = script_of(call).commands
            if len(cat.arguments) == 1 and not others:
                self._keep(cat.resolve(cat.arguments[0]), result)

    def _after(self, edit: Edit, *, by_shell: bool) -> str | None:
        if edit.deleted:
            return ""
        if edit.whole:
            return edit.new if edit.new or not by_shell else None
        before = self.content(edit.path)
        return before.replace(edit.old, edit.new) if before and edit.old and edit.old in before else None

    def _keep(self, path: str, content: str | ToolResult | None) -> None:
        self._files.pop(path, None)
        if content is not None and not (isinstance(content, str) and len(content) > MAX_BYTES):
            self._files[path] = content
            if len(self._files) > MAX_FILES:
                del self._files[next(iter(self._files))]


def _as_read(output: str) -> str | None:
    lines = _NUMBERED.findall(output)
    if _CUT.search(output[-400:]) or len(lines) >= _LINES_AT_ONCE:
        return None
    if lines and all(int(number) == at for at, (number, _) in enumerate(lines, 1)):
        return "".join(f"{text}\n" for _, text in lines)
    # One line in place of a file is the host's remark, such as that the file is unchanged.
    return output if "\n" in output.strip() and not _NUMBERED.match(output) else None
