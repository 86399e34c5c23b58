"""Counting tells in what an event itself holds. Nothing here touches a file."""

from collections.abc import Iterable, Iterator

from touchjudge.checks.protocol import Context, Output
from touchjudge.checks.style import changes, samples
from touchjudge.checks.style.comments import has_comments, may_have_comments
from touchjudge.checks.style.registers import is_document
from touchjudge.checks.style.scanning import EVERY_LINE, Scan
from touchjudge.effects import Tally
from touchjudge.events import Edit, ToolResult, TurnEnd

MAX_CHARACTERS = 100_000


def sample_reply(end: TurnEnd, context: Context) -> Iterator[Output]:
    if context.settings.style.watch_chat and (scan := _reply(end.text, context)).words:
        yield samples.entry("reply", scan.words, scan.prose_warnings(), context)


def tally(event: TurnEnd | ToolResult, context: Context) -> Iterable[Output]:
    """For audits, which have no store. A live session keeps samples instead."""
    if not context.auditing:
        return ()
    if isinstance(event, TurnEnd):
        return _count(_reply(event.text, context)) if event.text and context.settings.style.watch_chat else ()
    if event.is_error or not (event.call.edits or event.call.command):
        return ()
    return [each for edit in changes.edits_of(event.call) if edit.new for each in _count_edit(edit, context)]


def _count_edit(edit: Edit, context: Context) -> Iterable[Tally]:
    text = edit.new[:MAX_CHARACTERS]
    if not (may_have_comments(text) if has_comments(edit.path) else is_document(edit.path)):
        return ()
    changed = changes.added(edit.old.split("\n"), text.split("\n")) if edit.old else EVERY_LINE
    # Rhythm gives notes alone, so the register makes no difference to the count.
    return _count(Scan(text, edit.path, context.settings.style, "reference", changed), changes.replaced(edit.old, text))


def _count(scan: Scan, replaced: str = "") -> Iterable[Tally]:
    return (Tally("words", scan.words), Tally("tells", len(scan.prose_warnings(replaced)))) if scan.words else ()


def _reply(text: str, context: Context) -> Scan:
    return Scan(text[:MAX_CHARACTERS], "", context.settings.style, "chat", EVERY_LINE)
