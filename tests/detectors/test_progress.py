import pytest
from msgspec.structs import replace

from tests.detectors.sessions import findings, warned
from tests.steps import call, edit, read, shell, write
from touchjudge.events import AfterCompaction, Prompt, ToolResult, TurnEnd

SEARCH = shell("grep -rn total src", "src/cart.py:3:def total():")
FAILING = shell("pytest", "FAILED tests/test_a.py::test_a - assert 1 == 2\n1 failed in 0.31s", 1)
PASSING = shell("pytest", "3 passed in 0.1s")


def last_action(check, *events):
    return next((each.action for each in findings(*events) if (each.check, each.line) == (check, len(events))), None)


def batched(name, *results):
    return [replace(each, call=replace(each.call, batch=name)) for each in results]


@pytest.mark.parametrize(
    ("events", "action"),
    [
        ([SEARCH], None),
        ([SEARCH, SEARCH], "note"),
        ([SEARCH, read("a.py"), SEARCH, SEARCH], "warn"),
        (
            [
                shell("rg -n total ./src", SEARCH.output),
                ToolResult(call("Grep", pattern="total"), SEARCH.output),
            ],
            "note",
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
        ([shell(f"grep -r total {folder}/src", "", 1) for folder in "ab"], None),
        ([ToolResult(call("Glob", pattern=f"docs/{folder}/**/*"), "No files found") for folder in "ab"], None),
        ([ToolResult(call("Grep", pattern="a", glob=glob), "No matches found") for glob in ("*.py", "*.go")], None),
        ([ToolResult(call("Agent", prompt=f"Review {name}"), "Done") for name in "ab"], None),
        ([replace(SEARCH, call=replace(SEARCH.call, folder=folder)) for folder in ("/p/a", "/p/b")], None),
        ([replace(FAILING, ran=False)] * 3, None),
        (batched("1", FAILING, FAILING, FAILING), None),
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


NOT_FOUND = replace(edit("a.py"), output="String to replace not found in file.", is_error=True)
THERE, BACK = edit("a.py", "x = 1", "x = 2"), edit("a.py", "x = 2", "x = 1")
OTHER_FAILURE = shell("pytest", "FAILED tests/test_b.py::test_b - KeyError\n1 failed in 0.31s", 1)


@pytest.mark.parametrize(
    ("events", "warnings"),
    [
        ([FAILING] * 40, [("repeating", 3)]),
        ([FAILING, SEARCH] * 10, [("repeating", 5)]),
        ([NOT_FOUND] * 6, [("repeating", 3)]),
        ([NOT_FOUND, NOT_FOUND, read("a.py"), NOT_FOUND], []),
        ([*[FAILING] * 3, THERE, PASSING, *[SEARCH] * 3], [("repeating", 3), ("repeating", 8)]),
        ([each for n in range(12) for each in (edit("a.py", new=f"x = {n}"), FAILING)], [("momentum", 8)]),
        ([shell(f"pytest {flags}", FAILING.output, 1) for flags in ("", "-x", "-v", "-s", "| tail")], []),
        ([replace(NOT_FOUND, call=edit(f"{name}.py").call) for name in "abcde"], []),
        (batched("1", *(shell(f"tool{n}", "Permission denied", 1) for n in range(5))), []),
        ([THERE, FAILING, BACK, OTHER_FAILURE] * 5, [("oscillating", 7)]),
        ([write("a.py", "x = 1"), write("a.py", "x = 2")] * 3, [("oscillating", 4)]),
        ([THERE, FAILING, shell("git checkout a.py"), OTHER_FAILURE] * 3, [("oscillating", 9)]),
        ([THERE, PASSING, BACK, FAILING, THERE, PASSING], []),
        ([edit("a.py", f"x = {n}", f"x = {n + 1}") for n in range(8)], []),
    ],
)
def test_a_loop_gets_one_warning_and_other_work_none(events, warnings):
    assert warned("progress", *events) == warnings


@pytest.mark.parametrize(
    ("text", "loops"),
    [
        ("Here is the plan. " + "I will open the file now. " * 30, True),
        ("Wait.\nLet me check the config.\n" * 12 + "Done.", True),
        ("and then I will look at it " * 30 + "and th", True),
        ("我现在查看构建文件。" * 30, True),
        ("I will open the file now. " * 3, False),
        ("".join(f"## Module {n}\nNo faults found.\n" for n in range(30)), False),
        ("The log:\n```\n" + "Connection refused, retrying.\n" * 30 + "```", False),
        ("| lint | passed |\n" * 30, False),
        ("=" * 400, False),
    ],
)
def test_a_message_that_repeats_itself(text, loops):
    assert bool(warned("progress.runaway_text", TurnEnd(text))) == loops


def test_repeats_that_the_user_asked_for_do_not_warn():
    assert warned("progress", Prompt("Write the motto 20 times"), TurnEnd("Measure twice, cut once. " * 20)) == []
