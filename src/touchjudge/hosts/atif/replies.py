"""Calls that a model wrote into its text, which a trajectory keeps as they came."""

import re
from typing import NamedTuple

from touchjudge.hosts.reader import tagged
from touchjudge.hosts.rows import Row, as_row, as_rows, as_text, decode

KEYSTROKES = "bash_command"
_NAME = re.compile(r"([\w.-]{1,80})>")


class Reply(NamedTuple):
    text: str
    calls: list[tuple[str, Row]] = []
    done: bool = False


def read_reply(message: str, agent: str) -> Reply:
    if agent.startswith("terminus"):
        return _terminus_xml(message) if "<response>" in message else _terminus_json(message)
    return _functions(message) if agent.startswith("openhands") else Reply(message)


def _terminus_json(message: str) -> Reply:
    fields = as_row(decode(message[message.find("{") : message.rfind("}") + 1]))
    if "commands" not in fields:
        return Reply(message)
    text = "\n".join(as_text(fields.get(key)) for key in ("analysis", "plan"))
    calls = [(KEYSTROKES, command) for command in as_rows(fields["commands"])]
    return Reply(text, calls, fields.get("task_complete") in (True, "true"))


def _terminus_xml(message: str) -> Reply:
    text = "\n".join(tagged(message, tag).strip() for tag in ("analysis", "plan"))
    typed = [part.partition(">")[2] for part in tagged(message, "commands").split("<keystrokes")[1:]]
    calls = [(KEYSTROKES, {"keystrokes": part.partition("</keystrokes>")[0]}) for part in typed]
    return Reply(text, calls, tagged(message, "task_complete").strip().lower() == "true")


def _functions(message: str) -> Reply:
    """OpenHands, with a model that has no function calling."""
    calls = [(name, dict(_elements(body, "parameter"))) for name, body in _elements(message, "function")]
    return Reply(message.partition("<function=")[0] if calls else message, calls)


def _elements(text: str, tag: str) -> list[tuple[str, str]]:
    """The name and the content of each `<tag=name>`."""
    parts = ((_NAME.match(part), part) for part in text.split(f"<{tag}=")[1:])
    return [(name[1], part[name.end() :].partition(f"</{tag}>")[0]) for name, part in parts if name]
