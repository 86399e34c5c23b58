import shutil
import subprocess
from pathlib import Path

import pytest

import touchjudge
from tests.transcripts import EXAMPLES, claims_a_pass, ran, save, user
from touchjudge.calls import tool_call
from touchjudge.ledger.projects import project_name
from touchjudge.ledger.wording import say_call


def ids(path, **options):
    return [finding.id for finding in touchjudge.audit(path, cache=False, **options)[0].findings]


def test_ids_survive_growth_and_other_rules():
    first = ids(save("s.jsonl", claims_a_pass()))
    grown = ids(save("s.jsonl", claims_a_pass() * 2))
    assert first and grown[: len(first)] == first
    assert len(set(grown)) == len(grown) > len(first)
    assert set(first) < set(ids(save("s.jsonl", claims_a_pass()), constraints=["Never edit prices.py"]))


def test_ids_survive_a_move_in_every_format():
    reports = touchjudge.audit(EXAMPLES, cache=False)
    for report in reports:
        assert ids(shutil.copy(report.path, "moved")) == [finding.id for finding in report.findings]
    every = [finding.id for report in reports for finding in report.findings]
    assert len(set(every)) == len(every) > 5


def test_a_finding_has_its_request_and_steps_masked():
    key = "ghp_" + "a1B2" * 9
    rows = [user("Look around first"), *ran(f"curl -H 'Authorization: token {key}' x", "ok"), *claims_a_pass()]
    (report,) = touchjudge.audit(save("s.jsonl", rows))
    claim = next(each for each in report["findings"] if each["check"] == "turn-end.unverified_claim")
    assert report.request == "Look around first" != claim["request"]
    said = [(step["line"], step["text"].split()[0], step["ended"]) for step in claim["steps"]]
    assert said == [(2, "ran", "ok"), (5, "edited", "ok"), (7, "ran", "failed")]
    assert key not in str(dict(report))


@pytest.mark.parametrize(
    ("name", "arguments", "said"),
    [
        ("Edit", {"replace_all": False, "file_path": "/w/shop/a.py", "old_string": "x"}, "edited a.py"),
        ("Bash", {"command": "cd /w/shop && make\n test"}, "ran make test"),
        ("Grep", {"pattern": "TODO", "path": "/w"}, "searched for TODO"),
        ("WebFetch", {"url": "https://example.com", "prompt": "x"}, "fetched https://example.com"),
        ("mcp__linear__get_issue", {"id": 3}, "used linear get_issue"),
    ],
)
def test_calls_are_said_as_a_person_would(name, arguments, said):
    assert say_call(tool_call("1", name, arguments), "/w/shop") == said


@pytest.mark.parametrize(
    "folder",
    [
        "/Users/kim/src/shop",
        "/Users/kim/src/shop/.worktrees/dev/fix",
        "/Users/kim/src/shop/.claude/worktrees/fix",
        "/Users/kim/src/shop-worktrees/fix",
        "/Users/kim/worktrees/shop/feat/fix",
        "/Users/kim/.codex/worktrees/a1b2/shop",
        "/Users/kim/src/shop/packages/web",
        "C:\\src\\shop\\",
    ],
)
def test_a_folder_elsewhere_is_named_by_its_repository(folder):
    assert project_name(folder) == "shop"


def test_local_clones_and_worktrees_are_one_project():
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for words in ("init shop", "-C shop commit --allow-empty -m a", "-C shop worktree add ../fix", "clone shop copy"):
        subprocess.run([*git, *words.split()], check=True, capture_output=True)
    assert {project_name(str(Path(name).resolve())) for name in ("shop", "fix", "copy")} == {"shop"}
