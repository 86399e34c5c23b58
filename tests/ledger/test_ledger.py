import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.steps import call, edit, read, shell, write
from touchjudge.events import Prompt, ToolResult, UserShell
from touchjudge.ledger.ledger import MAX_CHANGES, MAX_RUNS, MAX_STEPS, Ledger
from touchjudge.ledger.syntax import same_code
from touchjudge.state import SessionState

PASSING = shell("pytest", "3 passed in 0.1s")


def after(*events):
    ledger = Ledger(folder="/p")
    for event in events:
        ledger.update(event)
    return ledger


@pytest.mark.parametrize(
    ("change", "stale"),
    [
        (edit("src/a.py"), True),
        (write("src/b.py", "x = 1"), True),
        (shell("sed -i s/1/2/ src/a.py"), True),
        (edit("/p/.claude/worktrees/x/src/a.py"), False),
        (edit("README.md"), False),
        (edit("package.json", '  "version": "1.2.0",', '  "version": "1.3.0",'), False),
        (edit("package.json", '  "react": "18.2.0",', '  "react": "19.0.0",'), True),
        (write("/tmp/try/a.py", "x = 1"), False),
        (shell("rm -rf dist __pycache__"), False),
        (shell("echo x > /tmp/notes.py"), False),
        (edit("src/a.py", "x = 1", "x = 1  # why"), False),
        (ToolResult(edit("src/a.py").call, "String to replace not found", is_error=True), False),
    ],
)
def test_what_makes_a_run_stale(change, stale):
    ledger = after(PASSING, change)
    assert ledger.is_stale(ledger.runs[0]) is stale


@pytest.mark.parametrize(
    ("task", "new", "stale"),
    [
        ("The docstring of total is out of date", "rounds half up", False),
        ("The docstring of total is out of date", "return round(total)", True),
        ("The banner of the shop is out of date", "rounds half up", True),
    ],
)
def test_words_cut_from_a_comment_are_not_code(task, new, stale):
    ledger = after(Prompt(task), PASSING, edit("a.py", "rounds down always", new))
    assert ledger.is_stale(ledger.runs[0]) is stale


def test_a_comment_does_not_hide_the_code_edit_before_it():
    ledger = after(PASSING, edit("a.py"), edit("a.py", "y", "y # why"))
    assert ledger.is_stale(ledger.runs[0])


def test_a_subagents_work_keeps_its_order():
    ledger = after(edit("a.py"))
    ledger.adopt(after(PASSING, edit("b.py"), PASSING))
    assert [ledger.is_stale(run) for run in ledger.runs] == [True, False]


def test_the_users_own_run_is_evidence_but_no_step():
    ledger = after(UserShell("pytest", "1 failed in 0.1s", 1))
    assert (ledger.runs[0].outcome, ledger.recent) == ("failed", [])


def test_a_short_reply_continues_the_task():
    ledger = after(Prompt("Fix the rounding in the cart total"), Prompt("yes, go on"), Prompt("hook text", typed=False))
    assert (ledger.task, ledger.turns) == ("Fix the rounding in the cart total\nyes, go on", 2)


def test_of_a_hosts_own_prompts_only_a_command_with_a_request_begins_a_turn():
    texts = ("<environment_context>x", "/review the cart total for rounding", "<task-notification>x", "/model opus")
    ledger = after(*(Prompt(text, typed=False) for text in texts))
    assert (ledger.task, ledger.turns) == (texts[1], 1)


def test_a_long_session_stays_bounded_and_keeps_its_last_test_run():
    ledger = after(PASSING, *(each for n in range(400) for each in (edit(f"f{n}.py"), shell(f"python s{n}.py"))))
    assert (len(ledger.recent), len(ledger.runs), len(ledger.changes)) == (MAX_STEPS, MAX_RUNS, MAX_CHANGES)
    assert ledger.runs[0].kind == "test"


