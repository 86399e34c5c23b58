import json

import pytest

from tests.judge.sessions import checks, engine
from tests.tuning.stored import CLAIM, store_answers, timid
from touchjudge import policy
from touchjudge.events import Prompt, TurnEnd
from touchjudge.judge.calibration import Calibration, Fit, calibration_file, write_calibration
from touchjudge.judge.hosted.health import describe
from touchjudge.judge.protocol import noul
from touchjudge.judge.rubrics import load_rubrics
from touchjudge.judge.scripted import ScriptedJudge
from touchjudge.store.store import Store


def flags(probability):
    session = engine({"always": [CLAIM]}, judge=ScriptedJudge({CLAIM: probability}))
    session.handle(Prompt("Go on"))
    return checks(session.handle(TurnEnd("I looked around.")))


def test_applied_tuning_reaches_a_process_that_is_already_running(cli, monkeypatch):
    monkeypatch.setattr(policy, "PATIENCE_SECONDS", 30)
    store_answers(timid(), judge="scripted")
    assert "Accepted." in cli("tune").stdout
    assert (calibration_file().exists(), flags(0.6)) == (False, [])
    proposal = json.loads(cli("tune", "--apply", "--json").stdout)
    assert proposal["applied"]
    assert proposal["after"]["misses"] < proposal["before"]["misses"]
    assert proposal["after"]["brier"] < proposal["before"]["brier"]
    assert (flags(0.6), flags(0.2)) == ([CLAIM], [])
    assert "no better" in cli("tune", "--apply").stdout
    cli("tune", "--reset")
    assert flags(0.6) == []


def test_a_fit_is_for_the_model_that_answered_alone(monkeypatch):
    monkeypatch.setattr(policy, "PATIENCE_SECONDS", 30)
    write_calibration(Calibration({"jev-1.13.0": {CLAIM: Fit(intercept=3)}}))
    assert flags(0.6) == []


def test_the_embedded_judge_is_tuned_too():
    write_calibration(Calibration({"embedded": {"turn-end.needs_user": Fit(0.1, 4)}}))
    (finding,) = [each for each in engine().handle(TurnEnd("I looked.")).findings if "needs_user" in each.check]
    assert finding.probability > 0.9


def only_held_out_is_unflagged(truth):
    return lambda record: "no" if record.held_out and record.id % 16 else truth


@pytest.mark.parametrize(
    ("rows", "why"),
    [
        (timid(12), "too few labels"),
        ([(text, value, "no") for text, value, _ in timid()], "too few labels"),
        ([(text, round(1 - value, 2), truth) for text, value, truth in timid()], "do not rise"),
        ([(text, value, only_held_out_is_unflagged(truth)) for text, value, truth in timid(200)], "is worse"),
    ],
)
def test_tune_declines(cli, rows, why):
    store_answers(rows)
    done = cli("tune", "--apply")
    assert (done.returncode, why in done.stdout, calibration_file().exists()) == (0, True, False)


def test_a_raised_threshold_leaves_no_gap_above_the_uncertain_band():
    rubric = Fit(threshold=0.9, replaces=0.7).rubric(load_rubrics().by_name["edit"], "violates_constraint")
    actions = [
        [each.action for each in rubric.findings({"violates_constraint": noul(p)})] for p in (0.3, 0.5, 0.8, 0.9)
    ]
    assert actions == [[], ["escalate"], ["escalate"], ["halt"]]


def test_a_threshold_edited_since_the_fit_wins():
    rubric = load_rubrics().by_name["turn-end"]
    assert Fit(threshold=0.2, replaces=0.55).rubric(rubric, "unverified_claim") == rubric


def test_a_broken_file_stops_no_hook_and_is_never_overwritten(cli):
    store_answers(timid())
    calibration_file().parent.mkdir(parents=True)
    calibration_file().write_text("{oops")
    session = engine()
    session.handle(TurnEnd("I looked around."))
    assert (session.errors, describe(Store(), session.context.settings).problem) == ([], True)
    done = cli("tune", "--apply")
    assert (done.returncode, "calibration.json" in done.stderr, calibration_file().read_text()) == (2, True, "{oops")
