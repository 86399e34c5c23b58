"""Plain sentences, compiled into exact checks on edits and shell commands."""

from collections.abc import Iterable, Sequence

from touchjudge.events import Prompt
from touchjudge.findings import Evidence


def uncompiled(sentences: Iterable[str]) -> list[str]:
    """The sentences that no exact check guards."""
    return list(sentences)


def revise(standing: Sequence[Evidence], prompt: Prompt) -> list[Evidence]:
    """The prohibitions that stand after `prompt`."""
    return list(standing)
