"""Counting tells in what an event itself holds. Nothing here touches a file."""

from collections.abc import Iterator

from touchjudge.checks.protocol import Context, Output
from touchjudge.checks.style import changes, samples
from touchjudge.checks.style.registers import holds_prose
from touchjudge.checks.style.scanning import EVERY_LINE, Scan
from touchjudge.effects import Tally
from touchjudge.events import AssistantMessage, ToolResult, TurnEnd

MAX_CHARACTERS = 100_000


def sample_reply(end: TurnEnd, context: Context) -> Iterator[Output]:
    if context.settings.style.watch_chat and (scan := _reply(end.text, context)).words:
        yield samples.entry("reply", scan.words, scan.prose_warnings(), context)


def tally(event: AssistantMessage | ToolResult, context: Context) -> Iterator[Output]:
    """For audits, which have no store. A live session keeps samples instead."""
    for scan, replaced in _written(event, context) if context.store is None else ():
        if scan.words:
            yield Tally("words", scan.words)
            yield Tally("tells", len(scan.prose_warnings(replaced)))


def _written(event: AssistantMessage | ToolResult, context: Context) -> Iterator[tuple[Scan, str]]:
    if isinstance(event, AssistantMessage):
        if event.text and context.settings.style.watch_chat:
            yield _reply(event.text, context), ""
    elif not event.is_error:
        for edit in changes.edits_of(event.call):
            if edit.new and holds_prose(edit.path):
                text = edit.new[:MAX_CHARACTERS]
                changed = changes.added(edit.old.split("\n"), text.split("\n")) if edit.old else EVERY_LINE
                # Rhythm gives notes alone, so the register makes no difference to the count.
                yield (
                    Scan(text, edit.path, context.settings.style, "reference", changed),
                    changes.replaced(edit.old, text),
                )


def _reply(text: str, context: Context) -> Scan:
    return Scan(text[:MAX_CHARACTERS], "", context.settings.style, "chat", EVERY_LINE)
