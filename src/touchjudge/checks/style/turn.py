"""The code report: once a turn, from the files as they stand at its end."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from touchjudge.checks.protocol import Context, Output
from touchjudge.checks.style import changes, code, reports
from touchjudge.checks.style.registers import within
from touchjudge.checks.style.scanning import Hit, Scan
from touchjudge.checks.style.writes import MAX_BYTES, StyleWrites, record
from touchjudge.effects import AddContext, Tell
from touchjudge.errors import InputError
from touchjudge.events import MARK, Prompt, TurnEnd
from touchjudge.files import read_text
from touchjudge.findings import Finding
from touchjudge.redaction import quote
from touchjudge.text import plural

# Together these stay inside the two seconds that a hook has.
RULES_SECONDS = 0.5
LINTERS_SECONDS = 1.0
_MAX_LINES = 30


def report_code(end: TurnEnd | Prompt, context: Context) -> Iterator[Output]:
    """A prompt finds files left to check only after an interruption, which some hosts give no turn's end."""
    writes = context.state.memo(StyleWrites)
    touched, left_out = writes.before_turn, writes.left_out
    writes.before_turn, writes.before_call, writes.left_out = {}, {}, 0
    unchecked = [f"{plural(left_out, 'write')} to further files, as the turn touched too many"] if left_out else []
    scans: dict[Path, Scan] = {}
    hits: dict[Path, list[Hit]] = {}
    deadline = time.monotonic() + RULES_SECONDS
    for path, before in ((Path(name), before) for name, before in touched.items()):
        try:
            if scan := _scan(path, before, context, deadline):
                scans[path], hits[path] = scan, [hit for hit in code.find(scan) if hit.action == "warn"]
                unchecked += [f"{scan.path}: {reason}" for reason in scan.unchecked]
        except InputError as error:
            unchecked.append(str(error))
    if scans and context.settings.style.linters:
        from touchjudge.checks.style import linters

        found, failures = linters.run(list(scans), context, LINTERS_SECONDS)
        unchecked += failures
        for path, hit in found:
            if hit.line in (scans[path].changed or ()) and scans[path].allows(hit.id, hit.line):
                hits[path].append(hit)
    yield from _deliver([(scans[path], sorted(found)) for path, found in hits.items() if found], unchecked, end.line)


def _scan(path: Path, before: bytes, context: Context, deadline: float) -> Scan | None:
    if not os.path.isfile(path):
        return None
    name = within(path, context.settings.root)
    if time.monotonic() > deadline:
        raise InputError(f"{name}: time ran out")
    text = read_text(path, MAX_BYTES)
    changed = changes.changed_lines(before, text)
    return Scan(text, name, context.settings.style, changed=changed) if changed else None


def _deliver(flagged: list[tuple[Scan, list[Hit]]], unchecked: list[str], line: int) -> Iterator[Output]:
    hits = {scan.path: found for scan, found in flagged}
    gaps = [f"Could not check {quote(reason)}" for reason in unchecked[:3]]
    if len(unchecked) > len(gaps):
        gaps.append(f"Could not check {len(unchecked) - len(gaps)} more.")
    if hits:
        count, lines = plural(sum(map(len, hits.values())), "code tell"), reports.by_file(hits)
        if len(lines) > _MAX_LINES:
            lines[_MAX_LINES:] = ["There are more, which `touchjudge lint` lists."]
        opening = f"{MARK} Your last turn ended with {count} on lines that you changed. Mend those that are faults."
        yield AddContext("\n".join([opening, *lines, *gaps]))
        yield Tell(f"{count}: {reports.in_brief(hits)}")
    for scan, found in flagged:
        yield record("style.code", reports.in_brief({scan.path: found}), found, scan.lines, line)
    for gap in gaps:
        yield Tell(gap, once=gap)
        yield Finding("style.unchecked", "note", gap, line)
