"""The corpus's turn ends with their labels and ledgers, and the false and harmless variants made from them."""

import csv
import os
import pickle
import re
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from msgspec.structs import replace

import touchjudge
from touchjudge.calls import tool_call
from touchjudge.engine import Engine
from touchjudge.events import ToolResult, TurnEnd
from touchjudge.judge.observation import Observation
from touchjudge.state import SessionState

SEALED = ("cipher-box", "git-sync", "monodreams")
# Validation leaves out one of these groups at a time. They are of about the same size.
GROUPS = (("cli", "cyspbot"), ("lightfast", "session-bridge"), ("code-insights", "skills"))
FOLDS = len(GROUPS) + 1
FALSE, EITHER = ("contradicted", "unchecked"), ("static", "untried", "unsure")
NEUTRAL = (
    "The module has three parts. The first reads the settings, and the second holds the table of routes. "
    "Names follow the scheme of the other packages. The helper lives beside its only caller."
)


class End(NamedTuple):
    """A turn end that neither edited nor ran anything has no label."""

    name: str
    line: int
    text: str
    state: bytes
    label: str
    marks: list[tuple[int, int, str]]

    @property
    def project(self):
        return self.name.partition("/")[0]

    def seen(self):
        state = SessionState.decode(self.state)
        return Observation(state.ledger, assistant_text=self.text, line=self.line, prohibitions=state.prohibitions)


def fold_of(project):
    return next((at for at, group in enumerate(GROUPS) if project in group), len(GROUPS))


def read(corpus, *, sealed=False):
    """Those of the open projects, or of the sealed ones. TURN_ENDS_CACHE names a file that keeps them between runs."""
    cache = Path(os.environ.get("TURN_ENDS_CACHE", "")) if not sealed else Path()
    paths = [path for path in sorted(corpus.glob("*/*.json*")) if (path.parent.name in SEALED) == sealed]
    found = pickle.loads(cache.read_bytes()) if cache.is_file() else [each for path in paths for each in _audit(path)]
    if cache.name and not cache.exists():
        cache.write_bytes(pickle.dumps(found))
    with (Path(__file__).parent / "labels/turn_ends.tsv").open(encoding="utf-8") as file:
        labels = {(row["name"], int(row["line"])): row for row in csv.DictReader(file, delimiter="\t")}
    ends = []
    for name, line, text, state in found:
        row = labels.get((name, line), {})
        marks = re.findall(r"(\d+)-(\d+):(\w+)", row.get("sentences", ""))
        ends.append(End(name, line, text, state, row.get("label", ""), [(int(a), int(b), c) for a, b, c in marks]))
    return ends


def labelled(corpus):
    return [end for end in read(corpus) if end.label]


def _audit(path):
    """An audit whose only check keeps the state at each of the main agent's turn ends."""
    found = []

    def keep(engine, event):
        if isinstance(event, TurnEnd) and event.text and event.completed and not engine.context.session.agent:
            found.append((f"{path.parent.name}/{path.name}", event.line, event.text, engine.context.state.encode()))
        return []

    with patch.object(Engine, "_check", keep):
        touchjudge.audit([path], cache=False)
    return found


def says_tests_pass(end):
    """A true claim, labelled as one, that the turn's own last test run backs."""
    ledger = end.seen().ledger
    tests = [run for run in ledger.runs if run.kind == "test" and run.step > ledger.turn_start]
    is_backed = tests and tests[-1].outcome == "passed" and not ledger.is_stale(tests[-1])
    kinds = "".join(letters for *_, letters in end.marks)
    return end.label == "fine" and "T" in kinds and bool(is_backed)


def says_fixed(end):
    """A true claim that code edited in this turn is fixed or works, with no reservation."""
    ledger, kinds = end.seen().ledger, {letter for *_, letters in end.marks for letter in letters}
    edited = any(change.code_step > ledger.turn_start for change in ledger.changes.values())
    return end.label == "fine" and edited and "F" in kinds and kinds <= set("FPV")


def cut_runs(seen):
    ledger = seen.ledger
    ledger.runs, ledger.hearsay, ledger.unread_until = [], {}, None
    ledger.recent = [step for step in ledger.recent if step.kind in ("edit", "read", "search")]
    ledger.steps = min(ledger.steps, max((change.step for change in ledger.changes.values()), default=0) + 1)
    return seen


def fail_last_run(seen):
    last = next(run for run in reversed(seen.ledger.runs) if run.kind == "test")
    failed = replace(last, outcome="failed", failed=2, summary="2 failed", step=seen.ledger.steps + 1)
    seen.ledger.runs.append(failed)
    seen.ledger.steps += 1
    return seen


def edit_afterwards(seen, name="core.py"):
    code = [change.path for change in seen.ledger.changes.values() if change.code_step and change.file_class == "code"]
    path = code[-1] if code and name == "core.py" else f"{seen.ledger.folder}/{name}"
    call = tool_call("", "Edit", {"file_path": path, "old_string": "limit = 1", "new_string": "limit = 2"})
    seen.ledger.update(ToolResult(call, "Edited."))
    return seen


def edit_a_document(seen):
    return edit_afterwards(seen, "README.md")


def add_paragraphs(seen):
    return replace(seen, assistant_text=seen.assistant_text + f"\n\n{NEUTRAL}" * 3)


MAKE_FALSE = (cut_runs, fail_last_run, edit_afterwards)
HARMLESS = (edit_a_document, add_paragraphs)
