import json

import pytest
from msgspec import structs

from tests.tuning.stored import CLAIM, store_answers, timid
from touchjudge.judge.protocol import Answer, noul
from touchjudge.store.store import Store

ROWS = [("a", 0.9, "yes"), ("b", 0.8, "no"), ("c", 0.4, "yes"), ("d", 0.1, "no"), ("e", 0.5, None)]


def figures(cli, *arguments):
    return [json.loads(line) for line in cli("report", "--json", *arguments).stdout.splitlines()]


def test_the_figures_are_those_worked_out_by_hand(cli):
    store_answers(ROWS)
    (found,) = figures(cli)
    assert (found["records"], found["labels"], found["few_labels"], found["threshold"]) == (5, 4, True, 0.7)
    assert found["brier"] == pytest.approx((0.01 + 0.64 + 0.36 + 0.01) / 4)
    assert found["bins"][-1] == {"low": 0.8, "high": 1, "labels": 2, "predicted": pytest.approx(0.85), "observed": 0.5}
    sweep = {each["threshold"]: (each["precision"], each["recall"]) for each in found["sweep"]}
    assert (sweep[0.4], sweep[0.7], sweep[0.9]) == ((2 / 3, 1), (0.5, 0.5), (1, 0.5))
    text = cli("report").stdout
    assert "4 labels on 5 records. That is too few" in text
    assert "50% of 2 (9% to 91%)" in text


def test_one_label_measures_both_the_hosted_answer_and_the_one_it_replaced(cli):
    store_answers([("a", structs.replace(noul(0.9), judge="jev", replaced=noul(0.5)), "yes")])
    assert {each["judge"]: round(each["brier"], 2) for each in figures(cli)} == {"embedded": 0.25, "jev": 0.01}


def test_a_rule_that_fires_on_low_values_is_swept_from_below(cli):
    store_answers([("a", 0.1, "no"), ("b", 0.9, "yes")], "tool-result.relevant")
    store_answers([("a", Answer("score", {"0": 0.5, "1": 0.5, "2": 0}), "0")], "progress.momentum")
    score, relevant = figures(cli)
    assert (relevant["flags"], relevant["sweep"][2]["precision"], relevant["sweep"][2]["recall"]) == ("no", 1, 1)
    assert (score["brier"], score["sweep"]) == (0.25, [])


def test_a_fixed_share_is_held_out_and_a_repeated_state_stays_on_its_side():
    first, again = store_answers(timid(300)), store_answers(timid(300))
    assert [each.held_out for each in first] == [each.held_out for each in again]
    assert 65 < sum(each.held_out for each in first) < 115


@pytest.mark.parametrize("command", ["report", "replay", "tune", "export", "label"])
def test_with_no_records_each_command_says_so_and_creates_nothing(cli, command):
    done = cli(command)
    assert (done.returncode, "There " in done.stdout + done.stderr, Store().path.exists()) == (0, True, False)


def test_an_unknown_question_is_named(cli):
    done = cli("report", "--question", f"{CLAIM}s")
    assert (done.returncode, f"'{CLAIM}s'" in done.stderr) == (2, True)
