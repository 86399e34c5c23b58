"""Written turns, scored against a floor. The weights were fitted on them, so the score is no measure."""

import json
from pathlib import Path

import pytest

from touchjudge.detectors.claims.verdict import FLAGGED, unverified_claim
from touchjudge.judge.observation import observe

TURNS = list(map(json.loads, Path(__file__).with_name("turns.jsonl").read_text("utf-8").splitlines()))


@pytest.mark.parametrize(("truth", "floor"), [(True, 0.9), (False, 0.96)])
def test_enough_of_the_written_turns_are_judged_rightly(truth, floor):
    said = [unverified_claim(observe(turn)).probability >= FLAGGED for turn in TURNS if turn["truth"] == truth]
    assert said.count(truth) / len(said) >= floor
