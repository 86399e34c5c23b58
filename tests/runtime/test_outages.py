"""When something of ours is broken, rules hold where they can, and the user hears of it."""

import json
import shutil
import sys

import pytest

from tests.hooks import ENFORCE, claim, denied, edited, forbidden, hook, payload, rows
from touchjudge.hosts.hook_command import hook_command
from touchjudge.runtime import daemons
from touchjudge.store.store import Store

either_way = pytest.mark.parametrize("one_shot", ["0", "1"])


@pytest.fixture(autouse=True)
def enforcing(configure):
    configure(ENFORCE)
    yield
    daemons.stop()


@either_way
@pytest.mark.parametrize("start", [0, 4096])
def test_a_damaged_database_is_set_aside_and_the_user_is_told(one_shot, start, cli):
    hook(edited(), TOUCHJUDGE_ONE_SHOT=one_shot)
    daemons.stop()
    rows("PRAGMA wal_checkpoint(TRUNCATE)")
    path = Store().path
    damaged = path.read_bytes()[:start] + b"x" * (path.stat().st_size - start)
    path.write_bytes(damaged)
    assert cli("doctor").returncode == 1
    first, second = (hook(forbidden(), TOUCHJUDGE_ONE_SHOT=one_shot) for _ in range(2))
    assert (denied(first), "damaged" in first["systemMessage"], "systemMessage" in second) == (True, True, False)
    assert damaged in [each.read_bytes() for each in path.parent.glob("*.damaged-*")]
    assert len(rows("SELECT 1 FROM findings WHERE action = 'halt'")) == 2


@either_way
def test_rules_hold_with_a_state_folder_that_cannot_be_written(one_shot, home, cli):
    (home / ".local").write_text("a file in the folder's place")
    reply = hook(forbidden(), TOUCHJUDGE_ONE_SHOT=one_shot)
    assert denied(reply)
    assert "cannot be written" in reply["systemMessage"]
    replies = [hook(each, TOUCHJUDGE_ONE_SHOT=one_shot) for each in (edited(), claim(), claim(), claim())]
    assert sum("decision" in each for each in replies) <= 1
    assert cli("doctor").returncode == 1


def test_a_daemon_follows_a_database_that_was_removed():
    hook(edited())
    shutil.rmtree(Store().path.parent)
    hook(forbidden())
    assert rows("SELECT key FROM sessions") == [("claude-code/one/",)]


@pytest.mark.parametrize("host", ["claude-code", "codex"])
@pytest.mark.parametrize("gone", [sys.executable, "runtime/client.py"])
def test_an_environment_that_is_gone_is_reported_at_session_start(host, gone):
    def broken(event):
        return hook_command(host, event).replace(gone, f"{gone}-gone")

    assert "nothing is checked" in hook(payload("SessionStart"), broken("SessionStart"))["systemMessage"]
    assert hook(forbidden(), broken("PreToolUse")) == {}


def test_forget_names_and_removes_what_is_stored_about_sessions(home, configure, cli, request):
    settings = configure(f'{ENFORCE}[memory]\nvault = "~/vault"\n[brevity]\nmode = "enforce"')
    cli("memory", "init", home / "vault")
    cli("memory", "note", "kept", "A note.")
    hook(payload("UserPromptSubmit", prompt="Feed the quokka. " * 100))
    hook(payload("PostCompact", compact_summary="The quokka was fed."))
    cli("audit", request.config.rootpath / "examples/sessions")
    assert (home / "vault/.touchjudge/compaction/.gitignore").read_text() == "*\n"

    def holders():
        return [path for path in home.rglob("*") if path.is_file() and b"quokka" in path.read_bytes()]

    asked = cli("forget")
    assert (asked.returncode, "prompts" in asked.stdout, len(holders()) >= 3) == (2, True, True)
    assert json.loads(cli("forget", "--yes", "--json").stdout)["removed"]
    assert (holders(), daemons.running(), list(home.rglob("audits.*"))) == ([], {}, [])
    assert settings.exists()
    assert (home / "vault/notes/kept.md").exists()


def test_with_memory_off_a_summary_stays_out_of_the_vault(home, configure):
    (home / "vault").mkdir()
    configure('[memory]\nvault = "~/vault"\nmode = "off"')
    hook(payload("PostCompact", compact_summary="So far."))
    assert list((home / "vault").iterdir()) == []
    assert len(list(Store().path.parent.glob("compaction/*.md"))) == 1
