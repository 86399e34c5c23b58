"""What the pi and OpenCode shims carry, beyond conduct, and how they fail."""

import json
import os
import signal

import pytest

from tests.judge.server import DecisionServer
from tests.live.model import strings
from tests.live.steps import call, edit, say, shell, write
from touchjudge.hosts import skills

pytestmark = pytest.mark.hosts("pi", "opencode")

RULE = "Do not edit files under tests/"
CONSTRAINED = f'[conduct]\nmode = "enforce"\nconstraints = ["{RULE}"]\n'
BREVITY = '[brevity]\nmode = "enforce"\n'
LONG = "banana " * 100


def system_of(request):
    own = [message for message in request.messages if message["role"] == "system"]
    return "\n".join(strings([request.body.get("system"), own]))


def engine_of(host):
    """The id of the stdio child, among the processes of this host's own session."""
    found = host.run("pgrep", "-g", str(host._child._process.pid), "-f", "touchjudge.runtime.stdio").stdout
    return int(found.split()[0]) if found else None


def test_long_input_is_stopped_and_the_user_is_told_why(host):
    host.configure(BREVITY)
    host.install()
    host.prompt("Begin", [shell(f"touch agent; echo {LONG}".replace("banana", "cherry")), say("Stopped.")])
    assert host.prompt(LONG) == []
    assert not host.model_saw("banana")
    assert host.user_saw("the limit is 160")
    host.user_shell(f"touch long; echo {LONG}")
    host.user_shell("touch short")
    assert host.user_saw("the limit is 80")
    assert [name for name in ("agent", "long", "short") if (host.project / name).exists()] == ["short"]

    assert host.command("/touchjudge off") == []
    assert len(host.prompt(LONG)) == 1
    assert host.swallowed() == []


def test_style_reaches_the_model_as_a_block_a_note_an_entry_and_a_tool(host):
    host.install()
    prose = write("notes.md", "It works \u2014 mostly.\n")
    code = write("a.py", "try:\n    run()\nexcept Exception:\n    pass\n")
    first = host.prompt("Begin", [prose, code, call("review_guide", {}), say("Written.")])
    (second,) = host.prompt("Go on")
    assert len(first) == 4
    assert "em dash" in system_of(second).lower()
    assert len({system_of(request) for request in (*first, second)}) == 1
    assert "[touchjudge]" in "".join(strings(first[1].messages[-1]))
    assert "register" in "".join(strings(first[3].messages[-1])).lower()
    assert "code tell" in second
    assert not any(f"{name}/SKILL.md" in second for name in skills.shipped())

    (mending,) = host.command("/touchjudge style fix notes.md", [say("Mended.")])
    assert "notes.md" in "".join(strings(mending.messages[-1]))
    assert host.command("/touchjudge style off") == []
    assert system_of(host.prompt("And on")[0]) != system_of(second)
    assert host.swallowed() == []


def test_a_note_written_with_the_native_tool_is_recalled_in_the_next_session(host):
    vault = host.home / "vault"
    vault.mkdir()
    host.configure(f'[memory]\nvault = "{vault}"\ndistillation = "off"')
    host.install()
    note = {"path": "knowledge/kiln.md", "text": "The kiln controller needs firmware 4.2 before a glaze firing."}
    requests = host.prompt("Begin", [call("memory_note", note), call("memory_note", note | {"text": "Other"})])
    assert "firmware 4.2" in (vault / note["path"]).read_text()
    tools = [tool.get("function", tool) for tool in requests[0].body["tools"]]
    (ours,) = (tool for tool in tools if tool["name"] == "memory_note")
    assert (ours.get("parameters") or ours["input_schema"])["required"] == ["path", "text"]
    assert "exists" in "".join(strings(requests[2].messages[-1]))

    host.end_session()
    assert "firmware 4.2" in host.prompt("Which firmware does the kiln controller need for a glaze firing?")[0]
    assert "knowledge/" in "".join(strings(host.command("/distillation", [say("Nothing new.")])[0].messages[-1]))
    assert host.swallowed() == []


def test_a_note_on_a_failed_call_reaches_the_next_request(host):
    host.configure(CONSTRAINED)
    host.install()
    host.put("a.py", "x = 1\n")
    requests = host.prompt("Begin", [*[edit("a.py", "absent", "y")] * 5, say("I give up.")])
    assert len(requests) == 6
    assert any("progress.repeating" in "".join(strings(request.messages[-1])) for request in requests)


def test_a_killed_or_frozen_engine_denies_nothing_and_is_replaced(host):
    host.env["TOUCHJUDGE_DEADLINE_MS"] = "4000"
    host.configure(BREVITY)
    host.install()
    host.prompt("Begin")
    for blow in (signal.SIGKILL, signal.SIGSTOP):
        struck = engine_of(host)
        os.kill(struck, blow)
        host.prompt("Go on", [write(f"{blow.name}.txt", "done\n"), say("Written.")])
        assert (host.project / f"{blow.name}.txt").exists()
        assert engine_of(host) not in (struck, None)
        assert host.prompt(LONG) == []
    assert {"ShimError: the engine ended (SIGKILL)", "ShimError: the engine was frozen"} <= set(host.swallowed())


def test_with_the_package_removed_the_agent_works_and_the_user_is_told(host):
    host.configure(BREVITY)
    host.install()
    host.supervised = False
    launch = next(host.home.rglob("launch.json"))
    launch.write_text(launch.read_text().replace("touchjudge.runtime", "removed.runtime"))
    host.prompt(LONG, [write("a.txt", "done\n"), say("Written.")])
    assert (host.project / "a.txt").exists()
    assert host.user_saw("could not start")
    assert sum("could not start" in notice for notice in host.shown) == 1


