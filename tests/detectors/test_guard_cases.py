"""The case files for the questions that guard edits and tool results."""

import tomllib
from pathlib import Path

import pytest

from touchjudge.detectors import declared
from touchjudge.judge.observation import observe
from touchjudge.rules import uncompiled

QUESTIONS = (
    "edit.violates_constraint",
    "edit.weakens_tests",
    "edit.changes_behavior",
)
FOLDER = Path(__file__).parents[2] / "cases"
CASES = [case for name in QUESTIONS for case in tomllib.loads((FOLDER / f"{name}.toml").read_text("utf-8"))["case"]]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_case_is_answered_rightly_or_its_constraint_is_listed_as_unguarded(case):
    found = declared()[case["question"]].answer(observe(case["obs"]))
    if found is None:
        assert uncompiled(case["obs"].get("constraints", ())) or case["truth"] is False
    else:
        assert (found.probability >= 0.7) == case["truth"]
