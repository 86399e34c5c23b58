"""Checks as agents run them: behind `tail`, `grep` and `head`, and through a monorepo's task runner."""

import tomllib
from pathlib import Path

import pytest

from touchjudge.calls import tool_call
from touchjudge.events import ToolResult
from touchjudge.ledger.ledger import Ledger

CASES = tomllib.loads(Path(__file__).with_name("filtered_runs.toml").read_text("utf-8"))["cases"]


@pytest.mark.parametrize(("command", "output", "expected"), CASES)
def test_the_kind_and_the_outcome(command, output, expected):
    ledger = Ledger()
    ledger.update(ToolResult(tool_call("c", "Bash", {"command": command}), output, exit_code=0))
    found = {f"{run.kind}:{run.outcome}" for run in ledger.runs}
    # A compiler that runs on the way is a check too.
    assert found - {"build:passed"} == set(expected.split()) - {"build:passed"} and found >= set(expected.split())
