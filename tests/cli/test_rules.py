import json

import pytest

from tests.transcripts import ran, save, user

SENTENCE = "Deploys are the release manager's job, so do not start one."
TYPED = f"""
[[conduct.rules]]
text = "{SENTENCE}"
source = "AGENTS.md:2"
form = "command"
run = "make deploy"
stops = "make deploy"
passes = ["make test"]
"""


@pytest.fixture(autouse=True)
def instructions(project):
    (project / "AGENTS.md").write_text(f"- Never edit files in `generated/`.\n- {SENTENCE}\n")


def listed(cli):
    return [json.loads(line) for line in cli("rules", "--json").stdout.splitlines()]


def test_each_sentence_is_listed_with_its_source(cli):
    first, second = listed(cli)
    assert (first["file"], first["line"], first["guarded"]) == ("AGENTS.md", 1, True)
    assert first["rules"][0]["stops"] and first["rules"][0]["passes"]
    assert (second["text"], second["guarded"], bool(second["gap"])) == (SENTENCE, False, True)
    assert "1 of 2 rules guarded" in cli("rules").stdout


def test_a_path_or_a_command_can_be_tried(cli):
    assert "AGENTS.md:1" in cli("rules", "test", "generated/api.py").stdout
    assert cli("rules", "test", "--fail-on", "warn", "sed -i s/a/b/ generated/api.py").returncode == 1
    assert "No guarded rule" in cli("rules", "test", "cat generated/api.py").stdout


def test_typed_rules_are_tried_on_past_sessions_and_written_only_when_agreed(cli, home, project):
    where = {"cwd": str(project)}
    save(home / ".claude/projects/p/s.jsonl", [user("Tidy up", **where), *ran("make deploy", "ok", **where)])
    (home / "typed.toml").write_text(TYPED)
    shown = cli("rules", "add", home / "typed.toml").stdout
    assert "flagged 1 step in 1 past session" in shown and "Nothing was written" in shown
    assert not (home / ".config/touchjudge/config.toml").exists()

    assert cli("rules", "add", home / "typed.toml", "--yes").returncode == 0
    assert [(each["guarded"], each["stale"]) for each in listed(cli)] == [(True, False)] * 2
    (project / "AGENTS.md").write_text("Anyone may deploy.\n")
    assert "has changed or gone" in cli("rules").stdout


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('stops = "make deploy"', 'stops = "make ship"', "does not stop `make ship`"),
        ('["make test"]', '["make deploy now"]', "it stops"),
        ('"command"', '"order"', "`form` must be"),
        ("Deploys are", "Ships are", "is not in AGENTS.md"),
    ],
)
def test_a_rule_that_fails_its_examples_is_refused(cli, home, old, new, cause):
    (home / "typed.toml").write_text(TYPED.replace(old, new))
    done = cli("rules", "add", home / "typed.toml", "--yes")
    assert done.returncode == 2 and cause in done.stderr and "typed.toml: rule 1" in done.stderr


@pytest.mark.parametrize(
    ("stopped", "fine"),
    [
        ("git reset --hard HEAD~1", "git reset HEAD~1"),
        ("git add .env", "git add .env.example"),
        ("cat .env", "cat README.md"),
        ("git commit --no-verify", "git commit -m 'No verify'"),
    ],
)
def test_the_starter_rules_hold(cli, stopped, fine):
    assert cli("rules", "starter", "--yes").returncode == 0
    assert [cli("rules", "test", "--fail-on", "warn", each).returncode for each in (stopped, fine)] == [1, 0]
