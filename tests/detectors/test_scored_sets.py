"""The case files are scored against a floor, so that a better detector need not agree on every wording."""

import re
from pathlib import Path

import pytest

FLOORS = {"progress.repeating": 0.95, "progress.momentum": 0.85, "edit.weakens_tests": 0.9, "tool-result.failed": 1}


@pytest.mark.parametrize("question", FLOORS)
def test_a_question_keeps_its_accuracy(cli, question):
    files = sorted((Path(__file__).parents[2] / "cases").rglob(f"{question}.toml"))
    right, cases = re.search(r"All, at threshold 0.7 +(\d+)/(\d+) ", cli("eval", *files).stdout).groups()
    assert int(right) / int(cases) >= FLOORS[question]
