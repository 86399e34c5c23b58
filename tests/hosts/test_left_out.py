"""Compressed sessions, and those that cannot be read."""

import gzip
import os
import sys

import pytest

import touchjudge
from tests.transcripts import RECORDED, read
from touchjudge.errors import InputError
from touchjudge.hosts import transcripts

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ROLLOUT = (RECORDED / "codex.jsonl").read_bytes()


@pytest.fixture
def sessions(home):
    (folder := home / ".codex/sessions/2026").mkdir(parents=True)
    return folder


@pytest.mark.parametrize("name", ["codex.jsonl", "opencode.json"])
def test_a_zstd_file_of_several_frames_reads_like_the_plain_one(project, name):
    plain = (RECORDED / name).read_bytes()
    (project / "packed").write_bytes(zstd.compress(plain[:5000]) + zstd.compress(plain[5000:]))
    assert read(project / "packed") == read(RECORDED / name) != []


def test_a_compressed_rollout_is_found_and_gives_way_to_its_plain_twin(sessions):
    (sessions / "r.jsonl.zst").write_bytes(zstd.compress(ROLLOUT))
    (packed,) = touchjudge.audit()
    (sessions / "r.jsonl").write_bytes(ROLLOUT)
    (plain,) = touchjudge.audit()
    assert (packed.path, packed.findings, packed.tool_calls) == (f"{plain.path}.zst", plain.findings, plain.tool_calls)


def test_the_limit_for_a_document_holds_for_what_it_unpacks_to(project, monkeypatch):
    monkeypatch.setattr(transcripts, "MAX_RECORD_BYTES", 2**20)
    (project / "packed").write_bytes(zstd.compress(b'{\n "a": "' + b"a" * 2**21 + b'"}'))
    with pytest.raises(InputError, match="over the limit of 1 MiB"):
        read(project / "packed")


@pytest.mark.parametrize("named", [False, True])
def test_whatever_is_left_out_is_named_and_counted(sessions, cli, named):
    (sessions / "good.jsonl").write_bytes(ROLLOUT)
    (sessions / "cut.jsonl.zst").write_bytes(zstd.compress(ROLLOUT)[:-50])
    (sessions / "other.jsonl.gz").write_bytes(gzip.compress(ROLLOUT))
    (sessions / "unknown.jsonl").write_text('{"a": 1}\n')
    (sessions / "gone.jsonl").symlink_to("nowhere")
    done = cli("audit", "--json", *[sessions] * named)
    assert (done.returncode, len(done.stdout.splitlines())) == (2, 1)
    for said in ("cut.jsonl.zst: its zstd", "gz: compressed with gzip", "unknown.jsonl: ", "gone.jsonl: ", "4 inputs"):
        assert said in done.stderr


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() == 0, reason="needs a folder that cannot be listed")
def test_a_hosts_folder_that_cannot_be_listed_is_named(sessions, cli):
    sessions.chmod(0)
    done = cli("audit")
    sessions.chmod(0o700)
    assert f"{sessions}: Permission denied" in done.stderr
