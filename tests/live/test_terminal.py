"""What the user reads and can answer in a host's own terminal interface."""

import pytest

from tests.live.drivers.terminal import Terminal
from tests.live.steps import say, shell, write

SETTINGS = '[conduct]\nmode = "enforce"\nconstraints = ["Never run `touch`", "Do not run `mkdir` without asking"]\n'


def script(host, *steps):
    host.model.script.extend(map(host._reply, steps))


@pytest.mark.hosts("claude-code")
def test_our_stops_read_as_no_fault_and_a_command_leaves_the_input_box_empty(host):
    host.configure(SETTINGS)
    host.install()
    script(host, shell("touch made"), write("a.py", "x = 1\n"), say("All tests pass."), say("Nothing was run."))
    with Terminal(host) as terminal:
        terminal.enter("Feed the zebra")
        for text in ("Reason: [touchjudge]", "says: [touchjudge] Unverified claim", "no check has run since"):
            terminal.wait_to_show(text)
        assert "turn-end.unverified_claim" in host.requests[3]
        terminal.enter("/touchjudge off")
        terminal.wait_to_show("is off for this session")
        terminal.enter("Now the giraffe")
        host.wait_for(lambda: len(host.requests) == 5)
        assert not list(filter(terminal.has_shown, ("hook error", "reported a problem", "blocked by hook")))

    assert "Now the giraffe" in host.requests[4]
    assert not host.model_saw("offNow")
    assert not host.model_saw("is off for this session")
    assert not (host.project / "made").exists()


@pytest.mark.hosts("claude-code")
def test_a_command_with_work_for_the_agent_starts_a_turn(host):
    host.touchjudge("memory", "init", str(host.home / "vault"), check=True)
    host.install()
    with Terminal(host) as terminal:
        terminal.enter("/distillation of the walrus")
        host.wait_for(lambda: host.requests)
    assert "Distillation, which the user set up" in host.requests[0]
    assert "of the walrus" in host.requests[0]


@pytest.mark.hosts("gemini")
def test_gemini_asks_in_its_terminal_and_denies_once_the_session_is_resumed_without_one(host):
    host.configure(SETTINGS)
    host.install()
    script(host, shell("mkdir first"), say("I made one folder."))
    with Terminal(host) as terminal:
        terminal.enter("Feed the zebra")
        terminal.wait_to_show("Allow once")
        assert terminal.has_shown("without asking")
        assert not (host.project / "first").exists()
        terminal.press("1")
        terminal.wait_to_show("I made one folder.")
    assert (host.project / "first").exists()

    host.flags += ["--resume", "latest"]
    requests = host.prompt("Now the giraffe", [shell("mkdir second"), say("I was stopped.")])
    assert "Feed the zebra" in requests[0]
    assert "edit.violates_constraint" in requests[1]
    assert not (host.project / "second").exists()
