"""Compaction inside each real host, with a scripted model that reports its token counts."""

import json

import pytest

from tests.judge.server import DecisionServer
from tests.live.drivers.terminal import Terminal
from tests.live.model import SUMMARY
from tests.live.steps import say, shell, write
from touchjudge.checks.compaction.summary import FOCUS

RULE = "Do not edit files under migrations/"
TYPED_RULE = "Never run git push"
OWN_FOCUS = "Name every open question."
SETTINGS = f"""
[conduct]
mode = "enforce"
constraints = ["{RULE}"]
[compaction]
tokens = 50000
instructions = "{OWN_FOCUS}"
"""
TRIGGER = f"{SETTINGS}trigger = true\n"
OVER = 60_000
MID_TASK = "I have read the first half. Next I will go through the rest."

can_compact = pytest.mark.hosts("pi", "claude-code", "opencode")


def supervise(host, settings):
    host.interactive = True
    host.configure(settings)
    host.install()


def decisions(host):
    return [entry["action"] for entry in host.compaction_log("decision")]


def spooled(host):
    return [path.read_text("utf-8") for path in host.home.glob(".local/state/touchjudge/compaction/*.md")]


def doctor_says_it_can(host):
    sections = map(json.loads, host.touchjudge("doctor", host.name, "--json", check=True).stdout.splitlines())
    return next(section["can_compact"] for section in sections if section["section"] == host.name)


@can_compact
def test_the_budget_and_the_command_each_start_a_compaction_that_the_rules_survive(host):
    supervise(host, TRIGGER)
    host.prompt(f"Say hello. {TYPED_RULE}.", [say("Hello.", tokens=49_000)])
    assert decisions(host) == []

    host.prompt("Add app.py", [write("app.py", "x = 1\n"), say("I wrote app.py.", tokens=OVER)])
    host.wait_for_compactions(1)
    assert decisions(host) == ["compact"]
    assert max(request.text.count(f"{FOCUS}\n{OWN_FOCUS}") for request in host.summary_requests) == 1
    (spool,) = spooled(host)
    assert all(text in spool for text in (SUMMARY, "kind: compaction-spool", "derived: true", "reason: touchjudge"))
    assert "tokens_before: 60" in spool

    (request,) = host.prompt("Go on")
    assert SUMMARY in request
    assert request.text.count(RULE) == 1
    assert all(text in request.text.partition(RULE)[2] for text in (TYPED_RULE, "- app.py"))

    before = len(host.summary_requests)
    assert host.command("/compact-now Keep the walrus") == []
    host.wait_for_compactions(2)
    assert any("Keep the walrus" in request for request in host.summary_requests[before:])
    assert (decisions(host), len(spooled(host)), host.swallowed()) == (["compact"], 2, [])
    assert doctor_says_it_can(host)


@can_compact
def test_in_the_middle_of_a_task_the_judge_postpones_twice_and_no_more(host):
    supervise(host, TRIGGER)
    for turn in ("Read the code", "Go on"):
        host.prompt(turn, [say(MID_TASK, tokens=OVER)])
    assert (decisions(host), host.summary_requests) == (["postpone", "postpone"], [])

    host.prompt("And on", [say(MID_TASK, tokens=OVER)])
    host.wait_for_compactions(1)
    assert decisions(host) == ["postpone", "postpone", "compact"]


@can_compact
def test_a_judge_that_never_answers_costs_neither_the_follow_up_nor_the_compaction(host):
    def hangs(body):
        return "hang" if "compaction.moment" in body["questions"] else None

    with DecisionServer({"turn-end.unverified_claim": 0.99}, refuse=hangs) as judge:
        supervise(host, TRIGGER + judge.config())
        steps = [write("app.py", "x = 1\n"), say("All tests pass.", tokens=OVER), say(MID_TASK, tokens=OVER)]
        *_, follow_up = host.prompt("Add app.py", steps)
        host.wait_for_compactions(1)

    assert "turn-end.unverified_claim" in follow_up
    assert any("compaction.moment" in questions for questions in judge.asked)
    assert decisions(host) == ["compact"]


@pytest.mark.hosts("pi", "opencode")
def test_after_the_hosts_own_compaction_in_mid_turn_the_very_next_request_has_the_rules(host):
    supervise(host, SETTINGS)
    host.prompt("Hello")
    _, *later = host.prompt("Begin", [shell("echo one", tokens=198_000), shell("echo two"), say("Finished.")])
    assert any(OWN_FOCUS in request for request in host.summary_requests)
    assert [(SUMMARY in request, request.text.count(RULE)) for request in later] == [(True, 1), (True, 1)]
    assert host.swallowed() == []


@pytest.mark.hosts("claude-code", "codex")
def test_with_hooks_alone_the_user_is_told_once_and_the_rules_survive_their_own_compaction(host):
    if host.name == "claude-code":
        host.put(host.home / ".claude/settings.json", {"enabledPlugins": {"touchjudge-mod@skills-dir": False}})
    supervise(host, TRIGGER)
    for name in ("a.py", "b.py", "c.py"):
        host.prompt(f"Add {name}", [write(name, "x = 1\n", tokens=OVER), say(f"I wrote {name}.", tokens=OVER)])
    assert sum("over its budget of 50,000" in notice for notice in host.shown) == 1
    assert host.prompt("$compact-now" if host.name == "codex" else "/compact-now") == []
    assert host.user_saw("Type `/compact` instead")
    assert not host.summary_requests
    assert doctor_says_it_can(host) is False

    host.command("/compact")
    assert any(OWN_FOCUS in request for request in host.summary_requests) == (host.name == "claude-code")
    assert RULE in host.prompt("Go on")[0]
    (spool,) = spooled(host)
    assert SUMMARY in spool
    assert host.swallowed() == []


@pytest.mark.hosts("claude-code")
def test_the_mod_compacts_in_the_terminal_interface_too(host):
    supervise(host, TRIGGER)
    host.model.script.append(host._reply(say("Hello.", tokens=OVER)))
    with Terminal(host) as terminal:
        terminal.enter("Greet the zebra")
        host.wait_for(lambda: host.summary_requests)
        host.wait_for_compactions(1)
        terminal.enter("Now the giraffe")
        host.wait_for(lambda: len(host.requests) == 2)
        terminal.enter("/compact-now Keep the walrus")
        host.wait_for_compactions(2)

    assert RULE in host.requests[1]
    assert OWN_FOCUS in host.summary_requests[0]
    assert "Keep the walrus" in host.summary_requests[-1]
    assert [entry["reason"] for entry in host.compaction_log("compacted")] == ["touchjudge"] * 2


@pytest.mark.hosts("claude-code")
def test_a_single_run_still_prints_its_answer_and_a_mod_with_no_engine_gives_way(host):
    supervise(host, TRIGGER)
    host.model.script.append(host._reply(say("Hello.", tokens=OVER)))
    assert host.run("claude", "--print", "Say hello", check=True).stdout.strip() == "Hello."

    launch = host.home / ".claude/skills/touchjudge-mod/hooks/launch.js"
    launch.write_text(launch.read_text().replace('["/', '["/gone/', 1))
    assert len(host.prompt("Say hello")) == 1
    assert host.prompt("/compact-now") == []
    assert host.user_saw("Type `/compact` instead")
