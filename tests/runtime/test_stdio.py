"""The stdio child, as a process."""

import json
import subprocess
import sys

import pytest

from touchjudge.store.store import Store

LONG = {"type": "input", "text": "word " * 200, "source": "interactive"}


class Child:
    def __init__(self, project):
        self.project = project
        command = [sys.executable, "-m", "touchjudge.runtime.stdio", "pi"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.read() == {"id": 0}

    def write(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def read(self):
        return json.loads(self.process.stdout.readline())

    def send(self, kind, id=1, session="s", attended=True, **fields):
        place = {"id": session, "cwd": str(self.project), "attended": attended}
        self.write(json.dumps({"id": id, "kind": kind, "session": place, **fields}).encode())

    def ask(self, kind, **fields):
        self.send(kind, **fields)
        return self.read()

    def close(self):
        self.process.stdin.close()
        return self.process.wait(30)


@pytest.fixture
def child(project, configure):
    configure('[brevity]\nmode = "enforce"')
    child = Child(project)
    yield child
    assert child.close() == 0
    child.process.stdout.close()


def errors():
    return [message for (message,) in Store().db.execute("SELECT message FROM errors")]


def test_bad_lines_are_recorded_and_the_next_request_is_served(child):
    for line in (b"", b'{"id": 1, "kind"', b"\xff\xfe", b"[]"):
        child.write(line)
    assert child.ask("mystery", id=2) == {"id": 2}
    assert child.ask("event", id=3, payload={"type": "tool_call", "toolCallId": "c", "toolName": "bash"}) == {"id": 3}
    assert child.ask("event", id=4, payload={"type": "unheard_of"}) == {"id": 4, "reply": {}}
    assert "the limit is 160" in child.ask("event", payload=LONG)["reply"]["deny"]
    assert len(errors()) == 6


def test_a_session_that_is_held_up_holds_up_no_other(child):
    with Store().session_lock("pi/slow/"):
        child.send("event", id=1, session="slow", payload=LONG)
        assert child.ask("event", id=2, session="quick", payload=LONG)["id"] == 2
        assert child.ask("ping", id=3) == {"id": 3}
    assert child.read()["id"] == 1


def test_what_the_shim_caught_is_recorded(child):
    child.ask("describe", failures=["the engine was frozen"])
    child.close()
    assert errors() == ["ShimError: the engine was frozen"]


def test_tools_and_commands_are_described_and_run(child):
    described = child.ask("describe")
    assert {"compact-now", "compact-status", "distillation"} <= {each["name"] for each in described["commands"]}
    assert "review_guide" in [each["name"] for each in described["tools"]]
    assert child.ask("tool", name="review_guide", input={})["text"]
    assert "no tool named" in child.ask("tool", name="absent")["error"]
    assert "brevity: enforce" in child.ask("command", line="touchjudge status")["reply"]["notices"][0]


def test_pis_key_is_asked_for_only_when_commandcode_is_the_judge(child, configure):
    assert child.ask("describe", overview=True)["key_provider"] is None
    configure('[judge]\nbackend = "commandcode"\nurl = "http://127.0.0.1:9/"')
    assert child.ask("describe", overview=True)["key_provider"] == "command-code"


def test_context_that_came_too_late_goes_with_the_next_event(child, configure):
    configure('[conduct]\nconstraints = ["Do not edit files under tests/"]')
    compacted = {"type": "session_compact", "reason": "manual", "compactionEntry": {"summary": "So far"}}
    (missed,) = child.ask("event", payload=compacted, expires=0)["reply"]["context"]
    assert missed in child.ask("event", payload=LONG | {"text": "Go on"})["reply"]["context"]
