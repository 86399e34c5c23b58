import json
import os
from contextlib import closing
from pathlib import Path

import pytest

import touchjudge
from tests.transcripts import claims_a_pass, save
from touchjudge import paths
from touchjudge.auditing.batch import Batch, Options
from touchjudge.auditing.cache import Cache


def is_cached(path="s.jsonl", **options):
    with Batch(Options(**options)) as batch:
        batch.add([path])
        return not batch.jobs


@pytest.fixture
def first():
    return touchjudge.audit(save("s.jsonl", claims_a_pass()))


def test_a_second_audit_comes_from_a_private_cache(first):
    os.utime("s.jsonl")
    assert is_cached()
    assert not is_cached(cache=False)
    assert touchjudge.audit("s.jsonl") == first
    assert touchjudge.audit(Path("s.jsonl").absolute())[0].path == str(Path("s.jsonl").absolute())
    assert [path.stat().st_mode & 0o077 for path in paths.cache_folder().iterdir()] == [0]


def test_other_content_of_the_same_size_and_time_is_audited_again(first):
    status = os.stat("s.jsonl")
    save("s.jsonl", claims_a_pass(claim="All 4 tests pass."))
    os.utime("s.jsonl", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert not is_cached()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("config.toml", "[conduct]\nskip = ['turn-end']"),
        ("rubrics/own.json", json.dumps({"name": "own", "questions": {"q": {"type": "noul", "instructions": "?"}}})),
        ("calibration.json", json.dumps({"judges": {"embedded": {"turn-end.unverified_claim": {"slope": 2}}}})),
    ],
    ids=["settings", "rubrics", "calibration"],
)
def test_a_change_to_what_decides_findings_misses(first, name, content):
    path = paths.config_folder() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    assert not is_cached()


def test_another_constraint_misses(first):
    assert not is_cached(constraints=("Never run git",))


def test_a_damaged_cache_costs_one_audit(first):
    (paths.cache_folder() / "audits.sqlite3").write_bytes(b"damage" * 1000)
    assert touchjudge.audit("s.jsonl") == touchjudge.audit("s.jsonl") == first
    assert is_cached()


def test_a_cache_folder_that_cannot_be_made_stops_nothing(home):
    (home / ".cache").write_text("a file")
    assert len(touchjudge.audit(save("s.jsonl", claims_a_pass()))) == 1


def test_the_oldest_entries_go_past_the_limit():
    with Batch(Options()) as batch:
        batch.add([save(f"{index}.jsonl", claims_a_pass()) for index in range(10)])
        batch.run()
    with closing(Cache()) as cache:
        (size,) = cache.db.execute("SELECT max(length(entry)) FROM reports").fetchone()
        cache.limit = 3 * size
        cache.db.execute("UPDATE reports SET key = key")
    assert [is_cached(f"{index}.jsonl") for index in range(10)] == [False] * 7 + [True] * 3
