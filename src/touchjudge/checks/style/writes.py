"""On the write's path: remember a file as it was, then measure the prose that the agent put in it."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from touchjudge.checks.protocol import Context, Output
from touchjudge.checks.style import changes, code, reports, samples
from touchjudge.checks.style.prose import as_findings
from touchjudge.checks.style.registers import holds_prose, within
from touchjudge.checks.style.scanning import Hit, Scan
from touchjudge.effects import AddContext, Tell
from touchjudge.errors import InputError
from touchjudge.events import MARK, Edit, ToolCall, ToolResult
from touchjudge.files import read_text
from touchjudge.findings import Finding
from touchjudge.ledger.filetypes import classify
from touchjudge.redaction import quote
from touchjudge.text import plural

MAX_BYTES = 256_000
MAX_FILES_A_CALL = 20
MAX_FILES_A_TURN = 100
_MAX_NOTED = 500
_MAX_EVIDENCE = 3


class StyleWrites(Struct):
    """Files are kept as fingerprints, by their full path."""

    before_call: dict[str, bytes] = {}
    before_turn: dict[str, bytes] = {}
    """The code files that the turn touched."""
    left_out: int = 0
    noted: list[str] = []


def before_write(call: ToolCall, context: Context) -> Iterator[Output]:
    for path in list(_files(call, context))[:MAX_FILES_A_CALL]:
        seen = context.state.memo(StyleWrites).before_call
        seen.pop(str(path), None)
        seen[str(path)] = changes.fingerprint(_read(path))
        # A call that was refused has no result to clear its files.
        if len(seen) > MAX_FILES_A_CALL:
            del seen[next(iter(seen))]
    return iter(())


def after_write(result: ToolResult, context: Context) -> Iterator[Output]:
    budget = MAX_BYTES
    for path, edits in _files(result.call, context).items():
        writes = context.state.memo(StyleWrites)
        before = writes.before_call.pop(str(path), None)
        if result.is_error and result.call.kind == "edit":
            continue
        text = _read(path)
        undone = changes.undo(text, edits)
        before = changes.fingerprint(undone) if before is None else before
        if code.is_checked(path.name) and str(path) not in writes.before_turn:
            if len(writes.before_turn) < MAX_FILES_A_TURN:
                writes.before_turn[str(path)] = before
            else:
                writes.left_out += 1
        if len(text) <= budget and (changed := changes.changed_lines(before, text)):
            budget -= len(text)
            scan = Scan(text, within(path, context.settings.root), context.settings.style, changed=changed)
            yield from _report(scan, scan.prose_warnings(changes.replaced(undone, text)), result, context)


def record(check: str, message: str, hits: list[Hit], lines: list[str], line: int) -> Finding:
    """For the log. It is a note, because policy would make a follow-up of a warning at the end of a turn."""
    evidence = [each.evidence[0] for each in as_findings(hits[:_MAX_EVIDENCE], lines)]
    return Finding(check, "note", message, line, evidence=tuple(dict.fromkeys(evidence)))


def _report(scan: Scan, hits: list[Hit], result: ToolResult, context: Context) -> Iterator[Output]:
    writes, name = context.state.memo(StyleWrites), quote(scan.path)
    if scan.words:
        yield samples.entry("file", scan.words, hits, context)
    for reason in scan.unchecked:
        yield Tell(f"Could not fully check {name}: {reason}.", once=f"style {reason}")
    if not hits or scan.path in writes.noted:
        return
    writes.noted = [*writes.noted[-_MAX_NOTED:], scan.path]
    count, brief = plural(len(hits), "prose tell"), reports.in_brief({scan.path: hits})
    opening = f"{MARK} The write went through, with {count} in what you wrote to {name}. Mend them with small edits."
    yield AddContext("\n".join([opening, *reports.grouped(hits)]))
    yield Tell(f"{count}: {brief}")
    yield record("style.prose", f"{count}: {brief}", hits, scan.lines, result.line)


def _files(call: ToolCall, context: Context) -> dict[Path, list[Edit]]:
    files: dict[Path, list[Edit]] = {}
    for edit in changes.edits_of(call):
        if holds_prose(edit.path) and classify(edit.path) != "scratch":
            files.setdefault(Path(context.session.cwd or context.settings.root, edit.path), []).append(edit)
    return files


def _read(path: Path) -> str:
    """A file that cannot be read has no prose to measure. If it is code, the turn's report names it."""
    try:
        return read_text(path, MAX_BYTES) if path.is_file() else ""
    except (InputError, OSError):
        return ""
