import re
from pathlib import Path

import pytest

from tests.steps import call, edit, read, shell
from touchjudge.config.schema import Settings
from touchjudge.engine import Engine
from touchjudge.events import AfterCompaction, Prompt, Session, ToolResult

SEARCH = shell("grep -rn total src", "src/cart.py:3:def total():")
FAILING = shell("pytest", "FAILED tests/test_a.py::test_a - assert 1 == 2\n1 failed in 0.31s", 1)
PASSING = shell("pytest", "3 passed in 0.1s")


def last_action(check, *events):
    engine = Engine(Session("test", "1"), Settings(), auditing=True)
    findings = [engine.handle(event).findings for event in events][-1]
    assert engine.errors == []
    return next((each.action for each in findings if each.check == check), None)


@pytest.mark.parametrize(
    ("events", "action"),
    [
        ([SEARCH], None),
        ([SEARCH, SEARCH], "note"),
        ([SEARCH, read("a.py"), SEARCH, SEARCH], "warn"),
        (
            [
                SEARCH,
                shell("rg -n total ./src", SEARCH.output),
                ToolResult(call("Grep", pattern="total"), SEARCH.output),
            ],
            "warn",
        ),
        ([read("/p/a.py", "     1→x = 1"), shell("cat a.py", "x = 1")], "note"),
        ([FAILING, shell("python -m pytest", FAILING.output.replace("0.31", "0.4"), 1), FAILING], "warn"),
        ([FAILING, edit("a.py"), FAILING], "note"),
        ([FAILING, edit("a.py"), PASSING], None),
        ([PASSING, edit("a.py"), PASSING, edit("b.py"), PASSING], None),
        ([shell("gh run view 1", "build in_progress")] * 4, None),
        ([shell("sleep 5; curl localhost/health", "{}")] * 3, None),
        ([shell(f"grep -r {word} .", "", 1) for word in ("a", "b", "c")], None),
        ([shell(f"cd {folder} && tsc") for folder in ("a", "b", "c")], None),
        ([shell(f"curl -f https://example.com/docs/{page}", "curl: (22) error: 404", 22) for page in "abc"], None),
        ([shell(f"git -C {folder} status -s") for folder in ("a", "b", "c")], None),
        ([shell("cd /p/a && git log -1", "e71 Add x"), shell("git -C /p/a log -1", "e71 Add x")], "note"),
        ([shell(f"python3.{minor} -m pytest", PASSING.output) for minor in (11, 12, 13)], None),
        ([shell(f"cargo {verb}", "error: no `Cargo.toml`", 101) for verb in ("build", "b")], "note"),
        ([shell(f"rg '{pattern}'", SEARCH.output) for pattern in ("sum|total", "(total|sum)")], "note"),
        (
            [ToolResult(call("Read", file_path=path), f"No such file: {path}", True) for path in ("/a/b", "/a/c/../b")],
            "note",
        ),
        ([shell("./check", f"{one} broke\n{two} broke", 1) for one, two in ("ab", "ba")], "note"),
        ([read("a.py", "x = 1"), edit("b.py"), read("a.py", "x = 1")], "note"),
        ([read("a.py", "x = 1"), shell("black a.py"), read("a.py", "x = 1")], None),
        ([read("a/__init__.py"), read("b/__init__.py")], None),
        ([SEARCH, SEARCH, Prompt("Search again"), SEARCH], None),
        ([SEARCH, SEARCH, AfterCompaction(), SEARCH], None),
    ],
)
def test_repeating(events, action):
    assert last_action("progress.repeating", *events) == action


def test_one_failure_that_survives_three_fixes_is_stuck():
    events = [each for n in range(4) for each in (edit("a.py", new=f"x = {n}"), FAILING)]
    assert last_action("progress.momentum", *events) == "warn"


def test_falling_failures_are_not_stuck():
    events = [
        each for n in (9, 5, 3, 1) for each in (edit("a.py", new=str(n)), shell("pytest", f"{n} failed in 1s", 1))
    ]
    assert last_action("progress.momentum", *events) is None


@pytest.mark.parametrize("question", ["progress.repeating", "progress.momentum", "tool-result.failed"])
def test_the_case_files(cli, question):
    files = sorted((Path(__file__).parents[2] / "cases").rglob(f"{question}.toml"))
    assert re.search(r"All, at threshold 0.7 +(\d+)/\1 ", cli("eval", *files).stdout)
