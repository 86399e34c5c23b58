"""Plain sentences, compiled into exact checks on edits and shell commands."""

from collections.abc import Iterable

from touchjudge.ledger.constraints.compiler import compile_sentence
from touchjudge.ledger.constraints.typed import revise

__all__ = ["revise", "uncompiled"]


def uncompiled(sentences: Iterable[str]) -> list[str]:
    """The sentences that exact checks do not guard in full."""
    return [sentence for sentence in sentences if sentence.strip() and not compile_sentence(sentence).complete]
