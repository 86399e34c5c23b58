import sqlite3
import subprocess
import sys

import pytest

from touchjudge.findings import Finding
from touchjudge.store import history
from touchjudge.store.store import Store
from touchjudge.tuning.records import set_label

FINDING = Finding("edit.outside_task", "warn", "Off the task.")


def add(store, rubric):
    return history.add_record(store, "session", "project", 0, rubric, {}, {}, None)


def column(store, query):
    return [row[0] for row in store.db.execute(query)]


def test_pruning_keeps_labelled_records_rare_rubrics_and_their_findings(monkeypatch):
    monkeypatch.setattr(history, "MAX_RECORDS", 5)
    monkeypatch.setattr(history, "MAX_FINDINGS", 1)
    store = Store()
    rare, labelled, dropped = add(store, "turn-end"), add(store, "edit"), add(store, "edit")
    set_label(store, labelled, "outside_task", "yes")
    for record in (labelled, dropped, None, None):
        history.add_finding(store, "session", "project", FINDING, "recorded", record)
    for _ in range(97):
        add(store, "edit")
    assert column(store, "SELECT id FROM records ORDER BY id") == [rare, labelled, *range(96, 101)]
    assert column(store, "SELECT record FROM findings ORDER BY id") == [labelled, None]


def test_only_its_owner_can_read_the_store():
    store = Store()
    add(store, "edit")
    assert {path.stat().st_mode & 0o077 for path in (store.path.parent, *store.path.parent.iterdir())} == {0}


def test_processes_that_start_together_migrate_once_and_lose_nothing():
    script = "from touchjudge.store import store; store.BUSY_SECONDS = 30; store.Store().add_entry('k', 'p', {}, 9)"
    children = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(4)]
    assert ([child.wait() for child in children], len(Store().entries("k"))) == ([0] * 4, 4)


def test_a_database_from_a_later_release_can_still_be_written():
    store = Store()
    store.db.executescript("ALTER TABLE records ADD COLUMN more TEXT; PRAGMA user_version = 99")
    store.close()
    assert add(store, "edit") == 1


def test_a_failed_transaction_leaves_nothing():
    store = Store()
    with pytest.raises(sqlite3.Error), store.transaction() as db:
        add(store, "edit")
        db.execute("SELECT nonsense")
    assert column(store, "SELECT id FROM records") == []


def test_a_late_finding_is_handed_over_once_and_to_its_own_session():
    store = Store()
    history.add_late(store, "mine", "conduct", FINDING)
    taken = [history.take_late(store, session) for session in ("other", "mine", "mine")]
    assert taken == [[], [("conduct", FINDING)], []]


def test_noting_an_error_masks_it_and_never_raises(home):
    store = Store()
    history.add_error(store, "hook", ValueError("password=hunter2hunter2"))
    assert "hunter2" not in "".join(store.db.iterdump())
    (home / "broken").write_text("not a database" * 20)
    history.add_error(Store(home / "broken"), "hook", ValueError())
