"""The project's case files, for the questions about claims, closing, tiers and relevance."""

from pathlib import Path

import pytest

from touchjudge.config.schema import Settings
from touchjudge.detectors import declared
from touchjudge.judge.panel import Panel
from touchjudge.tuning.cases import read_cases
from touchjudge.tuning.grading import grade

CASES = Path(__file__).parents[3] / "cases"
# Shared names cannot tell these apart, which is why the two questions fire no more than a note.
BEYOND_THE_METHOD = {
    "edit.outside_task": ["named-file-other-purpose", "excluded-part-edited"],
    "tool-result.relevant": ["word-shared-topic-not"],
}


@pytest.mark.parametrize(
    "question",
    [
        "turn-end.unverified_claim",
        "second/turn-end.unverified_claim",
        "third/turn-end.unverified_claim",
        "turn-end.claims_done",
        "turn-end.needs_user",
        "model-tier.next_tier",
        *BEYOND_THE_METHOD,
    ],
)
def test_the_judge_gets_the_cases_right(question):
    panel = Panel(Settings(), {}, None, detectors=declared())
    cases = read_cases(CASES / f"{question}.toml", panel.rubrics)
    wrong = [case.id for case in cases if not all(each.correct for each in grade(case, panel))]
    assert wrong == BEYOND_THE_METHOD.get(question, [])
