"""Settings of any shape: a bad one is ignored alone, and saving loses none."""

import datetime
import os

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from touchjudge.config import fields
from touchjudge.config.edit import save
from touchjudge.config.load import load
from touchjudge.errors import InputError

ODD = [True, -1, 2**70, float("nan"), "", "\0", "~nobody/x", "eslint", datetime.date(2020, 1, 1), [], {}, {"a": [1]}]
NAMES = [name for name in fields.types() if "." in name and name != "brevity.prompt"]


@pytest.mark.parametrize("name", NAMES)
def test_no_value_of_one_setting_harms_another(configure, project, name):
    table, key = name.split(".")
    for number, value in enumerate([*ODD, *([each] for each in ODD)]):
        document = {"brevity": {"prompt": number + 1}}
        document.setdefault(table, {})[key] = value
        configure(tomlkit.dumps(document) + "\n" * 100 * number)
        assert load(project, os.environ).brevity.prompt == number + 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[style]\nlinters = ["eslint"]', "takes ruff, oxlint"),
        ('[compaction]\ndisabled_projects = ["a\\u0000"]', "NUL"),
        ('[style]\npatterns = [{id = "a", fix = "b", regex = "(?V0)(?V1)a"}]', "not valid"),
        ("[style.mode" + ".a" * 1500 + "]", "ignored"),
    ],
    ids=["linter", "nul", "regex", "deep"],
)
def test_a_refused_value_is_named_with_its_cause(configure, project, text, cause):
    path = configure(text)
    (problem,) = load(project, os.environ).problems
    assert problem.startswith(str(path))
    assert cause in problem


@pytest.mark.parametrize(
    ("expression", "accepted"),
    [
        ("a{100000000}", False),
        ("((a{1000}){1000}){1000}", False),
        (r"([)]\){200,}){200}", False),
        ("a{0,100000000}", True),
        (r"\d{4}-" * 20, True),
        (r"[{]{2}\{99999999}", True),
    ],
)
def test_a_pattern_whose_repeats_would_fill_the_memory_is_refused(configure, project, expression, accepted):
    configure(tomlkit.dumps({"style": {"patterns": [{"id": "a", "fix": "b", "regex": expression}]}}))
    config = load(project, os.environ)
    assert bool(config.style.patterns) == accepted
    assert ["repeats written out" in problem for problem in config.problems] == ([] if accepted else [True])


def test_a_folder_in_place_of_a_file_is_named(project):
    (project / ".touchjudge.toml").mkdir()
    assert "a folder, not a file" in load(project, os.environ).problems[0]


def test_a_variable_may_name_the_home_of_nobody(project):
    assert load(project, {"TRUTHSAYER_CONFIG": "~no-such-user/config.toml"}).problems == ()


def spellings(word):
    return st.sampled_from([word, word.title(), word.upper()])


@given(spellings("conduct"), spellings("mode"))
def test_saving_keeps_a_table_in_another_letter_case(configure, project, table, key):
    path = configure(f'[{table}]\n{key} = "off"\nconstraints = ["Never push"]\n')
    save({"conduct.mode": "enforce"})
    assert path.read_text() == f'[{table}]\n{key} = "enforce"\nconstraints = ["Never push"]\n'


def test_tables_that_differ_only_in_letter_case_add_up(configure, project):
    configure('[Conduct]\nconstraints = ["Never push"]\n[conduct]\nmode = "enforce"\n')
    conduct = load(project, os.environ).conduct
    assert (conduct.mode, conduct.constraints) == ("enforce", ("Never push",))


def test_a_file_that_loading_would_ignore_is_left_alone(configure):
    path = configure("#" * 300_000)
    with pytest.raises(InputError, match=r"larger than.*left alone"):
        save({"conduct.mode": "off"})
    assert path.stat().st_size == 300_000
