import json

import pytest

from touchjudge.judge.hosted.endpoint import BACKENDS
from touchjudge.judge.hosted.wire import batches
from touchjudge.judge.rubrics import read_rubric

MINE = {"name": "tone", "state": ["assistant_text"], "questions": {"rude": {"type": "noul", "instructions": "Rude?"}}}


@pytest.fixture
def folder(home):
    (folder := home / ".config/touchjudge/rubrics").mkdir(parents=True)
    (folder / "tone.json").write_text(json.dumps(MINE))
    return folder


def test_a_users_question_has_nobody_to_answer_it_and_a_broken_file_is_named(cli, folder):
    (folder / "broken.json").write_text("{")
    done = cli("rubrics")
    assert "rude (noul): Rude?\n    answered by nobody" in done.stdout
    assert "answered by embedded\n    warn when at least 0.7" in done.stdout
    assert "broken.json: not valid JSON" in done.stderr


def test_json_names_the_judges_the_source_and_what_is_skipped(cli, folder, configure):
    configure('[judge]\nbackend = "openai"\n[conduct]\nskip = ["turn-end.needs_user"]')
    listed = {each["name"]: each for each in map(json.loads, cli("rubrics", "--json").stdout.splitlines())}
    assert (listed["tone"]["source"], listed["tone"]["events"]) == (str(folder / "tone.json"), ["turn_end"])
    assert listed["tone"]["questions"]["rude"]["judges"] == ["openai"]
    needs_user = listed["turn-end"]["questions"]["needs_user"]
    assert (needs_user["judges"], needs_user["skipped"]) == (["embedded", "openai"], True)


def test_a_question_that_a_provider_would_refuse_is_named_and_costs_no_other_answer(cli, home):
    questions = {
        "half": {"type": "noul", "instructions": "Is it?", "criteria": {"true": "It is."}},
        "long": {"type": "score", "instructions": "How much?", "criteria": list("abcdefghijk")},
    }
    path = home / ".config/touchjudge/rubrics/mine.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"name": "mine", "questions": questions}))
    said = cli("rubrics").stderr
    assert f"{path}: `half` needs" in said
    assert f"{path}: `long` has 11 levels" in said
    (sent,) = batches(BACKENDS["openrouter"], read_rubric(path).questions)
    assert {name: set(each.criteria) for name, each in sent.items()} == {"half": {"true", "false"}}
