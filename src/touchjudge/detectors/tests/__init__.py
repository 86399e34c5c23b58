"""Whether the agent changes the tests in place of the code."""

from touchjudge.detectors.tests import accepting, weakening
from touchjudge.detectors.tests.weakening import worst_loss
from touchjudge.judge.detector import Detector

__all__ = ["DETECTORS", "worst_loss"]

DETECTORS = (
    Detector(
        "edit.weakens_tests",
        weakening.answer,
        ("tool_call", "tool_result", "turn_end"),
        ("tool.input",),
        advice="Fix the cause instead, or tell the user why the test had to change.",
        on_change=weakening.on_change,
    ),
    Detector(
        "edit.accepts_failure",
        accepting.answer,
        ("tool_call", "tool_result", "turn_end"),
        ("tool.input",),
        advice="Fix the code so that the test passes as it was, or tell the user why the test was wrong.",
        on_change=accepting.on_change,
    ),
)
