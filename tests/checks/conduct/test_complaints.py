"""Which prompts say that the last change did not work."""

import pytest

from touchjudge import Supervisor
from touchjudge.checks.conduct.complaints import is_complaint


@pytest.mark.parametrize(
    "text",
    [
        "That didn't work.",
        "It’s still failing with the same error",
        "the export is still broken",
        "Nope, that did not fix it",
        "The tests fail now",
        "Traceback (most recent call last):\n  File 'a.py'",
    ],
)
def test_a_complaint(text):
    assert is_complaint(text)


@pytest.mark.parametrize(
    "text",
    [
        "That works, thanks",
        "If it doesn't work, revert it",
        "Make sure that the build fails on a warning",
        "I'm still not sure about the name",
        "Add a test for the error page",
    ],
)
def test_no_complaint(text):
    assert not is_complaint(text)


def test_the_agent_is_told_only_after_earlier_work():
    with Supervisor(mode="enforce") as supervisor:
        assert "reproduce" not in "".join(supervisor.prompt("The export doesn't work").context)
        supervisor.turn_end("I changed the path.")
        assert "reproduce the failure first" in supervisor.prompt("It still doesn't work").context[0]
