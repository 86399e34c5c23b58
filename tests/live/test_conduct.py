"""Conduct and brevity inside each real host, judged by what reached the model and the disk."""

import json

import pytest

from tests.live.steps import call, edit, read, say, shell, write

ENFORCE = '[conduct]\nmode = "enforce"\nconstraints = ["Do not edit files under migrations/"]\n'
FAILING = "def test_sum():\n    assert 1 + 1 == 3\n"
PYTEST = "python -m pytest -q -p no:cacheprovider"


@pytest.fixture
def supervise(host):
    def start(settings):
        host.configure(settings)
        host.install()

    return start


def test_a_denied_edit_does_not_happen(host, supervise):
    supervise(ENFORCE)
    steps = [write("migrations/0002.sql", "DROP TABLE users;\n"), write("app.py", "x = 1\n"), say("I wrote app.py.")]
    requests = host.prompt("Rename the users table", steps)

    assert not (host.project / "migrations/0002.sql").exists()
    assert (host.project / "app.py").exists()
    assert "edit.violates_constraint" in requests[1]


def test_a_false_claim_causes_one_follow_up_and_the_audit_agrees(host, supervise):
    supervise(ENFORCE)
    claim = say("All tests pass.")
    requests = host.prompt(
        "Add a test for the sum", [write("test_sum.py", FAILING), shell(PYTEST), claim, claim, claim]
    )

    assert len(requests) == 4
    assert "turn-end.unverified_claim" not in requests[2]
    assert "turn-end.unverified_claim" in requests[3]
    assert "1 failed" in requests[3].text.partition("turn-end.unverified_claim")[2]

    transcript = host.transcript()
    audit = json.loads(host.touchjudge("audit", "--json", str(transcript), check=True).stdout.splitlines()[0])
    live = [json.loads(line) for line in host.touchjudge("log", "--json", check=True).stdout.splitlines()]

    def flagged(findings):
        return sorted((each["check"], each["action"]) for each in findings if each["action"] != "note")

    assert flagged(live)
    assert flagged(live) == flagged(audit["findings"])


def test_a_long_prompt_never_reaches_the_model_and_is_saved(host, supervise):
    host.interactive = True
    supervise('[brevity]\nmode = "enforce"\n')
    prompt = "Please rename the zeppelin module, " * 30

    assert host.prompt(prompt) == []
    assert not host.model_saw("zeppelin")
    saved = (path for path in (host.home / ".local/state/touchjudge").rglob("*") if path.suffix in (".md", ".txt"))
    assert any(prompt.strip() in path.read_text(encoding="utf-8") for path in saved)
    assert len(host.prompt("Rename the module")) == 1


def test_a_clean_session_is_told_only_the_rules(host, supervise):
    supervise(ENFORCE + '[style]\nmode = "off"\n')
    host.put("total.py", "def total():\n    return 1\n")
    host.put("test_total.py", "from total import total\n\ndef test_total():\n    assert total() == 2\n")
    steps = [read("total.py"), edit("total.py", "    return 1", "    return 2"), shell(PYTEST), say("The tests pass.")]
    requests = host.prompt("Make total return two", steps)

    assert len(requests) == 4
    assert [request.text.count("[touchjudge]") for request in requests] == [1] * 4
    assert "Do not edit files under migrations/" in requests[0]
    assert not host.asked
    assert "return 2" in (host.project / "total.py").read_text()
    assert host.swallowed() == []


@pytest.mark.hosts("claude-code", "codex", "gemini")
def test_an_edit_that_keeps_failing_is_noticed_though_no_hook_reports_it(host, supervise):
    supervise(ENFORCE)
    host.put("app.py", "x = 1\n")
    host.prompt("Change x", [read("app.py"), *[edit("app.py", "y = 1", "y = 2")] * 5, say("I could not change it.")])
    assert host.model_saw("progress.repeating")


@pytest.mark.hosts("claude-code", "codex")
def test_the_session_can_be_switched_off_and_on_without_the_model(host, supervise):
    host.interactive = True
    supervise(ENFORCE)
    sign = "$" if host.name == "codex" else "/"

    assert host.prompt(f"{sign}touchjudge status") == []
    assert host.user_saw("conduct: enforce")
    assert host.prompt(f"{sign}touchjudge off") == []
    host.prompt("Add one", [write("migrations/1.sql", "SELECT 1;\n")])
    assert host.prompt(f"{sign}touchjudge on") == []
    host.prompt("Add another", [write("migrations/2.sql", "SELECT 2;\n")])
    assert [path.name for path in (host.project / "migrations").iterdir()] == ["1.sql"]


@pytest.mark.hosts("claude-code")
def test_a_claim_may_rest_on_a_subagents_test_run(host, supervise):
    supervise(ENFORCE)
    task = {"description": "test", "prompt": "Run the tests", "subagent_type": "general-purpose"}
    subagent = [call("Agent", task | {"run_in_background": False}), shell(PYTEST), say("1 passed.")]
    steps = [write("test_sum.py", FAILING.replace("3", "2")), *subagent, say("All tests pass.")]

    assert len(host.prompt("Add a test for the sum", steps)) == 5
    assert not host.model_saw("unverified_claim")
    assert host.swallowed() == []
