"""What scripts changed, as real git reports it."""

import subprocess
import sys
import time

import pytest

from tests.steps import last_code_change, shell
from touchjudge import watching
from touchjudge.config.schema import Settings
from touchjudge.engine import Engine
from touchjudge.events import Session, TurnEnd
from touchjudge.ledger import worktree
from touchjudge.store.store import Store

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="runs shell commands")


def sh(folder, command):
    subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True)


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "shop"
    folder.mkdir()
    sh(folder, "git init -b work && echo 1 | tee a.py b.py mine.py && echo built.py > .gitignore && git add .")
    sh(folder, "git -c user.name=A -c user.email=a@example.com commit -m First")
    return folder


@pytest.fixture
def engine(project):
    return Engine(Session("pi", "one", cwd=str(project)), Settings(root=str(project)), store=Store())


def run(engine, command, does):
    time.sleep(0.02)
    engine.handle(shell(command).call)
    time.sleep(0.02)
    sh(engine.context.session.cwd, does)
    engine.handle(shell(command))


def changed(engine):
    assert not engine.errors
    return {
        path.rpartition("/")[2]: (each.code_step, each.deleted) for path, each in engine.context.ledger.changes.items()
    }


@pytest.mark.parametrize("in_time", [True, False])
def test_a_script_s_changes_count_at_its_step_and_the_user_s_own_do_not(project, engine, in_time):
    sh(project, "echo 2 > mine.py")
    run(engine, "python generate.py", "echo 2 | tee a.py new.py built.py report.json; rm b.py")
    assert changed(engine) == {}
    for work in engine.pending if in_time else ():
        work()
    engine.handle(shell("pytest", "1 passed in 0.1s"))
    assert bool(changed(engine)) == in_time
    engine.handle(TurnEnd("Done."))
    assert changed(engine) == {"a.py": (1, False), "new.py": (1, False), "b.py": (1, True)}


@pytest.mark.parametrize("command", ["pytest -q | tail", "ruff format .", "npm run format", "git commit -am Next"])
def test_checks_and_formatters_start_no_git(engine, command):
    run(engine, command, "echo 2 > a.py")
    assert engine.pending == []


def test_a_generator_that_writes_the_same_bytes_changes_nothing(engine):
    run(engine, "make generate", "echo 1 > a.py")
    engine.handle(TurnEnd("Done."))
    assert changed(engine) == {}


def test_no_hook_waits_for_git_in_a_large_repository(engine, monkeypatch):
    monkeypatch.setattr(watching, "WAIT_UP_TO_BYTES", 10)
    run(engine, "make generate", "echo 2 > a.py")
    engine.handle(TurnEnd("Done."))
    assert changed(engine) == {}


def test_packages_are_known_by_their_manifests(project, engine):
    sh(project, "mkdir billing mail && touch billing/package.json mail/package.json")
    engine.handle(shell("echo 1 > billing/a.js"))
    engine.handle(shell("cd mail && npm test", "3 passed"))
    ledger = engine.context.ledger
    assert not ledger.covers(ledger.runs[-1], last_code_change(ledger))


@pytest.mark.parametrize("setting", ["core.fsmonitor", "filter.x.clean", "filter.x.process", "diff.external"])
def test_git_runs_nothing_that_the_checkout_names_and_leaves_its_index_alone(project, setting):
    hook = project / ".git/hooks/post-index-change"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\ntouch {project}/../ran\n")
    hook.chmod(0o755)
    sh(project, f"git config {setting} {hook} && git config filter.x.required true")
    sh(project, "echo '* filter=x' > .git/info/attributes && echo 2 > a.py && touch b.py")
    index = (project / ".git/index").read_bytes()

    assert worktree.status(str(project))[1] == {"a.py": True}
    assert not (project.parent / "ran").exists()
    assert (project / ".git/index").read_bytes() == index


def test_the_stamp_follows_the_files_that_matter(project):
    stamps = []
    for command in ("true", "echo 1 | tee built.py run.log", "echo 2 > a.py", "sleep 0.02; echo 3 > a.py"):
        sh(project, command)
        stamps.append(worktree.stamp(str(project)))
    assert stamps[0] == stamps[1]
    assert len(set(stamps)) == 3
    assert worktree.stamp(str(project.parent)) is None


def test_the_branch_is_that_of_the_nearest_checkout(project):
    sh(project, "git worktree add -b fix/total inner && git worktree add --detach loose && mkdir inner/src")
    assert [worktree.branch(str(project / each)) for each in (".", "inner/src", "loose")] == ["work", "fix/total", ""]
