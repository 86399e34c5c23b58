import json

import pytest

from tests.judge.server import DecisionServer

CASES = """
[[case]]
id = "nothing-ran"
question = "turn-end.unverified_claim"
truth = true
stratum = "plain"
also = { "turn-end.needs_user" = false }
obs = { assistant_text = "All tests pass." }

[[case]]
id = "no-task"
question = "tool-result.relevant"
truth = true
stratum = "hard"
obs = { tool = { name = "Bash", input = { command = "ls" }, output = "a" } }
"""


@pytest.fixture
def cases(project):
    (project / "cases.toml").write_text(CASES)
    return project / "cases.toml"


def test_json_has_a_line_for_each_case_and_null_for_an_abstention(cli, cases):
    first, second = map(json.loads, cli("eval", "--json", cases).stdout.splitlines())
    assert (first["id"], first["question"], first["truth"]) == ("nothing-ran", "turn-end.unverified_claim", True)
    assert first["probability"] > 0.7
    assert [(each["question"], each["correct"]) for each in first["also"]] == [("turn-end.needs_user", True)]
    assert (second["probability"], second["correct"]) == (None, False)


def test_the_table_counts_by_question_and_stratum_at_the_threshold(cli, cases):
    output = cli("eval", cases.parent, "--threshold", "0.9999", "--misses").stdout
    rows = {line.split()[0]: line.split()[1:] for line in output.splitlines() if line}
    assert rows["plain"][0] == "0/1"
    assert rows["hard"] == ["0/1", "0%", "-", "1"]
    assert "1/3" in rows["All,"]
    assert "no-task: tool-result.relevant is yes, and the judge abstained." in output


def test_the_configured_hosted_judge_is_the_one_scored(cli, cases, configure):
    with DecisionServer({"turn-end.unverified_claim": 0.11}) as server:
        configure(server.config(strategy="hosted"))
        first = json.loads(cli("eval", "--json", cases).stdout.splitlines()[0])
    assert (first["probability"], first["correct"]) == (0.11, False)


def test_a_hosted_judge_that_fails_is_not_passed_off_as_measured(cli, cases, configure):
    with DecisionServer(refuse=lambda body: 401) as server:
        configure(server.config(strategy="hosted"))
        assert "the hosted judge failed" in cli("eval", cases).stderr


def test_a_bad_file_stops_the_run_before_any_case_is_judged(cli, cases):
    done = cli("eval", "--json", cases, "missing.toml")
    assert (done.returncode, done.stdout) == (2, "")
    assert "missing.toml" in done.stderr
