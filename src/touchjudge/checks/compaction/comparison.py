"""The gate on against the gate off, from the log."""

from collections.abc import Sequence
from statistics import median
from typing import Any

from msgspec import Struct


class Arm(Struct, frozen=True):
    """`mid_task` counts compactions chosen at a moment that the embedded judge rated as in the middle of a task."""

    gate: bool
    sessions: int
    compactions: int
    postponements: int
    mid_task: int
    median_tokens_over_budget: float | None


def compare(entries: Sequence[dict[str, Any]]) -> list[Arm]:
    decisions = [entry for entry in entries if entry["event"] == "decision"]
    return [_arm(gate, [each for each in decisions if each["gate"] is gate]) for gate in (True, False)]


def _arm(gate: bool, decisions: list[dict[str, Any]]) -> Arm:
    chosen = [each for each in decisions if each["action"] == "compact"]
    over = [each["digest"]["tokens"] - each["digest"]["budget"] for each in chosen]
    return Arm(
        gate,
        sessions=len({each["session"] for each in decisions}),
        compactions=len(chosen),
        postponements=len(decisions) - len(chosen),
        mid_task=sum(each["moment"] == "mid_task" for each in chosen),
        median_tokens_over_budget=median(over) if over else None,
    )
