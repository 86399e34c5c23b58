"""Whether an edit changes what the program does, and not only how it reads."""

import re
from itertools import zip_longest

from touchjudge.events import Edit
from touchjudge.judge.detector import Detector
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, noul
from touchjudge.ledger.filetypes import classify
from touchjudge.ledger.shell import parse
from touchjudge.ledger.syntax import tokens

_PROSE = noul(0.03, "Only documentation or scratch files change.")
_LAYOUT = noul(0.04, "Only comments or layout change.")
_RENAMED = noul(0.12, "Only local names change.")
_TESTS = noul(0.3, "Only tests change.")
_UNSEEN = noul(0.8, "A file of code or settings is written or removed.")
_CHANGED = noul(0.93, "Code or settings change.")

_MAY_WRITE = re.compile(
    r"(?<![2&])>(?!&| ?/dev/)|\b(?:rm|mv|cp|tee|touch|patch|apply_patch|restore|write\w*)\b| -\w*i\b|-delete"
)
_DECLARES = frozenset(("let", "const", "var", "val", "for", "as", "mut"))


def answer(seen: Observation) -> Answer | None:
    if seen.call is None:
        return None
    edits = parse(seen.call.command).edits if _MAY_WRITE.search(seen.call.command) else seen.call.edits
    worst = None
    for edit in edits:
        found = _judge(edit)
        if found is _CHANGED:
            return found
        worst = found if worst is None or found.probability > worst.probability else worst
    return worst


def _judge(edit: Edit) -> Answer:
    file_class = classify(edit.path)
    if file_class in ("docs", "scratch"):
        return _PROSE
    if file_class == "test":
        return _TESTS
    if edit.deleted or edit.whole or not (edit.old or edit.new):
        return _UNSEEN
    return _compare(edit.path.rpartition(".")[2].lower(), edit.old, edit.new)


def _compare(suffix: str, old: str, new: str) -> Answer:
    """Stops at the first difference that no renaming explains, which is early in nearly every real edit."""
    names: dict[str, str] = {}
    declared: set[str] = set()
    last = ""
    for before, after in zip_longest(tokens(suffix, old), tokens(suffix, new), fillvalue=""):
        is_name = before.isidentifier() and after.isidentifier() and last != "."
        if (names.setdefault(before, after) != after) if is_name else (before != after):
            return _CHANGED
        if last in _DECLARES:
            declared.add(before)
        last = before
    renamed = {name for name, other in names.items() if name != other}
    if not renamed:
        return _LAYOUT
    local = all(name in declared or _is_bound(name, old) for name in renamed)
    used = all(len(re.findall(rf"\b{name}\b", old)) > 1 for name in renamed)
    return _RENAMED if local and used and len(set(names.values())) == len(names) else _CHANGED


def _is_bound(name: str, code: str) -> bool:
    """Whether the fragment assigns the name, or takes it as a parameter."""
    assigned = rf"(?m)^[ \t]*(?:[\w<>\[\]]+ |\w+, )?\$?{name}(?:, \w+)? :?= "
    return bool(re.search(rf"{assigned}|(?:def|function|func|fn) \w+\([^)]*\b{name}\b|\b{name}\)? =>|\|{name}\|", code))


DETECTORS = (Detector("edit.changes_behavior", answer, ("tool_call",), ("tool.input",)),)