@pytest.mark.parametrize(
    ("result", "failed"),
    [
        (shell("grep -r nothing .", "", 1), False),
        (shell("git diff --exit-code", "-a\n+b", 1), False),
        (shell("grep x missing.py", "grep: missing.py: No such file or directory", 2), True),
        (shell("cat missing.py | head", "cat: missing.py: No such file or directory"), True),
        (shell("cat app.log", "Traceback (most recent call last):\nValueError: no"), False),
        (shell("docker logs web", "Error: lost connection"), False),
        (shell("python app.py | tail", "Traceback (most recent call last):\nValueError: no"), True),
        (shell("pytest -s", "Error: logged on purpose\n2 passed in 0.1s"), False),
        (shell("git show nope | head", "fatal: bad revision 'nope'"), True),
        (shell("git show nope || echo absent", "fatal: bad revision 'nope'\nabsent"), False),
        (shell("curl -s localhost/x", '{"error": "invalid_token"}'), True),
        (shell("sbt compile | tail", "[error] one error found\n[error] Total time: 3 s"), True),
        (shell("tox | tail -1", "  evaluation failed :( (9.1 seconds)"), True),
        (shell("./site.sh | tail", "3 pages failed to render\nretried them\nDone"), False),
        (shell("./site.sh", "3 pages failed to render"), False),
        (shell("./site.sh | tail", "warning: failed to read the cache"), False),
        (shell("helm lint . | tail", "2 chart(s) linted, 0 chart(s) failed"), False),
        (shell("make test | tail", "Success: 4\nFailed: 0"), False),
        (shell("node app.js 2>&1 | tail -3", "}\n\nNode.js v22.1.0"), True),
        (shell("cat a.json | jq .a.b | head", "jq: error (at <stdin>:1): Cannot index number"), True),
        (shell("pip install x 2>&1 | tail", "ERROR: the resolver has doubts\nSuccessfully installed x-1.0"), False),
        (shell('./cli --bad; echo "exit $? (expected 2)"', "error: unknown flag\nexit 2 (expected 2)"), False),
        (shell('./cli; echo "Expected: 2 rows"', "error: no database\nExpected: 2 rows"), True),
        (shell("cargo clippy 2>&1 | grep -c error", "0", 1), False),
        (shell("go build ./... && grep -c TODO main.go", "0", 1), False),
        (read("errors.py", "Error: this is content"), False),
        (ToolResult(call("mcp__db__query", sql="x"), '{"ok": false}'), True),
        (ToolResult(call("Bash", command="make"), "Exit code: 2\nWall time: 1 seconds\nOutput:\nno"), True),
    ],
)
def test_failure(result, failed):
    assert bool(after(result).recent[-1].failure) is failed


@pytest.mark.parametrize(
    ("path", "old", "new", "same"),
    [
        ("a.py", "f(a, b)", "f(\n    a,\n    b,\n)", True),
        ("a.py", "x = 'a'", 'x = "a"', True),
        ("a.py", 'def f():\n    """Old."""\n    g()', 'def f():\n    """New."""\n    g()', True),
        ("a.py", "if a:\n    b()\nc()", "if a:\n    b()\n    c()", False),
        ("a.py", "x = '# a'", "x = '# b'", False),
        ("a.go", "x := 1 // old", "/* new */\n\tx := 1", True),
        ("a.ts", "f('http://a')", "f('http://b')", False),
        ("a.ts", "f()", "// f()", False),
        ("a.ts", "f()\n/* a\nold */", "f()\n/* a\nnew */", True),
        ("a.ts", "f()\nx = `\n// a`", "f()\nx = `\n// b`", False),
    ],
)
def test_comments_and_layout_are_not_code(path, old, new, same):
    assert same_code(path, old, new) is same


LINES = [
    "3 passed",
    "Tests: ",
    "9" * 5000,
    " failed",
    "Ran ",
    "--- FAIL: ",
    "\n",
    "Exit code ",
    "\x1b[",
    "\ud800",
    "ok  ",
]


@given(st.sampled_from(["pytest", "make ci", "a; echo $?", "cat x", ""]), st.lists(st.sampled_from(LINES) | st.text()))
def test_any_output_leaves_a_ledger_that_can_be_stored(command, pieces):
    state = SessionState(after(shell(command, "".join(pieces))))
    assert SessionState.decode(state.encode()).ledger == state.ledger
