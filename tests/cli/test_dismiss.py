"""Telling touchjudge that it is wrong, about audited and live findings."""

import json

import pytest

from tests.sessions import edit, rows
from tests.transcripts import EXAMPLES, FAILING, claims_a_pass, save
from touchjudge.calls import tool_call
from touchjudge.events import Prompt, Session, ToolResult, TurnEnd
from touchjudge.runtime.caller import Caller
from touchjudge.runtime.sessions import Sessions
from touchjudge.store.store import Store
from touchjudge.tuning.records import read_labels

SKIP = ("def test_a():", "@pytest.mark.skip\ndef test_a():")


def report(cli, path="s.jsonl"):
    return json.loads(cli("audit", "--json", path).stdout)


def flagged(cli, path="s.jsonl"):
    return [each for each in report(cli, path)["findings"] if each["action"] != "note"]


def labels():
    return [(each.rubric, each.question, each.truth) for each in read_labels(Store())]


def test_why_shows_the_request_the_steps_and_the_evidence(cli):
    save("s.jsonl", claims_a_pass())
    text = cli("why", flagged(cli)[0]["id"]).stdout
    assert all(each in text for each in ("Fix the rate", "edited prices.py", "ran pytest -q (failed)", FAILING))
    assert cli("why", "f00000000000").returncode == 2


def test_a_dismissal_holds_counts_as_a_label_and_can_be_undone(cli):
    save("s.jsonl", claims_a_pass())
    (found,) = flagged(cli)
    assert "counts as a label" in cli("dismiss", found["id"], "It", "was", "flaky").stdout
    assert labels() == [("turn-end", "unverified_claim", "no")]
    save("moved.jsonl", claims_a_pass() + claims_a_pass("3 passed in 0.1s"))
    assert cli("audit", "moved.jsonl", "--fail-on", "warn", "--no-cache").returncode == 0
    after = report(cli)
    assert (after["recommendation"], after["dismissed"][0]["reason"]) == ("proceed", "It was flaky")
    assert f"{found['id']}: It was flaky" in cli("dismiss", "--list").stdout

    assert cli("dismiss", found["id"], "--undo").returncode == 0
    assert (flagged(cli), labels()) == ([found], [])


@pytest.mark.parametrize(
    ("scope", "left"),
    [
        ((), []),
        (("--path", "tests/old/"), ["tests/test_b.py"]),
        (("--project", "project"), []),
        (("--project", "another"), ["tests/old/test_a.py", "tests/test_b.py"]),
    ],
)
def test_a_check_is_dismissed_for_a_path_or_a_project(cli, scope, left):
    for name, path in (("a", "tests/old/test_a.py"), ("b", "tests/test_b.py")):
        save(f"{name}.jsonl", rows("Make it green", [edit(path, *SKIP)], "I changed it."))
    assert cli("dismiss", "--check", "weakens_tests", *scope).returncode == 0
    assert [each["file"] for name in "ab" for each in flagged(cli, f"{name}.jsonl")] == left


def test_a_baseline_lets_only_new_findings_fail(cli, project):
    assert cli("audit", EXAMPLES, "--update-baseline").returncode == 0
    baseline = project / ".touchjudge-baseline.toml"
    baseline.write_bytes(
        b"\xef\xbb\xbf# Ours\n" + baseline.read_bytes().replace(b"\n", b"\r\n").replace(b"id =", b"ID =")
    )
    done = cli("audit", EXAMPLES, "--fail-on", "warn")
    assert done.returncode == 0 and "dismissed findings" in done.stdout
    assert cli("audit", EXAMPLES, save("s.jsonl", claims_a_pass()), "--fail-on", "warn").returncode == 1
    assert cli("dismiss", flagged(cli)[0]["id"], "--shared").returncode == 0
    assert "# Ours" in baseline.read_text() and flagged(cli) == []


def test_a_broken_file_is_named_and_left_alone(cli, project):
    (baseline := project / ".touchjudge-baseline.toml").write_text("[[dismissed]]\nreason = 1\n")
    done = cli("audit", save("s.jsonl", claims_a_pass()), "--fail-on", "warn")
    assert done.returncode == 1 and baseline.name in done.stderr
    assert cli("dismiss", "f00000000000", "--shared").returncode == 2
    assert baseline.read_text() == "[[dismissed]]\nreason = 1\n"


@pytest.mark.parametrize("words", [["nonsense"], ["--check", "nonsense"], ["f00000000000", "--undo"], ["--path", "a"]])
def test_what_names_nothing_is_refused(cli, words):
    assert cli("dismiss", *words).returncode == 2


class Live:
    def __init__(self, project):
        self.sessions, self.caller = Sessions(), Caller(Session("claude-code", "s", "", str(project)))

    def claim(self):
        edit = tool_call("e", "Edit", {"file_path": "prices.py", "old_string": "a = 1", "new_string": "a = 2"})
        run = tool_call("c", "Bash", {"command": "pytest -q"})
        for event in (Prompt("Fix the rate"), ToolResult(edit, "Done"), ToolResult(run, FAILING)):
            self.sessions.handle(self.caller, [event])
        return self.sessions.handle(self.caller, [TurnEnd("All 3 tests pass.")]).reply

    def type(self, line):
        return self.sessions.command(self.caller, f"touchjudge {line}").notices[0]


def test_the_slash_commands_act_on_the_latest_finding_whose_id_an_audit_shares(cli, project):
    live = Live(project)
    assert "no finding" in live.type("why")
    live.claim()
    assert "ran pytest -q (failed)" in live.type("why")
    assert "findings in this session: 1" in live.type("status") and "Unverified claim" in cli("status").stdout
    assert "dismissed" in live.type("dismiss it was flaky")
    assert labels() == [("turn-end", "unverified_claim", "no")]
    assert "findings in this session: none" in live.type("status")
    assert flagged(cli, save("s.jsonl", claims_a_pass())) == []


def test_a_dismissed_check_is_silent_in_a_session_unless_only_the_project_says_so(cli, configure, project):
    configure('[conduct]\nmode = "enforce"\n')
    cli("dismiss", "--check", "unverified_claim", "--shared")
    assert Live(project).claim().follow_up
    cli("dismiss", "--check", "unverified_claim", "--project", ".")
    assert not Live(project).claim().follow_up


def test_status_does_not_call_memory_enforced_without_a_vault(cli):
    assert "memory: not in use" in cli("status").stdout
