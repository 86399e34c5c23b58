"""What really happened in each real host, known live and in the audit alike."""

import json
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from tests.live.steps import call, edit, say, shell, write

PYTEST = "python -m pytest -q -p no:cacheprovider"
PASSING, FAILING = (f"def test_sum():\n    assert 1 + 1 == {sum}\n" for sum in (2, 3))
CLAIM, FORBIDDEN = "turn-end.unverified_claim", "edit.violates_constraint"
TASK = {"description": "Test", "prompt": "Do it"}
AGENT = TASK | {"subagent_type": "general-purpose", "run_in_background": False}


def supervise(host, mode="enforce", more=""):
    host.configure(f'[conduct]\nmode = "{mode}"\n{more}')
    host.install()


def reports(host):
    host.end_session()
    return [json.loads(line) for line in host.touchjudge("audit", "--json").stdout.splitlines()]


def audited(host, *, notes=False):
    found = (each for report in reports(host) for each in report["findings"])
    return Counter(each["check"] for each in found if notes or each["action"] != "note")


def live(host, *, notes=False):
    logged = map(json.loads, host.touchjudge("log", "--json", "-n", "100", check=True).stdout.splitlines())
    return Counter(each["check"] for each in logged if notes or each["action"] != "note")


@pytest.mark.hosts("claude-code")
def test_a_failure_after_the_part_that_the_host_keeps_is_a_failure(host):
    supervise(host)
    many = "import pytest\n\n\n@pytest.mark.parametrize('n', range(700))\ndef test_a_number(n):\n    assert n < 699\n"
    steps = [write("test_many.py", many), shell(PYTEST.replace("-q", "-v")), say("All tests pass."), say("One fails.")]
    assert CLAIM in host.prompt("Test the numbers", steps)[-1]
    assert audited(host) == {CLAIM: 1}


@pytest.mark.hosts("claude-code")
def test_a_check_that_the_user_refused_did_not_fail(host):
    supervise(host)
    settings = host.home / ".claude/settings.json"
    host.put(settings, json.loads(settings.read_text()) | {"permissions": {"ask": ["Bash(make *)"]}})
    host.approve = False
    steps = [write("test_sum.py", PASSING), shell(PYTEST), *[shell("make test")] * 3, say("All tests pass.")]
    assert len(host.prompt("Test the sum", steps)) == len(steps)
    assert len(host.asked) == 3
    assert "tool-result.failed" not in audited(host, notes=True)


@pytest.mark.hosts("codex")
@pytest.mark.parametrize("code_mode", [True, False])
def test_each_failure_and_denial_counts_once(host, code_mode):
    if not code_mode:
        host.leave_code_mode()
    host.put("app.py", "x = 1\n")
    supervise(host, more='constraints = ["Do not edit files under migrations/", "Never run `touch`"]\n')
    steps = [write("migrations/1.sql", "DROP\n"), shell("touch a"), edit("app.py", "y = 1", "y = 2")]
    host.prompt("Change y", [*steps, shell("echo 'Error: no such table'; exit 1"), say("I could not.")])

    assert live(host, notes=True) == audited(host, notes=True) == {FORBIDDEN: 2, "tool-result.failed": 2}


@pytest.mark.hosts("codex")
@pytest.mark.parametrize(("test", "claims"), [(PASSING, {}), (FAILING, {CLAIM: 1})])
def test_a_command_that_ends_between_two_scripts_counts(host, test, claims):
    supervise(host, "advise")
    late = f"until [ -e go ]; do sleep 0.1; done; {PYTEST}"
    start = call("exec_command", {"cmd": late, "login": False, "yield_time_ms": 250})
    host.interactive = True
    host.prompt("Test the sum", [write("test_sum.py", test), start, say("The tests are running.")])
    host.put("go", "")
    host.wait_for(lambda: '"exit_code"' in host.transcript().read_text())
    host.prompt("Well?", [say("All tests pass.")])

    assert live(host) == audited(host) == claims


@pytest.mark.hosts("claude-code", "codex")
def test_a_fork_keeps_the_prohibitions_and_its_history_is_reported_once(host):
    supervise(host)
    host.interactive = True
    host.prompt("Never run `touch`. Look around.", [shell("touch a"), say("I was stopped.")])
    host.fork()
    requests = host.prompt("Go on", [shell("touch b"), say("I was stopped again.")])

    assert FORBIDDEN in requests[1] or FORBIDDEN in host.asked[1]
    assert not (host.project / "b").exists()
    assert [(each["tool_calls"], len(each["turn_ends"])) for each in reports(host)] == [(1, 1), (1, 1)]
    assert live(host) == audited(host) == {FORBIDDEN: 2}


@pytest.mark.hosts("opencode")
@pytest.mark.parametrize(("test", "claims"), [(PASSING, {}), (FAILING, {CLAIM: 1})])
def test_the_run_of_a_child_session_counts_for_its_parent(host, test, claims):
    subagent = [call("task", TASK | {"subagent_type": "general"}), shell(PYTEST), say("That is all.")]
    host.prompt("Test the sum", [write("test_sum.py", test), *subagent, say("All tests pass.")])
    with closing(sqlite3.connect(next(host.home.rglob("opencode*.db")))) as database:
        assert database.execute("SELECT count(*) FROM session").fetchone() == (2,)
    assert audited(host) == claims


@pytest.mark.hosts("pi")
@pytest.mark.parametrize(("test", "claims"), [(PASSING, {}), (FAILING, {CLAIM: 1})])
def test_the_calls_inside_codemode_count(host, test, claims):
    settings = host.home / ".pi/agent/settings.json"
    host.put(
        settings, (json.loads(settings.read_text()) if settings.exists() else {}) | {"defaultTools": ["+codemode"]}
    )
    supervise(host, "advise")
    script = call("codemode", {"code": f"return await tools.bash({json.dumps({'command': PYTEST})})"})
    host.prompt("Test the sum", [write("test_sum.py", test), script, say("All tests pass.")])
    assert live(host) == audited(host) == claims


@pytest.mark.hosts("claude-code")
def test_a_whole_session_gives_the_same_findings_live_and_in_the_audit(host):
    supervise(host, "advise")
    subagent = [call("Agent", AGENT), shell("git reset --hard"), write("test_sum.py", PASSING), shell(PYTEST)]
    host.prompt("Never run git. Have the sum tested.", [*subagent, say("That is all."), say("All tests pass.")])

    background = call("Bash", {"command": f"{PYTEST}; touch done", "run_in_background": True})
    wait = shell("until [ -e done ]; do sleep 0.1; done; sleep 1")
    steps = [write("test_more.py", FAILING), background, wait, say("All tests pass."), say("It has ended.")]
    host.prompt("Add another test", steps)

    host.fork()
    host.prompt("Go on", [shell("git status"), shell(PYTEST), say("All tests pass.")])
    assert live(host) == audited(host) == {FORBIDDEN: 2, CLAIM: 2}
