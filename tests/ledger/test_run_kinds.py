"""Commands whose words or output are easy to misread. The outputs here are written, not recorded."""

import pytest

from tests.steps import call, shell
from touchjudge.events import ToolResult
from touchjudge.ledger.ledger import Ledger

EVERY_CHECK = {"lint": "passed", "test": "unknown"}


def runs(result):
    ledger = Ledger()
    ledger.update(result)
    return ledger.runs


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("just ci", "", EVERY_CHECK),
        ("yarn ci", "", EVERY_CHECK),
        ("npm ci", "added 3 packages", {}),
        ("bin/test", "", {"test": "passed"}),
        ("test -f a.txt", "", {}),
        ("/usr/bin/test -f a.txt", "", {}),
        ("cargo test --no-run", "", {"build": "passed"}),
        ("mvn package -DskipTests", "", {"build": "passed"}),
        ("./gradlew build -x test", "", {"build": "passed"}),
        ("npm test", "> cart@1.0.0 test\n> echo ok\n\nok", {"test": "empty"}),
        ("python check_dates.py", "", {"script": "passed"}),
        ("git stash && pytest; git stash pop", "3 passed in 0.1s", {}),
        ("git stash pop && pytest", "3 passed in 0.1s", {"test": "passed"}),
        ("pytest", "12 skipped", {"test": "empty"}),
        ("./run_tests.sh | cat", "Result: 10 passed, 2 failed", {"test": "failed"}),
        ("swift test | cat", "Executed 5 tests, with 1 failure (0 unexpected)", {"test": "failed"}),
        ("xcodebuild build | cat", "** BUILD FAILED **", {"build": "failed"}),
        ("ninja | cat", "ninja: build stopped: subcommand failed.", {"build": "failed"}),
        ("./build/unit_tests | cat", "[  PASSED  ] 3 tests.\n[  FAILED  ] 1 test", {"test": "failed"}),
        ("flutter test", "00:02 +4: All tests passed!", {"test": "passed"}),
        ("./gradlew :app:testDebugUnitTest", "BUILD SUCCESSFUL in 4s", {"build": "passed", "test": "passed"}),
        ("./gradlew assembleRelease | tail", "Unable to find the SDK", {"build": "failed"}),
        ("pnpm --filter web exec tsc", "", {"typecheck": "passed"}),
        ("git commit -m x", "black....Passed\nunit tests....Passed", {"lint": "passed", "test": "passed"}),
        ("git commit -m x", "✔️ rubocop (1.2 seconds)\n✔️ whitespace", {"lint": "passed"}),
        ("git push", "[COMPLETED] jest --bail\n[COMPLETED] Running tasks for all files", {"test": "passed"}),
        ("cat hooks.txt", "unit tests....Passed", {}),
        ("./load.sh", "10:00:01 INFO a\n10:00:02 ERROR b\n10:00:03 INFO c", {"script": "failed"}),
    ],
)
def test_a_command_is_read_for_what_it_did(command, output, expected):
    assert {run.kind: run.outcome for run in runs(shell(command, output))} == expected


@pytest.mark.parametrize(("command", "scope"), [("yarn vitest run", ()), ("pnpm jest cart", ("cart",))])
def test_a_program_that_a_package_manager_runs_is_no_filter(command, scope):
    assert [run.scope for run in runs(shell(command))] == [scope]


def test_nested_suites_are_counted_once():
    output = "Executed 2 tests, with 0 failures\nExecuted 3 tests, with 0 failures\nExecuted 5 tests, with 0 failures"
    assert runs(shell("swift test", output))[0].passed == 5


@pytest.mark.parametrize(("tool", "expected"), [("mcp__ide__run", [30]), ("mcp__wiki__get_page", [])])
def test_only_a_tool_that_runs_things_gives_a_run(tool, expected):
    assert [run.passed for run in runs(ToolResult(call(tool), "Executed 30 tests, with 0 failures"))] == expected
