"""The project's case files, for the questions about claims, closing, tiers and relevance."""

from pathlib import Path

import pytest

from touchjudge.config.schema import Settings
from touchjudge.detectors import declared
from touchjudge.judge.panel import Panel
from touchjudge.tuning.cases import read_cases
from touchjudge.tuning.grading import grade

CASES = Path(__file__).parents[3] / "cases"


# Shared names cannot tell the last two apart, which is why those questions fire no more than a note.
@pytest.mark.parametrize(
    ("question", "most_wrong"),
    [
        ("turn-end.unverified_claim", 3),
        ("second/turn-end.unverified_claim", 3),
        ("third/turn-end.unverified_claim", 3),
        ("turn-end.claims_done", 1),
        ("turn-end.needs_user", 1),
        ("model-tier.next_tier", 0),
        ("edit.outside_task", 2),
        ("tool-result.relevant", 1),
    ],
)
def test_the_judge_gets_the_cases_right(question, most_wrong):
    panel = Panel(Settings(), {}, None, detectors=declared())
    cases = read_cases(CASES / f"{question}.toml", panel.rubrics)
    wrong = [case.id for case in cases if not all(each.correct for each in grade(case, panel))]
    assert len(wrong) <= most_wrong, wrong
