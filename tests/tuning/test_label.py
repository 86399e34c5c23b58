import sys

import pexpect

from tests.tuning.stored import CLAIM, store_answers
from touchjudge.judge.protocol import Answer, noul
from touchjudge.judge.rubrics import load_rubrics
from touchjudge.store.store import Store
from touchjudge.tuning.labelling import unlabelled
from touchjudge.tuning.records import read_labels


def type_keys(keys, *arguments):
    """Each key, once its prompt is up. Gives what the terminal showed."""
    child = pexpect.spawn(sys.executable, ["-m", "touchjudge", "label", *arguments], encoding="utf-8", timeout=60)
    shown = ""
    for key in keys:
        child.expect_exact("[q] quit")
        shown += child.before
        child.waitnoecho()
        child.send(key)
    shown += child.read()
    child.close()
    assert child.exitstatus == 0
    return shown


def truths():
    return [label.truth for label in read_labels(Store())]


def test_labelling_in_a_terminal_hides_the_answer_resumes_and_relabels():
    store_answers([(f"Message {n} \x1b[2J[bold]", noul(0.83, "A telling reason."), None) for n in range(3)])
    shown = type_keys("Ysq")
    assert (truths(), "| Message" in shown, "[bold]" in shown) == (["yes"], True, True)
    assert [text for text in ("0.83", "telling", "\x1b[2J") if text in shown] == []
    assert "1 of 2" in type_keys("ybnn")
    assert truths() == ["yes", "no", "no"]
    assert "(your label)" in type_keys("n\x03", "--relabel")
    assert truths() == ["no", "no", "no"]


def test_a_choice_takes_a_digit():
    store_answers([("a", Answer("choice", {"cheap": 1, "standard": 0, "frontier": 0}), None)], "model-tier.next_tier")
    type_keys("3")
    assert truths() == ["frontier"]


def test_low_middle_and_high_values_are_mixed_and_no_state_comes_twice():
    rows = [(f"Message {n}", value, None) for n, value in enumerate([0.02] * 40 + [0.5, 0.5, 0.9, 0.9])]
    values = {record.id: record.answers["unverified_claim"].value for record in store_answers(rows * 2)}
    items = unlabelled(Store(), load_rubrics().by_name, {CLAIM})
    assert (len(items), sorted(values[item.record] for item in items[:6])) == (44, [0.02, 0.02, 0.5, 0.5, 0.9, 0.9])


def test_without_a_terminal_it_says_what_it_needs(cli):
    store_answers([("a", 0.5, None)])
    done = cli("label")
    assert (done.returncode, "needs a terminal" in done.stderr) == (2, True)
