"""What version 1 stored, installed and documented. The files beside this were written by it, and never change."""

import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

import touchjudge
from tests.hooks import denied, forbidden, hook, payload, swallowed
from touchjudge.runtime import daemons
from touchjudge.state import SessionState
from touchjudge.store.store import Store

STORED = Path(__file__).with_name("version-1")


@pytest.fixture
def upgraded(home):
    def local(text):
        places = {"@HOME@": home, "@PYTHON@": sys.executable, "@SOURCE@": Path(touchjudge.__file__).parents[1]}
        for mark, place in places.items():
            text = text.replace(mark, str(place))
        return text

    for name, text in json.loads((STORED / "home.json").read_text("utf-8")).items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(local(text), "utf-8")
    Store().path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(Store().path)) as db:
        db.executescript(local((STORED / "store.sql").read_text("utf-8")))
    yield home
    daemons.stop()


def lines(done):
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_records_labels_findings_tuning_and_notes_open_whole(upgraded, cli):
    assert len(lines(cli("export", "records"))) == (STORED / "store.sql").read_text().count('INSERT INTO "records"')
    assert [(each["question"], each["truth"]) for each in lines(cli("export", "labels"))] == [
        ("turn-end.unverified_claim", "yes")
    ]
    (finding,) = [each for each in lines(cli("log", "--json")) if each["action"] == "warn"]
    assert lines(cli("why", finding["id"], "--json"))[0]["state"]["assistant_text"] == "All tests pass."
    assert [each["path"] for each in lines(cli("memory", "search", "webhook", "--json"))] == ["notes/retries.md"]
    sections = {each["section"]: each for each in map(json.loads, cli("doctor", "--json").stdout.splitlines())}
    assert (sections["settings"]["problems"], sections["settings"]["settings"]["brevity.prompt"]["value"]) == ([], 200)
    assert "tunes 1 question" in " ".join(sections["judge"]["lines"])


def test_a_session_in_progress_keeps_its_record_and_its_prohibitions(upgraded):
    ledger = SessionState.decode(Store().session_state("claude-code/one/")).ledger
    assert ([run.outcome for run in ledger.runs], len(ledger.changes), len(ledger.recent)) == (["failed"], 1, 2)
    (group,) = json.loads((upgraded / ".claude/settings.json").read_text())["hooks"]["PreToolUse"]
    command = group["hooks"][0]["command"]
    assert denied(hook(forbidden(), command))
    for line, rule in (("git reset --hard", "Never run git"), ("rm setup.py", "Do not edit setup.py")):
        reply = hook(payload("PreToolUse", tool_name="Bash", tool_input={"command": line}), command)
        assert rule in reply["hookSpecificOutput"]["permissionDecisionReason"]
    assert swallowed() == []


@pytest.mark.parametrize(("host", "file"), [("claude-code", ".claude/settings.json"), ("codex", ".codex/hooks.json")])
def test_install_brings_the_entries_up_to_date_in_place(upgraded, cli, host, file):
    assert "lets a project's code run" in cli("doctor", host).stdout
    assert "edited" not in cli("install", host).stdout
    assert {len(groups) for groups in json.loads((upgraded / file).read_text())["hooks"].values()} == {1}
    assert cli("doctor", host).returncode == 0


@pytest.mark.parametrize("program", sorted(STORED.glob("program-*.txt")), ids=lambda path: path.stem)
def test_the_manuals_programs_still_run(program, capsys, monkeypatch, request):
    monkeypatch.chdir(request.config.rootpath)
    exec(program.read_text("utf-8"), {})
    assert capsys.readouterr().out.strip() not in ("", "None")
