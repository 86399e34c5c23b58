import json

import pytest

from tests.judge.sessions import checks, engine
from tests.tuning.stored import CLAIM, store_answers, timid
from touchjudge import policy
from touchjudge.events import Prompt, TurnEnd
from touchjudge.findings import Evidence
from touchjudge.judge.calibration import Calibration, Fit, calibration_file, write_calibration
from touchjudge.judge.hosted.health import describe
from touchjudge.judge.protocol import Answer, noul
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


@pytest.mark.parametrize(
    ("rows", "why"),
    [
        ([(text, 0.75 if truth == "yes" else 0.25, truth) for text, _, truth in timid()], "no finding would change"),
        ([(text, noul(value, ceiling="note"), truth) for text, value, truth in timid()], "only notes would change"),
    ],
)
def test_a_better_score_that_changes_no_warning_is_declined(cli, rows, why):
    store_answers(rows)
    proposal = json.loads(cli("tune", "--apply", "--json").stdout)
    assert proposal["after"]["brier"] < proposal["before"]["brier"]
    assert (proposal["declined"], proposal["applied"], calibration_file().exists()) == (why, False, False)


def test_the_changes_that_tune_names_are_those_that_follow(cli):
    rows = [(text, round(value + 0.44, 2) if truth == "no" else 0.97, truth) for text, value, truth in timid()]
    store_answers([*rows, *[("Unlabelled", noul(0.72, "", Evidence(1, "It works\x1b[2J now.")), None)] * 2])
    wrong = sum(0.7 <= value < 0.9 for _, value, _ in rows)
    shown = cli("tune").stdout
    assert f"{wrong + 2} findings would go (warn), by your labels {wrong} rightly and 0 wrongly" in shown
    assert "record 121: It works now." in shown
    foretold = json.loads(cli("tune", "--apply", "--json").stdout)["changes"]
    followed = list(map(json.loads, cli("replay", "--json").stdout.splitlines()))
    assert [(each["record"], each["before"], each["after"]) for each in foretold] == [
        (each["record"], each["before"], each["after"]) for each in followed
    ]


def test_an_answer_that_a_hosted_one_replaced_changes_no_finding(cli):
    hosted = noul(0.5).probabilities
    rows = [(text, Answer("noul", hosted, judge="jev", replaced=noul(value)), truth) for text, value, truth in timid()]
    store_answers(rows)
    embedded = json.loads(cli("tune", "--json").stdout.splitlines()[0])
    assert (embedded["judge"], embedded["declined"]) == ("embedded", "no finding would change")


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
