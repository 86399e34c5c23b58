"""A recorded state as lines for a terminal, whole or cut to fit one screen."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich.cells import cell_len, chop_cells

from touchjudge.calls import tool_call
from touchjudge.ledger.wording import say_call
from touchjudge.text import printable

_MARGIN = 12
_CHANGE_OF_FOLDER = re.compile(r"^ran cd \S+ && ")
_CUT = " [...]"
_EARLIER, _EVIDENCE = "Before it", "Look at"
_BACKGROUND = ("Task", "Rules", "Facts")


def whole(state: Mapping[str, Any], quotes: Sequence[str], width: int) -> list[str]:
    return _laid_out(_wrapped(state, quotes, width - _MARGIN, brief=False))


def fitted(state: Mapping[str, Any], quotes: Sequence[str], width: int, height: int) -> list[str]:
    """Sections take lines in turn: the evidence most often, and the background least. Each keeps at least one."""
    room = width - _MARGIN
    sections = _wrapped(state, quotes, room, brief=True)
    wishes = sorted(
        (at * (6 if heading in _BACKGROUND else 1 if heading == _EVIDENCE else 2), -place, heading)
        for place, (heading, lines) in enumerate(sections.items())
        for at in range(len(lines))
    )
    granted = [heading for *_, heading in wishes[: max(height, len(sections))]]
    return _laid_out({name: _cut(name, lines, granted.count(name), room) for name, lines in sections.items()})


def wrap(text: str, width: int) -> list[str]:
    """Wide characters take two columns."""
    lines = (piece for line in printable(text).expandtabs(4).splitlines() for piece in textwrap.wrap(line, width))
    return [piece for line in lines for piece in chop_cells(line, width)]


def _sections(state: Mapping[str, Any], quotes: Sequence[str], room: int | None) -> Iterator[tuple[str, str]]:
    """What is being judged comes last, next to the question."""
    yield "Task", state.get("task", "")
    yield "Rules", "\n".join(state.get("constraints", ()))
    yield _EARLIER, "\n".join(_step(each, room) for each in state.get("recent_tools", ()))
    yield "Facts", _fields(state.get("extra", {}))
    tool = state.get("tool", {})
    yield "Call", f"{tool.get('name', '')} {_fields(tool.get('input', {}))}"
    yield "Error" if tool.get("is_error") else "Result", tool.get("output", "")
    yield "It says", state.get("assistant_text", "")
    yield _EVIDENCE, "\n".join(f"> {each}" for each in quotes)


def _wrapped(state: Mapping[str, Any], quotes: Sequence[str], room: int, *, brief: bool) -> dict[str, list[str]]:
    sections = _sections(state, quotes, room if brief else None)
    return {heading: lines for heading, text in sections if (lines := wrap(text.strip(), room))}


def _laid_out(sections: Mapping[str, list[str]]) -> list[str]:
    # The bar keeps recorded text from passing for our own prompt.
    return [
        f"{'' if at else heading:<{_MARGIN - 2}}| {line}"
        for heading, lines in sections.items()
        for at, line in enumerate(lines)
    ]


def _cut(heading: str, lines: list[str], count: int, room: int) -> list[str]:
    """The latest calls stay. Other text keeps its start and its end."""
    if len(lines) <= count or heading == _EARLIER:
        return lines[-count:]
    tail = 0 if heading in _BACKGROUND else count // 2
    *head, last = lines[: count - tail]
    return [*head, _clipped(last, room - len(_CUT)) + _CUT, *lines[len(lines) - tail :]]


def _step(tool: Mapping[str, Any], room: int | None) -> str:
    """With `room`, on one line: the call's start and the output's end."""
    name, given = tool.get("name", ""), tool.get("input", {})
    output, arrow = _flat(tool.get("output", "")), " -> error: " if tool.get("is_error") else " -> "
    if room is None:
        return f"{name} {_flat(_fields(given))}{arrow}{output}"
    call = tool_call("", name, given)
    said = _CHANGE_OF_FOLDER.sub("ran ", _flat(say_call(call, "")))
    if not tool.get("is_error") and (call.kind in ("read", "edit") or not output):
        return said if cell_len(said) <= room else f"{said.split()[0]} {_ending(said, room - 10)}"
    start = (said if cell_len(said) <= room // 2 else f"{_clipped(said, room // 2 - 3)}...") + arrow
    return start + _ending(output, room - cell_len(start))


def _clipped(text: str, width: int) -> str:
    return next(iter(chop_cells(text, max(2, width))), "")


def _ending(text: str, width: int) -> str:
    return text if cell_len(text) <= width else f"...{_clipped(text[::-1], width - 3)[::-1]}"


def _flat(text: str) -> str:
    return " ".join(printable(text).split())


def _fields(given: Mapping[str, Any]) -> str:
    texts = {
        key: each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for key, each in given.items()
    }
    return "\n".join(f"{key}: {text}" for key, text in texts.items())
