import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import steps
from touchjudge.checks.style.changes import added
from touchjudge.config.schema import Settings
from touchjudge.effects import Tally
from touchjudge.engine import Engine
from touchjudge.events import MARK, Session, ToolResult, TurnEnd


def test_a_write_gets_one_note_a_session_for_each_file(agent):
    [note] = agent.write("a.md", "One.\n\nIt works — mostly; try it.\n").context
    assert note.startswith(MARK)
    assert "- em-dash, line 3: " in note
    assert "- semicolon, line 3: " in note
    assert agent.edit("a.md", "One.", "One — two.").context == []
    assert agent.write("b.md", "One — two.").context


def test_a_clean_write_does_not_use_up_the_note(agent):
    assert agent.write("a.md", "One.\n").context == []
    assert agent.edit("a.md", "One.", "One — two.").context


def test_text_that_was_there_before_is_not_blamed_on_the_agent(agent, project):
    (project / "a.md").write_bytes("\ufeffMine — old.\r\n\r\nEnd.\r\n".encode())
    [note] = agent.write("a.md", "New.\n\nMine — old.\n\nEnd → there.\n").context
    assert "arrow, line 5" in note
    assert "em-dash" not in note


def test_a_dash_that_was_already_on_an_edited_line_is_not_blamed_on_the_agent(agent, project):
    (project / "a.md").write_text("Mine — with a tpyo.\n")
    assert agent.edit("a.md", "tpyo", "typo").context == []


def test_an_edit_inside_a_code_block_is_not_prose(agent, project):
    (project / "a.md").write_text("```\nold\n```\n")
    assert agent.edit("a.md", "old", "a — b").context == []


def test_a_result_whose_call_was_not_seen_is_still_limited_to_the_edit(agent, project):
    (project / "a.md").write_text("Mine — old.\nNew → text.\n")
    [note] = agent.send(steps.edit("a.md", "Text.", "New → text.")).context
    assert "em-dash" not in note


def test_comments_count_and_strings_do_not(agent):
    [note] = agent.write("a.go", 'a := "b — c"\n// It works — mostly.\n').context
    assert "em-dash, line 2:" in note


@pytest.mark.parametrize("command", ["cat > a.md <<'E'\nOne — two.\nE", "sed -i.bak 's/Old/One — two/' a.md"])
def test_a_write_through_the_shell_counts(agent, project, command):
    (project / "a.md").write_text("Old.\n")
    assert "em-dash" in agent.shell(command).context[0]


@pytest.mark.parametrize("command", ["mv a.md b.md", "cp a.md b.md", "sort a.md > b.md"])
def test_moving_text_is_not_writing_it(agent, project, command):
    (project / "a.md").write_text("Mine — old.\n")
    assert agent.shell(command).context == []


def test_a_failed_write_gets_no_note(agent, project):
    (project / "a.md").write_text("Mine — old.\n")
    assert agent.send(ToolResult(steps.write("a.md", "a — b").call, "Denied", True)).context == []


@pytest.mark.parametrize(("mode", "told"), [("advise", True), ("log", False)])
def test_lower_modes_say_nothing_to_the_agent(agent, configure, mode, told):
    configure(f'[style]\nmode = "{mode}"')
    reply = agent.write("a.md", "One — two.")
    assert reply.context == []
    assert reply.notices == ["touchjudge: 1 prose tell: a.md:1 em-dash"] * told
    assert [each.evidence[0].quote for each in reply.findings if each.check == "style.prose"] == ["One — two."]


def test_an_audit_counts_what_the_agent_wrote_from_events_alone():
    engine = Engine(Session("pi", "1"), Settings(), auditing=True)
    events = [TurnEnd("One — two."), steps.edit("gone.md", "Old — text.\n", "Old — text.\nThree; four five.")]
    tallies = []
    for event in events:
        engine.handle(event)
        tallies += [each for each in engine.outputs if isinstance(each, Tally)]
    counts = {name: [each.amount for each in tallies if each.name == name] for name in ("words", "tells")}
    assert counts == {"words": [2, 3], "tells": [1, 1]}


@given(st.lists(st.integers(0, 3)), st.integers(0, 20), st.lists(st.integers(0, 9)))
def test_an_insertion_changes_as_many_lines_as_it_has(old, at, inserted):
    new = old[:at] + inserted + old[at:]
    assert sorted(new[line - 1] for line in added(old, new)) == sorted(inserted)
