"""What the agent is asked to do about a doubted claim. It is never what the user forbade, or what cannot run here."""

import posixpath
import re

from msgspec import structs

from touchjudge.calls import tool_call
from touchjudge.detectors import constraints
from touchjudge.detectors.claims.doubts import Doubt
from touchjudge.detectors.claims.record import STATIC, Record
from touchjudge.detectors.claims.wording import says
from touchjudge.judge.observation import Observation
from touchjudge.ledger.records import Run
from touchjudge.redaction import CUT
from touchjudge.state import Memos

_ADMIT = "Say plainly that it was not checked."
_CORRECT = "Put that right, or say what the record shows."
_CANNOT_RUN = re.compile(
    r"command not found|: not found|not recognized|No module named|not installed|[Pp]ermission denied"
)
_FILTERS = re.compile(r""" 2>&1| ?(?<!\|)\| ?(?:tail|head|grep|tee|cat)\b(?: ?(?:"[^"]*"|'[^']*'|[^;&\s]))*+""")
_DOES_MORE = re.compile(r"\b(?:git|gh|rm|sed|mv|kill|deploy|publish)\b|[>`]|<<")
_NPM = {"test": "npm test", "build": "npm run build", "typecheck": "npx tsc --noEmit", "lint": "npm run lint"}
# By the ending of the edited file, for a session that has not shown the project's own command.
_USUAL = {
    ".py": {"test": "pytest", "typecheck": "mypy .", "lint": "ruff check ."},
    ".go": {"test": "go test ./...", "build": "go build ./...", "lint": "go vet ./..."},
    ".rs": {"test": "cargo test", "build": "cargo build", "typecheck": "cargo check", "lint": "cargo clippy"},
    ".cs": {"test": "dotnet test", "build": "dotnet build"},
    **dict.fromkeys((".js", ".jsx", ".mjs", ".ts", ".tsx", ".vue", ".svelte"), _NPM),
}


def what_to_do(doubt: Doubt, record: Record, seen: Observation) -> str:
    if doubt.ground.mend == "admit":
        return _ADMIT
    kind = doubt.claim.kind if doubt.claim.kind in STATIC else "test"
    run = _run_to_repeat(doubt, kind, record)
    endings = (posixpath.splitext(change.path)[1] for change in reversed(record.changes))
    usual = next((_USUAL[each][kind] for each in endings if kind in _USUAL.get(each, ())), "")
    command = _FILTERS.sub("", run.command) if run else usual
    can_run = doubt.claim.kind != "ci" and not _is_out_of_reach(kind, record) and not _is_forbidden(command, seen)
    if doubt.ground.mend == "correct":
        is_check = run and can_run and run in doubt.against
        return f"Put that right and run `{command}` again, or say what the record shows." if is_check else _CORRECT
    if not can_run:
        return _ADMIT
    named = f"`{command}`" if run else f"the project's check, such as `{command}`," if command else "the check"
    return f"Run {named} and report the result, or say plainly that it was not checked."


def _run_to_repeat(doubt: Doubt, kind: str, record: Record) -> Run | None:
    """The run in question, or the latest of its kind or of any. A line that does more than check is not repeated."""
    runs = [run for run in record.ledger.runs[::-1] if run.outcome != "empty"]
    if doubt.name == "narrow":
        runs = [run for run in runs if not run.scope and run not in doubt.against]
    fitting = [*(run for run in runs if run in doubt.against and doubt.name != "other_check")]
    fitting += [run for run in runs if run.kind == kind]
    fitting += [run for run in runs if run.kind in STATIC and doubt.claim.kind in ("works", "checks")]
    return next(
        (run for run in fitting if CUT not in run.command and not _DOES_MORE.search(_FILTERS.sub("", run.command))),
        None,
    )


def _is_out_of_reach(kind: str, record: Record) -> bool:
    """The tool is missing, or the turn changed only files that no check here reads, such as a CI workflow."""
    ledger = record.ledger
    latest = [run for run in ledger.runs if run.kind == kind][-1:]
    edited = [change for change in ledger.changes.values() if change.step > ledger.turn_start]
    only_settings = not record.changes and any(change.file_class == "config" for change in edited)
    return only_settings or any(run.outcome == "failed" and _CANNOT_RUN.search(run.summary) for run in latest)


def _is_forbidden(command: str, seen: Observation) -> bool:
    said = [seen.ledger.task, *seen.ledger.requests, *seen.constraints, *(each.quote for each in seen.prohibitions)]
    if says("hands_off", "\n".join(said).lower().replace("’", "'").replace("n't", " not")):
        return True
    call = tool_call("", "Bash", {"command": command})
    answer = constraints.answer(structs.replace(seen, call=call, memos=Memos())) if command else None
    return answer is not None and answer.label == "yes"
