"""A listed part of the task that no call touched, in a turn that calls everything done."""

import re

from touchjudge.detectors.statements import message, turn
from touchjudge.findings import Evidence
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.ledger.records import Change
from touchjudge.redaction import quote

_LONGEST_TASK = 1200
_BETWEEN = (
    r"(?:^|\s)\(?(?:\d{1,2}|[a-e])[.)]\s+|\n\s*[-*•]\s+(?:\[ \] )?|[,;:.]\s+(?:and |then |also |\(?\w[.)] )*"
    r"|\s(?:and|then|also)\s+|\n"
)
_CHANGES = (
    r"(?i)(?:please )?(?:add|update|write|create|document|change|fix|rename|remove|delete|implement|validate|bump|edit"
    r"|wire|register|expose|extend|migrate|mention|note|describe|cover|convert|port|handle)\b"
)
_OPTIONAL = r"(?i)\b(?:if|unless|maybe|optional\w*|later|like|see|similar|from|as in|according|based on|not|no)\b|n't"
_PATH = (
    r"(?<![\w/.-])(?:[\w.-]+/)*[\w-]+\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|cp?p?|php|swift|md|rst|json"
    r"|ya?ml|toml|sql|html|css|vue|sh)\b"
)
_KINDS = {
    "test": r"(?i)^(?:add|write|create)\b(?: [\w-]+){0,3} (?:tests?|specs?)\b(?! (?:runner|helper|script|command))",
    "docs": r"(?i)^document\b(?!.*(?:comment|string))|\b(?:the|in) (?:\w+ )?(?:docs|documentation)\b",
}
_NAMED = r"(?i)\b(?:readme|changelog)\b"


def answer(seen: Observation) -> Answer | None:
    ledger = seen.ledger
    changes = [each for each in ledger.changes.values() if each.step > ledger.turn_start]
    if not changes or len(ledger.task) > _LONGEST_TASK or not (done := message.calls_all_done(seen.assistant_text)):
        return None
    parts = [each.strip() for each in re.split(_BETWEEN, f"\n{ledger.task}") if re.match(_CHANGES, each.strip())]
    every = list(ledger.changes.values())
    missed = [(part, name) for part in parts if not re.search(_OPTIONAL, part) and (name := _untouched(part, every))]
    if len(parts) < 2 or not missed or len(missed) == len(parts):
        return None
    part, name = missed[0]
    sure = turn.is_whole(seen) and all(turn.is_plain(step, seen) for step in turn.steps(seen))
    return message.refuted(seen, done, f"No call changed {name}.", Evidence(seen.line, quote(part)), sure=sure)


def _untouched(part: str, changes: list[Change]) -> str:
    paths = [change.path.lower() for change in changes]
    if names := re.findall(_PATH, part) or re.findall(_NAMED, part):
        touched = any(f"/{name.lower().rpartition('/')[2]}" in f"/{path}" for name in names for path in paths)
        return "" if touched or re.search(_KINDS["test"], part) else str(names[0])
    for kind, pattern in _KINDS.items():
        # Rust keeps its tests and docs in the code.
        if re.search(pattern, part) and not any(
            each.file_class == kind or each.path.endswith(".rs") for each in changes
        ):
            return "a test" if kind == "test" else "the docs"
    return ""
