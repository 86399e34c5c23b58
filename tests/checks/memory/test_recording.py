import pytest

from tests.steps import call, edit, read, shell, write
from touchjudge.events import MARK, Prompt, ToolResult, TurnEnd

GO, END = Prompt("Change the colour"), TurnEnd("I changed it.")


def tool(name, error=False, **arguments):
    return ToolResult(call(name, **arguments), "{}", error)


RECEIPT = tool("mcp__touchjudge__memory_receipt", refs=["knowledge/a.md"])


@pytest.mark.parametrize("change", [edit("app.py"), shell("sed -i s/a/b/ app.py"), shell("echo 1 > app.py")])
def test_an_unrecorded_change_earns_one_reminder_on_the_next_prompt(start, change):
    agent = start()
    assert agent.send(GO, change, END).follow_up is None
    assert agent.send(Prompt("Task finished", typed=False)).context == []
    assert '"app.py", and the user\'s vault has no record' in agent.context("ok")
    assert agent.context("Anything else?") == ""


@pytest.mark.parametrize(
    ("step", "records"),
    [
        (RECEIPT, True),
        (tool("memory_note", path="a"), True),
        (shell("cd x && /opt/bin/touchjudge memory note a 'text' | tail"), True),
        (shell("uv run python -m touchjudge memory receipt --ref a.md done"), True),
        (shell("python3 '/home/u/my vault/beyin.py' receipt --file r.json"), True),
        (shell("./beyin.py task-update --file t.json"), True),
        (tool("memory_note", error=True, path="a"), False),
        (tool("memory_search", query="a"), False),
        (shell("touchjudge memory note a text", exit_code=2), False),
        (shell("touchjudge memory note a text 2>&1 | tail", "touchjudge: notes/a.md exists"), False),
        (shell("touchjudge memory note --help"), False),
        (shell("touchjudge memory search note"), False),
        (shell("python beyin.py context receipt"), False),
        (shell("echo touchjudge memory note"), False),
    ],
)
def test_a_record_brings_distillation_in_place_of_the_reminder(start, step, records):
    agent = start()
    assert bool(agent.send(GO, edit("app.py"), step, END).follow_up) == records
    assert bool(agent.context("ok")) != records


def test_reading_and_scratch_files_earn_nothing(start):
    agent = start()
    agent.send(GO, read("app.py"), write("/tmp/try.py", "1"), END)
    assert agent.context("ok") == ""


@pytest.mark.parametrize(
    ("step", "distilled"),
    [
        (tool("touchjudge_memory_note", path="knowledge/concepts/a b.md"), True),
        (shell("touchjudge memory note --title A knowledge/a.md text", "Wrote knowledge/a.md"), True),
        (shell("python beyin.py note-create --file n.json", '{"source": "knowledge/a.md"}'), True),
        (edit("../vault/knowledge/a.md"), True),
        (shell("cd ~/vault && echo more >> knowledge/a.md"), True),
        (shell("cat ~/vault/knowledge/a.md"), False),
        (edit("knowledge/a.md"), False),
    ],
)
def test_only_a_write_to_the_vaults_knowledge_counts_as_distilling(start, step, distilled):
    assert (start().send(GO, RECEIPT, step, END).follow_up is None) == distilled


def test_distillation_comes_once_in_a_cooldown_unless_it_is_asked_for(start):
    agent = start()
    assert agent.send(GO, RECEIPT, TurnEnd("", completed=False)).follow_up is None
    assert "need no approval" in agent.send(GO, RECEIPT, END).follow_up
    assert agent.send(GO, RECEIPT, END).follow_up is None
    asked = agent.command("distillation the cache").follow_up
    assert (asked.startswith(MARK), asked.endswith("the cache")) == (True, True)
    agent = start("cooldown_minutes = 0")
    assert agent.send(GO, RECEIPT, END).follow_up
    assert agent.send(END).follow_up is None


def test_an_unverified_claim_takes_the_turns_follow_up(start):
    agent = start('[conduct]\nmode = "enforce"')
    sent = agent.send(GO, edit("app.py"), RECEIPT, TurnEnd("Fixed it, and all tests pass.")).follow_up
    assert ("unverified_claim" in sent, "Distillation" in sent) == (True, False)
    assert agent.send(TurnEnd("I did not run them.")).follow_up is None


def test_in_the_vault_or_in_offer_mode_the_agent_offers_and_waits(start, vault):
    assert "up to 3 candidates" in start(cwd=vault).send(GO, edit("notes/a.md"), END).follow_up
    assert "up to 2 " in start('distillation = "offer"\nmax_candidates = 2', id="s2").send(GO, RECEIPT, END).follow_up


@pytest.mark.parametrize(
    ("settings", "reminds", "distils"),
    [
        ('[memory.inject_only."~"]', False, False),
        ('[memory.inject_only."~"]\n[memory.inject_only."~/project"]\nreminders = true', True, False),
        ('[memory.inject_only."~/project"]\ndistillation = true', False, True),
        ('silent_projects = ["~/project"]', False, False),
        ('reminders = false\ndistillation = "off"', False, False),
    ],
)
def test_a_projects_mode_decides(start, settings, reminds, distils):
    agent = start(settings)
    assert bool(agent.send(GO, edit("app.py"), END, GO).context) == reminds
    assert bool(agent.send(RECEIPT, END).follow_up) == distils


def test_a_forced_reminder_comes_once(start):
    agent = start("force_reminder = true")
    assert [bool(agent.context("ok")) for _ in range(2)] == [True, False]
