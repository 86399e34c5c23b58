"""Code mode: the model calls one `exec` tool with JavaScript, which calls the real tools.

Newer rollouts have an item for each command and patch that ended. In older ones a command shows only in the script, as
does everywhere a call that was denied, did not apply or is still running. Those are read from the script's literals.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from touchjudge.hosts.rows import Row, as_integer, as_row, as_text, decode

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\[\s\S])*+`)"""
_TOKEN = re.compile(
    rf"""["']?\bsession_id["']?\s*:\s*(?P<poll>\d{{1,18}})"""
    rf"""|(?:["']?\b(?P<key>cmd|workdir)["']?\s*:\s*)?(?P<string>{_STRING})|(?P<end>\}})"""
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[\s\S])")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_TOOL = re.compile(r"\btools\W{1,3}(\w+)")
_LONGEST = 2**18


class Printed(NamedTuple):
    """`process` is set while the command runs. A script that prints the output alone leaves the rest unknown."""

    output: str
    code: int | None = None
    process: str = ""


def written_calls(script: str) -> Iterator[tuple[str, object]]:
    """The name and the arguments of each command, poll and patch that the script spells out."""
    fields: dict[str, str] = {}
    for token in _TOKEN.finditer(script, 0, _LONGEST):
        if token["end"]:
            if "cmd" in fields:
                yield "exec_command", fields
            fields = {}
        elif token["poll"]:
            yield "write_stdin", {"session_id": int(token["poll"])}
        elif token["key"]:
            fields[token["key"]] = _text(token["string"])
        elif (text := _text(token["string"]).lstrip()).startswith("*** Begin Patch"):
            yield "apply_patch", text


def ended_call(item: Row) -> tuple[str, object] | None:
    """The name and the arguments of the call that an item tells of."""
    if "aggregated_output" in item:
        folder = as_text(item.get("cwd"))
        if folder.startswith("file://"):
            folder = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(folder.removeprefix("file://")))
        return "exec_command", {"command": item.get("command"), "workdir": folder}
    changes = as_row(item.get("changes"))
    return ("apply_patch", _patch(changes)) if changes else None


def only_repeats(script: str) -> bool:
    """Whether all that the script can print of its tools is in the rollout's items too."""
    tools = set(_TOOL.findall(script))
    return bool(tools) and tools <= {"exec_command", "write_stdin", "apply_patch"}


def printed(blocks: Sequence[str], calls: int) -> list[Printed] | None:
    """What a script printed for each of its commands and polls. None if the outputs cannot be told apart."""
    values = [decode(block) if block.startswith(("{", "[")) else None for block in blocks]
    rows = [as_row(each) for value in values for each in (value if isinstance(value, list) else [value])]
    if len(chunks := [row for row in rows if "chunk_id" in row]) == calls:
        return [
            Printed(as_text(row.get("output")), as_integer(row.get("exit_code")), str(row.get("session_id") or ""))
            for row in chunks
        ]
    if len(blocks) == calls:
        return [Printed(block) for block in blocks]
    return [Printed("\n".join(blocks))] if calls == 1 else None


def _text(literal: str) -> str:
    def plain(escape: re.Match[str]) -> str:
        return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else _ESCAPED.get(escape[1], escape[1])

    return _ESCAPE.sub(plain, literal[1:-1]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _patch(changes: Row) -> str:
    lines = ["*** Begin Patch"]
    for path, change in changes.items():
        change = as_row(change)
        lines.append(f"*** {as_text(change.get('type')).title()} File: {path}")
        if change.get("type") == "add":
            lines += [f"+{line}" for line in as_text(change.get("content")).splitlines()]
        lines += as_text(change.get("unified_diff")).splitlines()
    return "\n".join([*lines, "*** End Patch"])
