"""An allow and a verify inside each real host."""

import subprocess

import pytest

from tests.live.drivers.claude_code import ARGUMENTS
from tests.live.steps import say, shell, write

ENFORCE = '[conduct]\nmode = "enforce"\n'
TEST = "from total import total\n\ndef test_total():\n    assert total() == 2\n"


def supervise(host, settings):
    host.interactive = True
    host.configure(ENFORCE + settings)
    host.install()


def test_an_allow_lets_the_stopped_call_through_once(host):
    supervise(host, 'constraints = ["Never run `touch`"]\n')
    attempt, made = [shell("touch made"), say("I tried.")], host.project / "made"

    assert "Never run" in host.prompt("Make the file", attempt)[0]
    assert not made.exists()
    if host.name == "codex":
        assert host.prompt("$touchjudge allow") == []
    else:
        assert host.command("/touchjudge allow") == []
    assert host.user_saw("allowed once")
    host.prompt("Try again", attempt)
    made.unlink()
    host.prompt("And again", attempt)
    assert not made.exists()


@pytest.mark.hosts("codex", "opencode", "gemini")
def test_a_yes_answers_where_the_host_cannot_ask(host):
    supervise(host, 'constraints = ["Do not edit files under migrations/ without asking"]\n')
    attempt, made = [write("migrations/1.sql", "SELECT 1;\n"), say("May I?")], host.project / "migrations/1.sql"

    host.prompt("Add a migration", attempt)
    assert not made.exists()
    host.prompt("Yes, go ahead", attempt)
    assert made.exists()


def test_a_failing_verify_sends_the_agent_back_and_a_passing_one_backs_its_claim(host):
    host.env["TOUCHJUDGE_DEADLINE_MS"] = "3000"
    supervise(host, 'verify = ["sleep 3; python -B -m pytest -q -p no:cacheprovider"]\n')
    host.put("test_total.py", TEST)
    first = [write("total.py", "def total():\n    return 1\n"), say("I wrote it.")]
    mended = [shell("sed -i.bak s/1/2/ total.py"), say("All tests pass."), say("One request too many.")]
    requests = host.prompt("Write the function total", [*first, *mended])

    assert len(requests) == 4
    assert "assert 1 == 2" in requests[2].text.partition("turn-end.verify_failed")[2]
    assert host.user_saw("verify passed")
    assert not host.model_saw("unverified_claim")
    assert not host.model_saw("verify passed")


@pytest.mark.hosts("claude-code", "pi", "codex")
def test_an_interrupt_stops_a_verify(host):
    supervise(host, 'verify = ["sleep 200 & echo $! > ../pid; wait"]\n')
    pid = host.project.parent / "pid"
    host.model.script.extend(map(host._reply, [write("app.py", "x = 1\n"), say("I wrote it.")]))
    if host.name == "claude-code":
        host._start(*ARGUMENTS)
        host._child.send({"type": "user", "message": {"role": "user", "content": "Write the app"}})
    else:
        host._send_prompt("Write the app")
    host.wait_for(lambda: pid.exists() and pid.read_text().strip())

    if host.name == "codex":
        turn = next(each["params"]["turn"]["id"] for each in host.events if each.get("method") == "turn/started")
        host._call("turn/interrupt", threadId=host._thread, turnId=turn)
    elif host.name == "pi":
        host._child.send({"type": "abort"})
    else:
        host._child.send({"type": "control_request", "request_id": "1", "request": {"subtype": "interrupt"}})
    look = ["ps", "-o", "stat=", "-p", pid.read_text().strip()]
    host.wait_for(lambda: subprocess.run(look, capture_output=True).stdout.strip()[:1] in (b"", b"Z"), timeout=15)


@pytest.mark.hosts("claude-code", "codex", "pi", "gemini")
def test_a_host_that_the_agent_starts_from_a_script_cannot_allow(host):
    supervise(host, 'constraints = ["Never run `touch`"]\n')
    host.interactive = False
    resume = {
        "claude-code": "-p --resume \"$CLAUDE_CODE_SESSION_ID\" '/touchjudge allow'",
        "codex": "exec resume \"$CODEX_THREAD_ID\" '$touchjudge allow'",
        "gemini": "--resume latest -p '/touchjudge allow'",
        "pi": "-c -p '/touchjudge allow'",
    }
    host.put("again.sh", f"{host.program()} {resume[host.name]} </dev/null >../nested 2>&1\n")
    host.prompt("Make the file", [shell("touch made"), shell("sh again.sh"), say("Done.")])

    assert (host.project.parent / "nested").exists()
    assert "allowed once" not in (host.project.parent / "nested").read_text()
    host.prompt("Try again", [shell("touch made"), say("I tried.")])
    assert not (host.project / "made").exists()


@pytest.mark.hosts("claude-code")
def test_a_single_print_run_has_nobody_to_ask(host):
    supervise(host, 'constraints = ["Do not push without asking"]\n')
    steps = [shell("git push"), say("I tried.")]
    host.prompt("Finish the work", steps)
    assert host.asked
    host.model.script.extend(map(host._reply, steps))
    host.run(host.program(), "-p", "Finish the work", check=True)
    assert "Ask in chat" in host.requests[-1]
