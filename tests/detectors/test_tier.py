import pytest

from tests.steps import edit, shell
from tests.turns import turn
from touchjudge.detectors import tier

RED = shell("pytest", "1 failed in 1s", 1)
GREEN = shell("pytest", "1 passed in 1s")
EDIT = edit("src/a.py")


@pytest.mark.parametrize(
    ("task", "message", "events", "expected"),
    [
        ("Rename total to amount", "", (), "cheap"),
        ("Find the deadlock in the pool", "All that is left is to commit.", (EDIT, GREEN), "cheap"),
        ("Add a CSV export", "", (), "standard"),
        ("Add a CSV export", "", (RED, EDIT, RED, EDIT, RED, EDIT, GREEN), "standard"),
        ("Add a CSV export", "", (RED, EDIT, RED, EDIT, RED), "frontier"),
        ("Find the deadlock in the pool", "", (), "frontier"),
    ],
)
def test_the_tier_follows_the_work_and_how_it_goes(task, message, events, expected):
    answer = tier.answer(turn(message, *events, task=task))
    assert answer.label == expected
    assert sum(answer.probabilities.values()) == pytest.approx(1)


def test_nothing_to_go_on_no_answer():
    assert tier.answer(turn("", task="")) is None
