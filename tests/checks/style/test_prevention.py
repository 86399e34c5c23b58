from concurrent.futures import ThreadPoolExecutor

import pytest

from touchjudge.checks.style import catalog, samples
from touchjudge.checks.style.patterns import patterns
from touchjudge.checks.style.prevention import REVIEW_GUIDE, WITHDRAWAL, GuideRequest
from touchjudge.config.tables.style import Style
from touchjudge.errors import InputError
from touchjudge.events import Prompt, SessionStart


def kept(agent):
    return samples.load(agent.store, str(agent.project))


def test_the_block_has_two_sections_and_fits_whatever_it_stresses():
    longest = sorted((pattern.avoid for pattern in patterns().values()), key=len)[-3:]
    block = catalog.block(Style(), longest)
    assert [line for line in block.splitlines() if line.startswith("#")] == ["## Never", "## Code"]
    assert all(name in block for name in longest)
    assert catalog.tokens(block) < 330


def test_the_block_adapts_between_sessions_and_never_within_one(start_agent):
    first = start_agent()
    block = first.send(SessionStart()).prompt_block
    first.say("One → two → three → four.")
    assert first.send(Prompt("Go on")).prompt_block == block
    assert first.send(SessionStart("resume")).prompt_block == block
    assert "arrows" not in block
    assert "arrows" in start_agent().send(SessionStart()).prompt_block


def test_off_and_on_act_at_the_next_prompt_and_measuring_goes_on(agent):
    block = agent.send(SessionStart()).prompt_block
    agent.say("One two three four.")
    assert "is off" in agent.command("off").notices[0]
    assert agent.send(Prompt("Go on")).prompt_block == ""
    agent.say("One — two.")
    assert "is on" in agent.command("toggle").notices[0]
    assert agent.send(Prompt("Go on")).prompt_block == block
    [stats] = agent.command("stats").notices
    assert "model-a, replies: prevention on 0.0 in 4 words, off 500.0 in 2 words" in stats
    assert f"about {catalog.tokens(block)} tokens" in stats


def test_a_host_without_a_system_prompt_gets_the_block_once_and_then_its_withdrawal(start_agent):
    agent = start_agent(system_prompt=False)
    assert "## Never" in agent.send(SessionStart()).context[0]
    assert agent.send(Prompt("Begin")).context == []
    agent.command("off")
    assert agent.send(Prompt("Go on")).context == [WITHDRAWAL]


def test_a_switch_overrides_the_projects_entry_but_not_a_variable(agent, configure, project, monkeypatch):
    configure(f'[projects."{project}".style]\nprevent = false')
    assert agent.command("on").notices[0].startswith("Style prevention is on")
    monkeypatch.setenv("TIMBRE_PREVENT", "0")
    assert "TIMBRE_PREVENT overrides it" in agent.command("on").notices[0]


@pytest.mark.parametrize(
    ("variable", "block", "sources"),
    [("TIMBRE", False, []), ("TIMBRE_PREVENT", False, ["file", "reply"]), ("TIMBRE_WATCH_CHAT", True, ["file"])],
)
def test_timbres_variables_turn_parts_off(agent, monkeypatch, variable, block, sources):
    monkeypatch.setenv(variable, "0")
    assert bool(agent.send(SessionStart()).prompt_block) == block
    agent.write("a.md", "One.")
    agent.say()
    assert [sample.source for sample in kept(agent)] == sources


def test_replies_are_measured_silently(agent):
    reply = agent.say("It works — mostly; try it.")
    assert (reply.context, reply.notices) == ([], [])
    assert kept(agent) == [samples.Sample("reply", "model-a", True, 5, {"em-dash": 1, "semicolon": 1})]


def test_samples_taken_in_log_mode_count_as_unprevented(agent, configure):
    configure('[style]\nmode = "log"')
    agent.say()
    assert not kept(agent)[0].prevented


def test_concurrent_sessions_lose_no_sample_and_reset_forgets_them(start_agent):
    agents = [start_agent() for _ in range(4)]
    assert kept(agents[0]) == []
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda agent: [agent.say() for _ in range(5)], agents))
    assert "20 style samples" in agents[0].command("reset").notices[0]
    assert kept(agents[0]) == []


def test_the_guide_serves_the_five_other_sections(agent):
    context = agent.engine().context
    headings = [line for line in REVIEW_GUIDE.run(GuideRequest(), context).splitlines() if line.startswith("#")]
    assert headings == ["## Actor", "## Claims", "## Voice", "## Register", "## Structure"]
    assert REVIEW_GUIDE.run(GuideRequest("Voice"), context).count("## ") == 1
    with pytest.raises(InputError, match="Choose from actor, claims"):
        REVIEW_GUIDE.run(GuideRequest("tone"), context)


def test_a_users_catalog_replaces_ours(agent, configure, home):
    (home / "mine.md").write_bytes(b"\xef\xbb\xbf## NEVER\r\n\r\nNo puns.\r\n\r\n## Code\r\nNo goto.\r\n")
    configure('[style]\ncatalog = "~/mine.md"')
    assert agent.send(SessionStart()).prompt_block.endswith("No puns.\n## Code\nNo goto.")


def test_status_names_what_is_missing(agent, configure):
    configure('[style]\ncatalog = "/gone.md"\nlinters = ["/gone/ruff"]\ndisable = ["emdash"]')
    [status] = agent.command("status").notices
    assert all(name in status for name in ("/gone.md", "/gone/ruff was not found", "emdash"))
    assert "/gone.md" in agent.send(SessionStart()).notices[0]


def test_fix_hands_the_findings_to_the_agent(agent, project):
    (project / "my notes.md").write_text("One — two; three.")
    reply = agent.command('fix "@my notes.md" gone.md')
    assert "my notes.md\n- em-dash, line 1: " in reply.follow_up
    assert "semicolon" in reply.follow_up
    assert "Could not check" in reply.notices[0]


@pytest.mark.parametrize("arguments", ["fix", "on now", "loud"])
def test_a_wrong_command_gets_the_usage(agent, arguments):
    assert agent.command(arguments).notices[0].startswith("Usage")
