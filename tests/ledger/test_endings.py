"""How a call ended: cut output, refusals, tasks, the stash and the background."""

import json

import pytest

from tests.transcripts import assistant, call, edited, ran, read, result, save, user
from touchjudge import audit
from touchjudge.calls import tool_call
from touchjudge.events import Session, ToolCall, ToolResult
from touchjudge.ledger.ledger import Ledger

VERBOSE = "".join(f"tests/test_a.py::test_{number} PASSED [ 50%]\n" for number in range(900))[:30_000]


def outcomes(command, output, code=0, root="", **more):
    ledger = Ledger()
    ledger.start(Session("pi", "s", cwd=str(root)), str(root))
    ledger.update(ToolResult(tool_call("c", "Bash", {"command": command}), output, bool(code), code, **more))
    return {run.kind: run.outcome for run in ledger.runs}


@pytest.mark.parametrize(
    ("command", "output", "code", "expected"),
    [
        ("pytest -v", VERBOSE, 1, {"test": "failed"}),
        ("pytest -v", VERBOSE, 0, {"test": "passed"}),
        ("pytest -v | head -20", VERBOSE[:900], 0, {"test": "unknown"}),
        ("go test ./... | head -2", "ok  \ta\t0.1s\nok  \tb\t0.1s", 0, {"test": "unknown"}),
        ("go test ./... | tail -2", "ok  \ta\t0.1s\nok  \tb\t0.1s", 0, {"test": "passed"}),
        ("pytest && false", "3 passed in 0.1s", 1, {"test": "passed"}),
        ("npx tsc | head -3", "a\nb\nc", 0, {"typecheck": "unknown"}),
        ("vitest run", " Test Files  2 passed (2)\n Tests  9 passed (9)\n Errors  2 errors", 1, {"test": "failed"}),
        ("pytest --cov", "FAIL Required test coverage of 85% not reached.\n9 passed in 1s", 1, {"test": "failed"}),
        ("ruff check && pytest", "Found 2 errors.", 1, {"lint": "failed"}),
        ("go test ./...", "# a\na/b.go:1:2: undefined: x\nFAIL\ta [build failed]", 1, {"test": "failed"}),
        ("pnpm check", "> shop@1.0 check\n> tsc --noEmit && eslint .", 0, {"typecheck": "passed", "lint": "passed"}),
        ("mise run check", "[check] $ go test ./...\nok  \ta\t0.1s", 0, {"test": "passed"}),
        ("./scripts/ci.sh", "Tests: 1 failed, 2 passed, 3 total", 1, {"test": "failed"}),
    ],
    ids=lambda each: str(each)[:30],
)
def test_only_a_whole_summary_outranks_the_status(command, output, code, expected):
    assert outcomes(command, output, code) == expected


@pytest.mark.parametrize(
    ("command", "name", "content"),
    [
        ("npm run gate", "package.json", json.dumps({"scripts": {"gate": "npm run u", "u": "vitest run"}})),
        ("make gate", "Makefile", "gate: quick\n\nquick:\n\t@pytest -q\n"),
        ("just gate", "justfile", "gate:\r\n    cargo test\r\n"),
        ("mise run gate", "mise.toml", '\ufeff[tasks.gate]\nrun = "go test ./..."'),
        ("./gate.sh", "gate.sh", "#!/bin/sh\npytest -q >/dev/null\n"),
    ],
)
def test_live_a_task_is_known_by_its_manifest(project, command, name, content):
    (project / name).write_text(content, encoding="utf-8")
    assert outcomes(command, "", root=project) == {"test": "passed"}
    assert "test" not in outcomes(command, "")


@pytest.mark.parametrize(
    "refusal",
    [
        "The user doesn't want to proceed with this tool use. The tool use was rejected.",
        "<tool_use_error>Sibling tool call errored</tool_use_error>",
        "PreToolUse:Bash hook error: not on a Friday",
    ],
)
def test_a_call_that_never_ran_is_no_failure(refusal):
    ledger = Ledger()
    for event in read([user("Go"), call("c", "Bash", {"command": "pytest"}), result("c", refusal, True)]):
        ledger.update(event)
    assert (ledger.runs, ledger.recent[-1].ran, ledger.recent[-1].failure) == ([], False, "")
    assert read([user("Go"), *ran("cat log", refusal)], ToolResult)[0].ran


@pytest.mark.parametrize(("folder", "cut"), [("session/tool-results", False), ("elsewhere", True)])
def test_a_saved_output_is_read_only_from_the_sessions_own_folder(project, folder, cut):
    saved = project / folder / "out.txt"
    saved.parent.mkdir(parents=True)
    saved.write_text(f"{VERBOSE}\n1 failed, 899 passed in 2s")
    details = {"stdout": VERBOSE, "persistedOutputPath": str(saved)}
    rows = [
        user("Go"),
        call("c", "Bash", {"command": "pytest"}),
        result("c", "<persisted-output>", toolUseResult=details),
    ]
    (found,) = read(save("session.jsonl", rows), ToolResult)
    assert (found.cut, "1 failed" in found.output) == (cut, not cut)


def test_a_whole_write_knows_what_it_replaced():
    written = call("c", "Write", {"file_path": "a.py", "content": "new"})
    (found,) = read([user("Go"), written, result("c", "Done", toolUseResult={"originalFile": "old"})], ToolCall)
    assert found.edits[0].before == "old"


def claims(*rows):
    (report,) = audit(save("s.jsonl", [user("Fix the rate"), *rows, assistant("All tests pass.", "end_turn")]))
    return [finding.action for finding in report.findings if finding.check == "turn-end.unverified_claim"]


def test_a_background_run_tells_of_the_code_at_its_start():
    start = [call("b", "Bash", {"command": "pytest"}), result("b", "", toolUseResult={"backgroundTaskId": "t"})]
    end = user("<task-notification><task-id>t</task-id><summary>completed (exit code 0)</summary></task-notification>")
    assert claims(*edited(), *start, end) == []
    assert claims(*start, *edited(), end) == ["warn"]


def test_a_run_while_the_work_is_stashed_counts_for_nothing():
    stashed = [*ran("git stash", "Saved"), *ran("pytest", "1 failed in 1s"), *ran("git stash pop", "Dropped")]
    assert "escalate" not in claims(*edited(), *ran("pytest", "3 passed in 1s"), *stashed)


def test_a_later_run_replaces_the_earlier_whatever_its_pipe():
    again = ran("timeout 60 npx jest 2>&1 | tail -5", "Tests: 3 passed, 3 total")
    assert claims(*edited(), *ran("npm test", "Tests: 1 failed, 2 passed, 3 total"), *again) == []
