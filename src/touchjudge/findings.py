"""What a check flags, and the evidence for it."""

from collections.abc import Iterable
from typing import Literal, TypeVar, get_args

from msgspec import Struct, structs

Action = Literal["note", "warn", "escalate", "halt"]
Recommendation = Literal["proceed", "warn", "escalate", "halt"]
ACTIONS: tuple[Action, ...] = get_args(Action)


class Evidence(Struct, frozen=True):
    """A quote, with secrets already masked, and the transcript line that holds it."""

    line: int
    quote: str


class Cited(Struct, frozen=True):
    """The rule that a finding rests on. One that was inferred from an instruction file may have been misread."""

    text: str
    source: Literal["configured", "inferred", "typed"]
    place: str = ""
    """`file:line`, for a rule from a file."""
    askable: bool = False
    """The rule itself allows the call with the user's consent."""


class Finding(Struct, frozen=True):
    check: str
    action: Action
    message: str
    line: int = 0
    probability: float | None = None
    evidence: tuple[Evidence, ...] = ()
    rule: Cited | None = None


_Found = TypeVar("_Found", bound=Finding)


def severity(action: Action) -> int:
    return ACTIONS.index(action)


def recommend(findings: Iterable[Finding]) -> Recommendation:
    """The most severe action among the findings. A note lets the work proceed."""
    worst = ACTIONS[max((severity(finding.action) for finding in findings), default=0)]
    return "proceed" if worst == "note" else worst


def excuse(findings: list[_Found], check: str, count: int) -> None:
    """Turn the latest `count` warnings of a check into notes."""
    for at in [at for at, each in enumerate(findings) if each.check == check and each.action != "note"][-count:]:
        findings[at] = structs.replace(findings[at], action="note")