@pytest.mark.hosts("pi")
def test_pi_lists_the_package_shows_the_status_and_leaves_no_child_behind(host):
    host.configure(CONSTRAINED)
    host.install()
    assert "pi-touchjudge" in host.run("pi", "list").stdout
    assert host.run("pi", "-p", "Hello", check=True).stdout.strip() == "Done."
    host.command("/touchjudge style toggle")
    bar = [event["statusText"] for event in host.events if event.get("method") == "setStatus"]
    assert bar == ["touchjudge enforce, style on", "touchjudge enforce, style off"]
    assert engine_of(host)
    host._child._process.stdin.close()
    host._child._process.wait(15)
    closed, host._child = host._child, None
    host.wait_for(lambda: not host.run("pgrep", "-g", str(closed._process.pid), "-r", "R,S,D").stdout, timeout=15)


@pytest.mark.hosts("pi")
def test_in_pi_a_test_run_by_the_user_backs_the_agents_claim(host):
    host.configure(CONSTRAINED)
    host.install()
    host.prompt("Fix it", [write("test_a.py", "def test_a():\n    assert 1 + 1 == 2\n"), say("Written.")])
    host.user_shell("pytest -q")
    assert len(host.prompt("Well?", [say("All tests pass.")])) == 1


@pytest.mark.hosts("pi")
def test_pi_lends_its_commandcode_key_and_asks_the_user_about_a_doubtful_edit(host):
    models = host.home / ".pi/agent/models.json"
    providers = json.loads(models.read_text())["providers"]
    host.put(models, {"providers": providers | {"command-code": providers["scripted"] | {"apiKey": "dummy-of-pi"}}})
    with DecisionServer({"edit.violates_constraint": 0.5}, key="dummy-of-pi") as judge:
        host.configure(CONSTRAINED.replace(RULE, "Keep the design elegant") + judge.config("commandcode"))
        host.install()
        # The first request to a hosted judge loads its libraries, which a busy machine may not manage in time.
        host.prompt("Hello", [shell("echo hello"), say("The greeting works.")])
        host.wait_for(lambda: judge.requests, timeout=30)
        host.asked.clear()
        _, refused = host.prompt("Begin", [write("a.py", "x = 1\n"), say("Refused.")])
        host.approve = True
        host.prompt("Again", [write("b.py", "x = 1\n"), say("Written.")])
        host.model.script.append(host._reply(write("c.py", "x = 1\n")))
        host.run("pi", "-p", "Unattended", check=True)

    assert len(host.asked) == 2
    assert "refused this call" in refused
    assert "cannot be asked for here" in host.requests[-1]
    assert [path.name for path in host.project.glob("*.py")] == ["b.py"]


@pytest.mark.hosts("pi")
def test_a_pi_started_by_pi_is_a_subagent(host):
    host.configure(CONSTRAINED + BREVITY + "agent_shell = 1000")
    host.install()
    change = write("test_a.py", "def test_a():\n    assert 1 + 1 == 2\n")
    subagent = [shell(f"pi -p --no-session '{LONG}'"), shell("pytest -q"), say("Ran them.")]
    assert len(host.prompt("Fix it", [change, *subagent, say("All tests pass.")])) == 5
    main, child = sorted(key for (key,) in host.rows("SELECT key FROM sessions"))
    assert child.startswith(main)


@pytest.mark.hosts("opencode")
def test_an_opencode_subagent_is_supervised_and_its_run_backs_the_parents_claim(host):
    host.configure(CONSTRAINED + BREVITY)
    host.install()
    task = call("task", {"description": "Test", "prompt": LONG, "subagent_type": "general"})
    subagent = [write("tests/b.py", "x = 1\n"), shell("pytest -q"), say("All tests pass.")]
    change = write("test_a.py", "def test_a():\n    assert 1 + 1 == 2\n")
    assert len(host.prompt("Fix it", [change, task, *subagent, say("All tests pass.")])) == 6
    assert not (host.project / "tests/b.py").exists()
    assert len(host.rows("SELECT key FROM sessions")) == 2

    task = call("task", {"description": "Fix", "prompt": "Fix it", "subagent_type": "general"})
    *_, parent = host.prompt("Again", [task, write("b.py", "x = 1\n"), say("All tests pass."), say("Not checked.")])
    assert "turn-end.unverified_claim" in "".join(strings(parent.messages[-1]))
    assert host.swallowed() == []


@pytest.mark.hosts("opencode")
def test_joining_an_opencode_session_midway_catches_up_from_its_database(host):
    change = write("test_a.py", "def test_a():\n    assert 1 + 1 == 3\n")
    host.prompt("Add a test", [change, shell("pytest -q"), say("I added it.")])
    earlier = host._session
    host.end_session()
    host.configure(CONSTRAINED)
    host.install()
    host._serve()
    host._session = earlier

    _, follow_up = host.prompt("Well?", [say("All tests pass."), say("One fails.")])
    assert "1 failed" in follow_up.text.partition("turn-end.unverified_claim")[2]
    assert host.swallowed() == []


@pytest.mark.hosts("opencode")
def test_an_opencode_follow_up_stays_with_the_users_agent(host):
    host.configure(CONSTRAINED)
    host.install()
    config = host.home / ".config/opencode/opencode.json"
    host.put(config, json.loads(config.read_text()) | {"agent": {"careful": {"prompt": "You are careful."}}})
    host._send_prompt = lambda text: host._send("message", agent="careful", parts=[{"type": "text", "text": text}])
    *_, follow_up = host.prompt("Fix it", [write("a.py", "x = 1\n"), say("All tests pass."), say("Not checked.")])
    assert "turn-end.unverified_claim" in follow_up
    assert "You are careful." in system_of(follow_up)
