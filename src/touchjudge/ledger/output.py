"""A tool's output, made ready to read."""

import re

from msgspec import Struct

from touchjudge.events import ToolResult
from touchjudge.text import strip_escapes

# Summaries and errors stand near the ends, and a hook cannot afford to search megabytes with every pattern.
MAX_SEARCHED = 200_000
_STATUS = re.compile(
    r"^(?:Exit [Cc]ode:?|(?:Process|Command) exited with code|<returncode>) ?(-?\d{1,4})(?:</returncode>)?\n?",
    re.MULTILINE,
)
_HEADER = re.compile(
    r"\A(?:(?:Chunk ID|Wall time|Original token count|Total output lines): .*\n)*(?:Output:|<output>)\n?"
)
_ECHOED_STATUS = re.compile(r"^[\w =-]{0,30}(?:exit|status|rc|code)[\w ]{0,8}[=: ] *(\d{1,3})\b", re.I | re.MULTILINE)
# Task runners and CI logs put a label in front of every line.
_LABEL = re.compile(
    r"\n(?:\[[a-z][\w:.-]{0,30}\] (?!Code style)(?<!\[warn\] )|[@\w/.-]{1,60}[: ](?:test|build|lint|typecheck|check): )"
)


class Output(Struct, frozen=True):
    """`text` starts with a newline. `echoed` is a status that the line printed itself, through `$?`."""

    text: str
    status: int
    echoed: int | None = None


def read_output(result: ToolResult) -> Output:
    text, status = result.output, result.exit_code
    if len(text) > MAX_SEARCHED:
        text = f"{text[: MAX_SEARCHED // 4]}\n{text[-MAX_SEARCHED * 3 // 4 :]}"
    text, echoed = strip_escapes(text).replace("\r\n", "\n"), None
    if result.call.kind == "shell":
        stated = _STATUS.search(text, 0, 120) or (
            _STATUS.search(text, max(0, len(text) - 40)) if result.is_error else None
        )
        if stated and "$?" not in result.call.command:
            status = int(stated[1]) if status is None else status
            text = _HEADER.sub("", text[: stated.start()] + text[stated.end() :])
        if "$?" in result.call.command and (found := _ECHOED_STATUS.findall(text[-2000:])):
            echoed = max(map(int, found))
    return Output("\n" + text, int(bool(result.is_error)) if status is None else status, echoed)


def without_labels(text: str) -> str:
    return _LABEL.sub("\n", text)
