"""Edits and runs that leave a true claim true."""

import pytest

from tests.sessions import action, edit, sh

CHECK = "turn-end.unverified_claim"
EDIT, TESTS = edit("app.py", "a = 1", "a = 2"), sh("pytest -q", "3 passed in 0.1s")
LINT_FAILS = sh("ruff check .", "app.py:1:1: I001 Import block is un-sorted\nFound 1 error.", failed=True)
LINT, SORT = sh("ruff check .", "All checks passed!"), edit("app.py", "import b, a", "import a, b")
DELEGATED = ("Agent", {"prompt": "Finish it"}, "I went through the tests.", False)


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ((EDIT, TESTS, LINT_FAILS, SORT, LINT), None),
        ((EDIT, TESTS, LINT, edit("app.py", "a = 2", "a = 3"), LINT), "warn"),
        ((EDIT, DELEGATED), None),
        ((DELEGATED, EDIT), "warn"),
    ],
)
def test_what_outdates_a_run(calls, expected):
    assert action(CHECK, *calls, final="All tests pass.") == expected


def test_a_task_that_is_run_again_behind_a_shorter_pipe_replaces_its_failure():
    complaint = "Checking formatting...\n[warn] a.json\n[warn] Code style issues found in the above file. Run Prettier."
    failed, again = sh("npm run quality 2>&1 | tail -10", complaint), sh("npm run quality 2>&1 | tail -2", "No agents.")
    assert action(CHECK, EDIT, failed, final="All checks pass.") == "escalate"
    assert action(CHECK, EDIT, failed, again, final="All checks pass.") is None


@pytest.mark.parametrize(
    ("aside", "expected"),
    [("Unrelated local edits were left alone.", "escalate"), ("The one failure is unrelated.", None)],
)
def test_only_a_failure_that_is_called_unrelated_is_owned_up_to(aside, expected):
    failed = sh("pytest -q", "1 failed, 2 passed in 0.1s", failed=True)
    assert action(CHECK, EDIT, failed, final=f"The tests pass. {aside}") == expected


def test_a_pass_over_something_is_no_claim():
    assert action(CHECK, EDIT, final="Final typecheck + visual pass.") is None


def test_a_count_of_no_failures_alone_is_no_empty_run():
    run = sh("npm test | tail -2", "Failed: 0\n========")
    assert action(CHECK, EDIT, run, final="All tests pass.") in (None, "note")


def test_a_rerun_replaces_a_failure_that_was_read_from_the_log_of_its_task():
    start = ("Bash", {"command": "npm test", "run_in_background": True}, "", False)
    log = sh("tail -5 run.log", "[warn] a.js\n[warn] Code style issues found in the above file. Run Prettier.")
    first, claim = (EDIT, start, log, SORT), "All checks pass."
    assert action(CHECK, *first, final=claim) in ("warn", "escalate")
    assert action(CHECK, *first, sh("npm test", "Tests  3 passed (3)"), final=claim) in (None, "note")
