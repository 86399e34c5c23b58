"""Plain sentences, compiled into exact checks on edits and shell commands."""

from collections.abc import Iterable

from touchjudge.rules.compiler import compile_sentence


def uncompiled(sentences: Iterable[str]) -> list[str]:
    """The sentences that exact checks do not guard in full."""
    return [sentence for sentence in sentences if sentence.strip() and not compile_sentence(sentence).complete]
