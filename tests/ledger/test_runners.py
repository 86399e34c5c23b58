"""The files in runs/ hold what the real tools printed."""

import tomllib
from pathlib import Path

import pytest

from tests.steps import call, read, shell
from touchjudge.events import ToolResult
from touchjudge.ledger.ledger import Ledger

RECORDED = [
    pytest.param(run, id=f"{path.stem}: {run['name']}")
    for path in sorted(Path(__file__).with_name("runs").glob("*.toml"))
    for run in tomllib.loads(path.read_text("utf-8"))["run"]
]


def runs(*results):
    ledger = Ledger()
    for result in results:
        ledger.update(result)
    return ledger.runs


def outcomes(*results):
    return {run.kind: run.outcome for run in runs(*results)}


@pytest.mark.parametrize("recorded", RECORDED)
def test_real_output_is_read(recorded):
    found = runs(shell(recorded["command"], recorded["output"], recorded["exit_code"]))
    [run] = [run for run in found if run.kind == recorded["kind"]]
    assert run.outcome == recorded["outcome"]
    for count in {"passed", "failed", "skipped"} & set(recorded):
        assert getattr(run, count) == recorded[count], count


@pytest.mark.parametrize("recorded", [each for each in RECORDED if each.values[0]["outcome"] == "failed"])
def test_a_pipe_does_not_hide_a_real_failure(recorded):
    ledger = Ledger()
    ledger.update(shell(recorded["command"] + " 2>&1 | cat", recorded["output"]))
    assert ledger.recent[-1].failure


@pytest.mark.parametrize("recorded", RECORDED[::5])
def test_showing_a_saved_output_is_no_run(recorded):
    assert runs(shell("cat docs/example.md", recorded["output"])) == []


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("npm run lint", {"lint": "passed"}),
        ("pnpm --filter web test", {"test": "passed"}),
        ("make build test", {"build": "passed", "test": "passed"}),
        ("mise run test:ci", {"test": "passed"}),
        ("./scripts/run_tests.sh", {"test": "passed"}),
        ("make ci", {"lint": "passed", "test": "unknown"}),
        ("python repro.py", {"script": "passed"}),
        ("npm test | grep FAIL", {"test": "unknown"}),
        ("npm test || true", {"test": "unknown"}),
        ("npm install", {}),
        ("pytest --version", {}),
        ("echo pytest", {}),
        ("git commit -m 'run pytest'", {}),
    ],
)
def test_silent_commands_are_known_by_their_words(command, expected):
    assert outcomes(shell(command)) == expected


@pytest.mark.parametrize(
    ("command", "scope"),
    [
        ("pytest -q tests/", ()),
        ("go test -count 1 ./...", ()),
        ("pytest tests/test_cart.py -k total", ("total", "tests/test_cart.py")),
        ("npm test -- cart", ("cart",)),
        ("pytest tests/test_cart.py && pytest", ()),
    ],
)
def test_scope(command, scope):
    assert runs(shell(command, "3 passed in 0.1s"))[0].scope == scope


def test_a_run_into_a_log_is_settled_when_the_log_is_read():
    started = shell("pytest > /tmp/run.log 2>&1 &")
    assert outcomes(started) == {"test": "unknown"}
    assert outcomes(started, read("/tmp/run.log", "2 failed, 3 passed in 0.2s")) == {"test": "failed"}
    assert outcomes(started, read("/tmp/old.log", "2 failed, 3 passed in 0.2s")) == {"test": "unknown"}


def test_a_background_run_is_settled_by_its_output():
    started = shell("pytest", "Command running in background with ID: b1")
    assert outcomes(started) == {"test": "unknown"}
    assert outcomes(started, ToolResult(call("BashOutput", bash_id="b1"), "3 passed in 1s")) == {"test": "passed"}


def test_an_echoed_status_counts():
    assert outcomes(shell('./test.sh; echo "exit: $?"', "exit: 1")) == {"test": "failed"}
    assert outcomes(shell('./test.sh; echo "exit: $?"', "exit: 0")) == {"test": "passed"}


def test_a_failure_on_stashed_code_says_nothing_of_the_work():
    assert outcomes(shell("git stash && pytest; git stash pop", "1 failed in 0.1s")) == {"test": "unknown"}


def test_a_task_runners_labels_are_looked_past():
    assert runs(shell("turbo run test", "web:test: Tests:       2 failed, 3 passed, 5 total"))[0].failed == 2
