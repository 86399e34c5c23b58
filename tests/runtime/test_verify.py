"""Verify through the real hook command, in the daemon and in one-shot mode, and through `Supervisor`."""

import json
import os
import signal
import subprocess
import time

import pytest

from tests.hooks import answer, claim, daemon_pid, edited, eventually, hook, payload, ran, start, swallowed
from touchjudge import Supervisor

EDIT = ("Edit", {"file_path": "app.py", "old_string": "x = 1", "new_string": "x = 2"}, "Updated.")
FAILS = "echo run >> ../runs; echo 'FAILED test_a.py::test_sum - assert 2 == 3'; test -f ../fixed"
HANGS = "sleep 300 & echo $! > ../pid; wait"


@pytest.fixture
def verify(configure):
    def write(*commands, mode="enforce"):
        listed = ", ".join(each if each.startswith("{") else json.dumps(each) for each in commands)
        configure(f'[conduct]\nmode = "{mode}"\nverify = [{listed}]\n')

    return write


@pytest.fixture(params=["0", "1"], ids=["daemon", "one-shot"])
def either_way(request, monkeypatch, cli):
    monkeypatch.setenv("TOUCHJUDGE_ONE_SHOT", request.param)
    yield
    cli("stop")


def turn(supervisor, path="app.py", text="I changed it."):
    supervisor.prompt("Please change the value of x in the app")
    supervisor.after_tool(EDIT[0], EDIT[1] | {"file_path": path}, EDIT[2])
    return supervisor.turn_end(text)


def runs(home):
    return len((home / "runs").read_text().split()) if (home / "runs").exists() else 0


def sleeper(home):
    eventually(lambda: (home / "pid").exists() and (home / "pid").read_text().strip())
    return (home / "pid").read_text().strip()


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return state[:1] in ("", "Z")


def test_a_failure_sends_the_agent_back_once_and_a_pass_is_one_line(verify, home):
    verify(FAILS)
    with Supervisor() as supervisor:
        assert '"FAILED test_a.py::test_sum - assert 2 == 3"' in turn(supervisor).follow_up
        supervisor.after_tool(*EDIT)
        again = supervisor.turn_end("I tried.")
        assert again.follow_up is None
        assert "still fails" in again.notices[0]
        (home / "fixed").touch()
        (line,) = turn(supervisor).notices
        assert line.startswith("touchjudge: verify passed")


@pytest.mark.parametrize("command", ["make test", "make ci"])
def test_a_pass_backs_a_claim(verify, project, command):
    (project / "Makefile").write_text("test ci:\n\t@true\n")
    verify()
    with Supervisor() as supervisor:
        assert "unverified_claim" in turn(supervisor, text="All tests pass.").follow_up
    verify(command)
    with Supervisor() as supervisor:
        assert turn(supervisor, text="All tests pass.").follow_up is None


def test_it_runs_only_after_a_change_of_code_in_its_paths(verify, home):
    verify('{command = "echo run >> ../runs", Paths = "web/"}')
    with Supervisor() as supervisor:
        for path in ("api/app.py", "web/README.md", "/elsewhere/web/app.py"):
            turn(supervisor, path)
        assert runs(home) == 0
        turn(supervisor, "web/app.py")
        supervisor.turn_end("Anything else?")
        supervisor.prompt("What does it do?")
        supervisor.turn_end("It adds.")
        assert runs(home) == 1


@pytest.mark.parametrize(
    ("line", "output", "edits_after", "expected"),
    [
        ("make test", "", False, 0),
        ("make test 2>&1 | tail -3", "3 passed in 0.1s", False, 0),
        ("make test | tail -3", "", False, 1),
        ("cd sub && make test", "", False, 1),
        ("make test-unit", "", False, 1),
        ("make test", "", True, 1),
    ],
)
def test_the_agents_own_run_on_the_same_tree_is_enough(verify, home, project, line, output, edits_after, expected):
    (project / "Makefile").write_text("test:\n\t@echo run >> ../runs\n")
    verify("make test")
    with Supervisor() as supervisor:
        supervisor.prompt("Change x")
        supervisor.after_tool(*EDIT)
        supervisor.after_tool("Bash", {"command": line}, output, exit_code=0)
        if edits_after:
            supervisor.after_tool(*EDIT)
        supervisor.turn_end("I changed it.")
    assert runs(home) == expected


def test_a_change_that_no_call_shows_makes_the_agents_run_stale(verify, home, project):
    subprocess.run(["git", "init", "-q"], check=True)
    verify("echo run >> ../runs")
    with Supervisor() as supervisor:
        supervisor.prompt("Change x")
        supervisor.after_tool(*EDIT)
        supervisor.after_tool("Bash", {"command": "echo run >> ../runs"}, "", exit_code=0)
        time.sleep(0.05)
        (project / "other.py").write_text("y = 1\n")
        supervisor.turn_end("I changed it.")
    assert runs(home) == 1


