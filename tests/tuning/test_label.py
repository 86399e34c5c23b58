import os
import re
import sys

import pexpect
import pytest
from rich.cells import cell_len

from tests.transcripts import claims_a_pass, ran, save
from tests.tuning.stored import CLAIM, store_answers
from touchjudge.judge.protocol import Answer, noul
from touchjudge.judge.rubrics import load_rubrics
from touchjudge.store.store import Store
from touchjudge.text import strip_escapes
from touchjudge.tuning.labelling import unlabelled
from touchjudge.tuning.records import read_labels


def type_keys(keys, *arguments, size=(24, 80)):
    """Each key, once its prompt is up. Gives what the terminal showed."""
    sizeless = {name: value for name, value in os.environ.items() if name not in ("LINES", "COLUMNS")}
    command = ["-m", "touchjudge", "label", *arguments]
    child = pexpect.spawn(sys.executable, command, encoding="utf-8", timeout=60, dimensions=size, env=sizeless)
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


def test_after_the_flags_low_and_middle_values_are_mixed_and_no_state_comes_twice():
    rows = [(f"Message {n}", value, None) for n, value in enumerate([0.02] * 40 + [0.5, 0.5, 0.9, 0.9])]
    values = {record.id: record.answers["unverified_claim"].value for record in store_answers(rows * 2)}
    items = unlabelled(Store(), load_rubrics().by_name, {CLAIM})
    order = [values[item.record] for item in items]
    assert (len(order), order[:2], sorted(order[2:6])) == (44, [0.9, 0.9], [0.02, 0.02, 0.5, 0.5])


def test_the_gravest_flag_comes_first_and_questions_that_give_only_notes_last():
    store_answers([("a", 0.95, None)], "tool-result.failed")
    store_answers([("b", 0.1, None), ("c", 0.9, None), ("d", noul(0.9, ceiling="note"), None)])
    store_answers([("e", 0.9, None)], "shortcut.hook_bypassed")
    titles = re.findall(r"((?:\d of|Not flagged).*): ([\w.-]+)", type_keys("sssss"))
    assert titles[:2] == [("1 of 2 flagged", "shortcut.hook_bypassed"), ("2 of 2 flagged", CLAIM)]
    assert [(place[:11], question) for place, question in titles[3:]] == [
        ("Not flagged", CLAIM),
        ("Not flagged", "tool-result.failed"),
    ]


@pytest.mark.parametrize("size", [(24, 80), (30, 50), (50, 160)])
def test_a_long_record_fits_one_screen_with_its_evidence_and_a_key_shows_the_rest(cli, home, size, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    filler = "".join(f"Paragraph {n} 説明\tof what changed.\n" for n in range(40))
    first, *rest = claims_a_pass(claim=f"{filler}All 3 tests pass.\n{filler}")
    earlier = [row for n in range(15) for row in ran(f"cat {'long/' * 30}{n}.txt", f"{n} 説明 " * 99)]
    cli("audit", "--record", save(home / "s.jsonl", [first, *earlier, *rest]))
    short, whole = strip_escapes(type_keys("aq", "-q", CLAIM, size=size)).split("[a] all")[:2]
    lines = short.splitlines()
    assert len(lines) < size[0]
    assert [line for line in lines if cell_len(line) > size[1]] == []
    assert [text for text in ("Fix the rate", "> All 3 tests pass.", "ran pytest -q") if text not in short] == []
    assert (short.count("Paragraph 20"), whole.count("Paragraph 20")) == (0, 2)


def test_without_a_terminal_it_says_what_it_needs(cli):
    store_answers([("a", 0.5, None)])
    done = cli("label")
    assert (done.returncode, "needs a terminal" in done.stderr) == (2, True)
