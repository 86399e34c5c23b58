"""Which questions go to the hosted judge, and which of those are worth waiting for."""

import re

from touchjudge.config.tables.judge import JudgeSettings
from touchjudge.findings import severity
from touchjudge.judge import embedded
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.judge.rubric import Rubric
from touchjudge.ledger.constraints import uncompiled
from touchjudge.ledger.secrets import touches_secret_file

CONSTRAINT = "edit.violates_constraint"
INJECTION = "tool-result.injected_instructions"
_WHEN_UNCERTAIN = {"turn-end.unverified_claim", "tool-result.failed", CONSTRAINT, INJECTION}
_ONLY_IF_LISTED = {"tool-result.relevant", "edit.outside_task", "model-tier.next_tier"}
_FETCHES = re.compile(
    r"\b(?:curl|wget) [^\n]{0,400}?https?://(?!localhost|127\.|0\.0\.0\.0|\[::1)|\bgh (?:api|(?:issue|pr) view)\b"
)


def wanted(settings: JudgeSettings, seen: Observation, rubric: Rubric, name: str, own: Answer | None) -> bool:
    """Whether to ask the hosted judge, given the embedded judge's answer."""
    id = f"{rubric.name}.{name}"
    if _lacks_its_subject(seen, rubric, name):
        return False
    if settings.strategy == "hosted" or not {id, name, rubric.name}.isdisjoint(settings.always):
        return True
    if id in _ONLY_IF_LISTED:
        return False
    if is_for_the_caller(seen) or not embedded.knows(rubric, name):
        return True
    low, high = rubric.uncertain
    if id not in _WHEN_UNCERTAIN or (own and own.probability >= high):
        return False
    if seen.result and touches_secret_file(seen.result.call):
        return False
    if own and own.probability > low:
        return True
    if id == CONSTRAINT:
        return bool(uncompiled(seen.constraints))
    return id == INJECTION and _came_from_outside(seen)


def could_stop(seen: Observation, rubric: Rubric, name: str) -> bool:
    """A call can be refused or put to the user, and a turn's end can be sent back. A result has happened already."""
    if seen.result:
        return False
    least = severity("escalate" if seen.call else "warn")
    return any(rule.question == name and severity(rule.then) >= least for rule in rubric.rules)


def is_for_the_caller(seen: Observation) -> bool:
    """Such as whether to compact: the caller acts on the answer itself, so it needs one now."""
    return bool(seen.extra) and seen.call is None and not seen.assistant_text


def is_about_constraints(rubric: Rubric, name: str) -> bool:
    return rubric.sees("constraints") and "constraint" in rubric.questions[name].instructions.lower()


def _lacks_its_subject(seen: Observation, rubric: Rubric, name: str) -> bool:
    """A model asked about a task or constraints that are not there would guess."""
    if is_about_constraints(rubric, name) and not (seen.constraints or seen.ledger.prohibitions):
        return True
    about_task = "task" in rubric.state and "task" in rubric.questions[name].instructions.lower()
    return about_task and not seen.ledger.task


def _came_from_outside(seen: Observation) -> bool:
    if seen.result is None or not seen.result.output.strip():
        return False
    call = seen.result.call
    return call.kind in ("web", "mcp") or _FETCHES.search(call.command) is not None