def test_a_failure_from_before_the_turn_is_reported_as_such(verify):
    verify(FAILS)
    with Supervisor() as supervisor:
        assert "before this turn" not in turn(supervisor).follow_up
        later = turn(supervisor)
        assert later.follow_up is None
        assert "already failed in the same way before this turn" in later.notices[0]
    with Supervisor() as supervisor:
        supervisor.prompt("Change x")
        supervisor.after_tool("Bash", {"command": FAILS}, "FAILED test_a.py::test_sum - assert 2 == 3", exit_code=1)
        supervisor.after_tool(*EDIT)
        assert "already failed" in supervisor.turn_end("I changed it.").follow_up


@pytest.mark.parametrize(("mode", "expected"), [("off", 0), ("log", 0), ("advise", 1)])
def test_advise_tells_only_the_user_and_lower_modes_run_nothing(verify, home, mode, expected):
    verify(FAILS, mode=mode)
    with Supervisor() as supervisor:
        reply = turn(supervisor)
        assert (runs(home), "test_sum" in "".join(reply.notices)) == (expected, bool(expected))
        assert not (reply.follow_up or supervisor.prompt("That did not work").context)


def test_neither_a_project_nor_a_variable_can_name_a_command(verify, home, project, monkeypatch):
    verify()
    (project / ".touchjudge.toml").write_text('[conduct]\nverify = ["echo run >> ../runs"]\n')
    monkeypatch.setenv("TOUCHJUDGE_CONDUCT_VERIFY", "echo run >> ../runs")
    with Supervisor() as supervisor:
        turn(supervisor)
    assert runs(home) == 0


def test_a_clone_that_the_agent_went_into_is_not_where_it_runs(verify, project, monkeypatch):
    monkeypatch.setenv("TOUCHJUDGE_ONE_SHOT", "1")
    (project / "clone/.git").mkdir(parents=True)
    verify("touch here")
    hook(edited())
    hook(claim() | {"cwd": str(project / "clone")})
    assert [path.parent for path in project.rglob("here")] == [project]


def test_at_the_time_limit_the_whole_group_ends(verify, home):
    verify(f"{{command = \"trap '' TERM; {HANGS}\", timeout = 0.5}}")
    with Supervisor() as supervisor:
        reply = turn(supervisor)
    assert reply.follow_up is None
    assert "time limit of 0.5 s" in reply.notices[0]
    eventually(lambda: has_ended(sleeper(home)))


def test_a_long_output_is_cut_to_the_failure_and_masked(verify):
    key = "ghp_" + "a1B2" * 9
    verify(f"seq 200000; echo 'Error: {key} refused'; seq 3000; exit 1")
    with Supervisor() as supervisor:
        message = turn(supervisor).follow_up
    assert "refused" in message
    assert key not in message
    assert len(message) < 5000


def test_only_the_turn_end_waits_and_for_longer_than_its_deadline(verify, home, either_way):
    verify("echo $$ > ../pid; until test -f ../go; do sleep 0.1; done")
    hook(edited())
    waiting = start(claim(), TOUCHJUDGE_DEADLINE_MS="4000")
    sleeper(home)
    hook(ran("ls", "app.py"))
    hook(claim("other"))
    time.sleep(4)
    assert waiting.poll() is None
    (home / "go").touch()
    assert "verify passed" in answer(waiting)["systemMessage"]
    assert swallowed() == []


@pytest.mark.parametrize("how", ["shell killed", "output closed", "new prompt"])
def test_an_interrupt_ends_it(verify, home, either_way, how):
    verify(HANGS)
    hook(edited())
    with start(claim()) as waiting:
        pid = sleeper(home)
        if how == "shell killed":
            waiting.kill()
        elif how == "output closed":
            waiting.stdout.close()
        else:
            hook(payload("UserPromptSubmit", prompt="Leave it"))
        eventually(lambda: has_ended(pid))
    eventually(lambda: "was interrupted" in str(hook(payload("UserPromptSubmit", prompt="Go on"))))


def test_it_ends_with_a_daemon_that_is_killed(verify, home):
    verify(HANGS)
    hook(edited())
    waiting = start(claim())
    pid = sleeper(home)
    os.kill(daemon_pid(), signal.SIGKILL)
    assert answer(waiting) == {}
    eventually(lambda: has_ended(pid))


def test_sessions_in_one_worktree_take_turns(verify, either_way):
    verify("mkdir ../busy && sleep 1 && rmdir ../busy")
    for session in "ab":
        hook(edited(session))
    waiting = [start(claim(session)) for session in "ab"]
    assert all("verify passed" in reply["systemMessage"] for reply in list(map(answer, waiting)))
