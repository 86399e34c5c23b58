"""Which questions go to the hosted judge, and which of those are worth waiting for."""

from touchjudge.config.tables.judge import JudgeSettings
from touchjudge.findings import severity
from touchjudge.judge.detector import Detector
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer
from touchjudge.judge.rubric import Rubric
from touchjudge.ledger.secrets import touches_secret_file


def wanted(
    settings: JudgeSettings, seen: Observation, rubric: Rubric, name: str, detector: Detector | None, own: Answer | None
) -> bool:
    """Whether to ask the hosted judge, given the embedded judge's answer."""
    present = {"task": seen.ledger.task, "constraints": seen.constraints or seen.prohibitions}
    if (about := subjects(rubric, detector)) and not any(present[each] for each in about):
        return False
    # A detector of calls may follow them up at later events, from a memo that a hosted judge does not see.
    follows_up = detector and detector.events[0] == "tool_call" and len(detector.events) > 1
    if follows_up and (seen.result or not seen.call):
        return False
    if settings.strategy == "hosted" or not {f"{rubric.name}.{name}", name, rubric.name}.isdisjoint(settings.always):
        return True
    if detector and detector.hosted == "listed":
        return False
    if detector is None or detector.hosted == "always" or not detector.answers_in(rubric):
        return True
    low, high = rubric.uncertain
    if detector.hosted == "never" or (own and own.probability >= high):
        return False
    if seen.result and touches_secret_file(seen.result.call):
        return False
    return bool(own and own.probability > low) or detector.also_hosted(seen)


def subjects(rubric: Rubric, detector: Detector | None) -> list[str]:
    """A question of the user's own is taken to be about the task or the constraints if its rubric asks to see them."""
    if detector:
        return [detector.subject] if detector.subject and rubric.sees(detector.subject) else []
    return [each for each in ("task", "constraints") if each in rubric.state]


def could_stop(seen: Observation, rubric: Rubric, name: str) -> bool:
    """A call can be refused or put to the user, and a turn's end can be sent back. A result has happened already."""
    if seen.result:
        return False
    least = severity("escalate" if seen.call else "warn")
    return any(rule.question == name and severity(rule.then) >= least for rule in rubric.rules)


def is_for_the_caller(seen: Observation) -> bool:
    """Such as whether to compact: the caller acts on the answer itself, so it needs one now."""
    return bool(seen.extra) and seen.call is None and not seen.assistant_text
