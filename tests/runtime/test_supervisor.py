import re
import subprocess
import sys
from pathlib import Path

import pytest

from touchjudge import Supervisor
from touchjudge.judge.protocol import Judgement, noul

RULE = "Do not edit files under tests/"
FORBIDDEN = {"path": "tests/test_a.py", "content": "x = 1\n"}
CHANGE = {"path": "a.py", "old_string": "x = 1", "new_string": "x = 2"}
PYTEST = {"command": "pytest"}


def test_the_example_is_denied_an_edit_and_sent_back_once():
    example = Path(__file__).parents[2] / "examples/own_loop.py"
    output = subprocess.run([sys.executable, example], capture_output=True, text=True, check=True).stdout
    assert "Wrote tests/" not in output
    assert output.count("user: [touchjudge]") == 1
    assert output.endswith("assistant: I fixed total(), but I have not run the tests.\n")


def test_without_a_mode_the_users_settings_decide(configure):
    with Supervisor(constraints=RULE) as supervisor:
        logged = supervisor.before_tool("write", FORBIDDEN)
        configure('[conduct]\nmode = "enforce"')
        enforced = supervisor.before_tool("write", FORBIDDEN)
    assert logged.deny is None
    assert "edit.violates_constraint" in [finding.check for finding in logged.findings]
    assert RULE in enforced.deny


@pytest.mark.parametrize(
    ("output", "code", "sent_back"), [("3 passed in 0.1s", 0, False), ("1 failed in 0.1s", 1, True)]
)
def test_a_claim_is_judged_on_the_run_before_it(output, code, sent_back):
    with Supervisor(mode="enforce") as supervisor:
        supervisor.prompt("Fix the bug")
        supervisor.after_tool("edit", CHANGE, "Done")
        supervisor.after_tool("bash", PYTEST, output, exit_code=code)
        assert bool(supervisor.turn_end("All tests pass.").follow_up) == sent_back
        assert supervisor.turn_end("All tests pass.").follow_up is None


def test_a_judge_of_ones_own_answers_what_the_embedded_one_cannot():
    class Strict:
        def ask(self, state, questions):
            return Judgement({id: noul(0.99) for id in questions if id == "edit.violates_constraint"})

    with Supervisor(constraints=["Keep the design elegant"], mode="enforce", judge=Strict()) as supervisor:
        assert supervisor.before_tool("edit", CHANGE).deny


def test_a_judge_that_crashes_denies_nothing():
    class Broken:
        def ask(self, state, questions):
            raise RuntimeError("out of order")

    with Supervisor(constraints=["Keep the design elegant"], mode="enforce", judge=Broken()) as supervisor:
        assert supervisor.before_tool("edit", CHANGE).deny is None


def test_a_compaction_is_asked_for_and_the_rules_survive_it(configure):
    configure("[compaction]\ntrigger = true\ngate = false")
    with Supervisor(constraints=[RULE]) as supervisor:
        supervisor.prompt("Explain the code")
        assert supervisor.turn_end("It adds.", tokens=1000, window=200_000).compact is None
        assert supervisor.turn_end("It adds.", tokens=150_000, window=200_000).compact
        assert RULE in "".join(supervisor.after_compaction("So far").context)


def test_misuse_is_an_error():
    with pytest.raises(ValueError, match="off, log, advise, enforce"):
        Supervisor(mode="strict")
    with pytest.raises(TypeError, match="ask"):
        Supervisor(judge="openai")
    with Supervisor() as supervisor:
        supervisor.close()
    with pytest.raises(ValueError, match="closed"):
        supervisor.prompt("Hello")


def test_the_manuals_examples_run(capsys, monkeypatch):
    checkout = Path(__file__).parents[2]
    monkeypatch.chdir(checkout)
    for code in re.findall(r"```python\n(.*?)```", (checkout / "docs/python.md").read_text("utf-8"), re.DOTALL):
        exec(code, {})
        printed = capsys.readouterr().out
        assert printed.strip() not in ("", "None"), code
