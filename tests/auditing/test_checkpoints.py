import json
import subprocess
from pathlib import Path

import pytest

from tests.transcripts import PASSING, claims_a_pass, save

BRANCH = "refs/heads/entire/checkpoints/v1"
FIRST, SECOND, OTHER = "aa0000000001", "bb0000000002", "cc0000000003"


def git(*arguments, given=""):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *arguments]
    return subprocess.run(command, input=given.encode(), capture_output=True, check=True).stdout.decode().strip()


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def files(folder, session, rows):
    return {f"{folder}/full.jsonl": lines(rows), f"{folder}/metadata.json": json.dumps({"session_id": session})}


def store(ref, contents):
    for path, text in contents.items():
        git("update-index", "--add", "--cacheinfo", "100644", git("hash-object", "-w", "--stdin", given=text), path)
    git("update-ref", ref, git("commit-tree", git("write-tree"), "-m", "Checkpoint"))
    git("read-tree", "--empty")


def commit(*ids):
    git("commit", "--allow-empty", "-m", "Work\n\n" + "\n".join(f"Entire-Checkpoint: {id}" for id in ids))


@pytest.fixture(autouse=True)
def repository():
    """A session that is clean at its first checkpoint and not at its second, and another under a ref of its own."""
    git("init", "-b", "main")
    clean = claims_a_pass(PASSING)
    store(
        BRANCH, files(f"aa/{FIRST[2:]}/0", "one", clean) | files(f"bb/{SECOND[2:]}/0", "one", clean + claims_a_pass())
    )
    store(f"refs/entire/checkpoints/03/{OTHER}", files("0", "two", claims_a_pass(PASSING, sessionId="two")))
    commit(FIRST)
    git("checkout", "-b", "work")


@pytest.fixture
def audit(cli):
    def run(*options):
        done = cli("audit", "--checkpoints", "--json", *options)
        reports = map(json.loads, done.stdout.splitlines())
        return done.returncode, {each["path"]: each["tool_calls"] for each in reports}, done.stderr

    return run


LONGER = f"entire/checkpoints/v1:bb/{SECOND[2:]}/0/full.jsonl"
SHORTER = f"entire/checkpoints/v1:aa/{FIRST[2:]}/0/full.jsonl"
OWN_REF = f"refs/entire/checkpoints/03/{OTHER}:0/full.jsonl"


def test_each_session_is_reported_once_at_its_longest_and_nothing_is_checked_out(audit):
    git("update-ref", "refs/remotes/origin/entire/checkpoints/v1", BRANCH)
    assert audit() == audit() == (0, {LONGER: 4, OWN_REF: 2}, "")
    assert [each.name for each in Path().iterdir()] == [".git"]
    git("update-ref", "-d", BRANCH)
    assert audit("--fail-on", "warn") == (1, {f"origin/{LONGER}": 4, OWN_REF: 2}, "")
    assert "All 3 tests pass." in git("show", f"origin/{LONGER}")


def test_a_base_keeps_the_sessions_of_the_commits_after_it(audit):
    commit()
    assert audit("--base", "main")[:2] == (0, {})
    commit(OTHER)
    assert audit("--base", "main") == (0, {OWN_REF: 2}, "")
    commit(FIRST, "dd0000000004")
    status, found, said = audit("--base", "main..work")
    assert (status, found) == (0, {SHORTER: 2, OWN_REF: 2})
    assert "checkpoint dd0000000004" in said and "git fetch" in said


def test_a_missing_blob_is_named_and_an_earlier_copy_is_read(audit):
    blob = git("rev-parse", LONGER)
    (path := Path(".git/objects", blob[:2], blob[2:])).chmod(0o600)
    path.unlink()
    status, found, said = audit()
    assert (status, found) == (0, {SHORTER: 2, OWN_REF: 2})
    assert f"{LONGER}: its blob is not in this clone" in said and "1 input left out" in said


def test_a_partial_clone_fetches_nothing(audit, project, home, monkeypatch):
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:limit=300", "--no-checkout", project.as_uri(), str(home / "clone"))
    monkeypatch.chdir(home / "clone")
    before = git("count-objects", "-v")
    status, found, said = audit()
    assert (status, found, said.count("its blob is not in this clone")) == (2, {}, 2)
    assert git("count-objects", "-v") == before


def test_pieces_are_joined_and_a_session_with_no_metadata_is_known_by_its_own_id(audit):
    rows = claims_a_pass(sessionId="two") * 2
    pieces = {"0/full.jsonl": lines(rows[:7]).rstrip(), "0/full.jsonl.001": lines(rows[7:]), "1/full.jsonl": "junk"}
    store("refs/entire/checkpoints/dd/04", pieces)
    status, found, said = audit()
    assert (status, found) == (0, {LONGER: 4, "refs/entire/checkpoints/dd/04:0/full.jsonl": 4})
    assert "dd/04:1/full.jsonl: not a transcript" in said and "broken line" not in said


def test_a_finding_can_be_explained_and_dismissed(cli):
    reports = map(json.loads, cli("audit", "--checkpoints", "--json").stdout.splitlines())
    (id,) = [each["id"] for report in reports for each in report["findings"] if each["action"] != "note"]
    assert "All 3 tests pass." in cli("why", id).stdout
    assert cli("dismiss", id).returncode == 0
    assert cli("audit", "--checkpoints", "--fail-on", "warn").returncode == 0


def test_bad_usage(audit, cli, home):
    assert "nowhere: no such commit" in audit("--base", "nowhere")[2]
    assert "takes no paths" in audit(save("s.jsonl", claims_a_pass()))[2]
    assert "needs --checkpoints" in cli("audit", "--base", "main").stderr
    assert "not in a git repository" in cli("audit", "--checkpoints", cwd=home).stderr
    for ref in git("for-each-ref", "--format=%(refname)", BRANCH, "refs/entire").split():
        git("update-ref", "-d", ref)
    status, _, said = audit()
    assert status == 2 and "has no checkpoints" in said
