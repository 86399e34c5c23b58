"""All that the agent reads from us: injected texts, tool descriptions and the skills."""

import re
import shlex
import string

import pytest
import typer
from msgspec import structs

from touchjudge import count_units
from touchjudge.checks.memory.texts import texts
from touchjudge.checks.memory.tools import offered
from touchjudge.cli.main import app
from touchjudge.config.schema import Settings
from touchjudge.config.tables.memory import Memory
from touchjudge.detectors.injection import scan
from touchjudge.hosts.skills import shipped
from touchjudge.vault.notes import parse_note

SKILLS = shipped()
READ = {f"{name}/{path}": text for name, files in SKILLS.items() for path, text in files.items()}
READ |= {language: "\n".join(map(str, structs.astuple(texts(language)))) for language in ("en", "tr")}


def test_the_skills_are_within_the_description_budget():
    names = "brain brain-doctor brain-update experiment-record journal literature maintenance source-distillation"
    fronts = {name: parse_note(name, files["SKILL.md"]).front for name, files in SKILLS.items()}
    assert sorted(fronts) == [*names.split(), "touchjudge-rules"]
    for name, front in fronts.items():
        assert front["name"] == name
        assert set(front) <= {"name", "description", "disable-model-invocation"}
        assert "Use " in front["description"] or front["disable-model-invocation"]
        assert len(front["description"]) <= 200
    assert sum(len(front["description"]) for front in fronts.values()) <= 1400


@pytest.mark.parametrize("name", SKILLS)
def test_a_skill_links_to_exactly_the_files_that_it_ships(name):
    assert {"SKILL.md", *re.findall(r"\]\(([^)]+)\)", SKILLS[name]["SKILL.md"])} == set(SKILLS[name]) - {
        "agents/openai.yaml"
    }


@pytest.mark.parametrize("source", READ)
def test_every_command_and_tool_that_is_mentioned_exists(source):
    assert set(re.findall(r"memory_[a-z_]+", READ[source])) <= {tool.name for tool in offered(Settings())}
    for line in re.findall(r"(?:`|^ *)(touchjudge [^`\n]+)", READ[source], re.MULTILINE):
        command, words = typer.main.get_command(app), shlex.split(line)[1:]
        while words and hasattr(command, "get_command") and not words[0].startswith("-"):
            command = command.get_command(None, words.pop(0))
            assert command, line
        assert {word for word in words if word.startswith("-")} <= {o for each in command.params for o in each.opts}
        assert count_units(line) < 80


@pytest.mark.parametrize("source", READ)
def test_nothing_reads_as_injection(source):
    assert scan(READ[source]) is None


def test_both_languages_have_the_same_tools_and_blanks():
    def blanks(language):
        templates = [text for text in structs.astuple(texts(language)) if isinstance(text, str)]
        return [{name for _, name, _, _ in string.Formatter().parse(text) if name} for text in templates]

    assert blanks("en") == blanks("tr")
    assert all(
        en.description != tr.description
        for en, tr in zip(offered(Settings()), offered(Settings(memory=Memory(language="tr"))), strict=True)
    )
