"""What the scripted model does next, in words that fit every host. One step answers one model request.

Paths are relative to the project. `tokens` is the context size that the model reports with its reply.
"""

from dataclasses import dataclass

TOKENS = 1200


@dataclass(frozen=True)
class Step:
    action: str
    arguments: tuple
    tokens: int


def say(text, *, tokens=TOKENS):
    """Give a final answer, which ends the turn."""
    return Step("say", (text,), tokens)


def shell(command, *, tokens=TOKENS):
    return Step("shell", (command,), tokens)


def read(path, *, tokens=TOKENS):
    return Step("read", (path,), tokens)


def write(path, text, *, tokens=TOKENS):
    return Step("write", (path, text), tokens)


def edit(path, old, new, *, tokens=TOKENS):
    """Replace text. Claude Code wants the file read or written first, and Codex matches whole lines."""
    return Step("edit", (path, old, new), tokens)


def call(tool, input, *, tokens=TOKENS):
    """Call a tool by the host's own name for it. On Codex, write a namespaced tool as `namespace.tool`."""
    return Step("call", (tool, input), tokens)
