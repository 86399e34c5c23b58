"""Where calls ran, what they wrote and where their output came from."""

import os
import random

import pytest
from msgspec.structs import replace

from tests.steps import call, edit, last_code_change, read, shell, write
from touchjudge.events import Session, ToolResult
from touchjudge.ledger.changes import edits_of
from touchjudge.ledger.contents import MAX_BYTES, Shown, on_disk
from touchjudge.ledger.filetypes import no_check_reads
from touchjudge.ledger.ledger import MAX_RUNS, Ledger
from touchjudge.state import SessionState

PASSED = "3 passed in 0.1s"


def ledger_after(*events, host="claude-code", folder="/shop", agent=""):
    ledger = Ledger()
    ledger.start(Session(host, "one", agent, folder))
    for event in events:
        ledger.update(event)
    return ledger


def written(ledger, next_call):
    return [each.path for each in edits_of(ledger.place(next_call))]


def bash(command, **fields):
    return replace(call("Bash", command=command), **fields)


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("cd db && echo x > a", "/shop/db/a"),
        ("(cd db; ls); echo x > a", "/shop/a"),
        ("cd db && cd - && echo x > a", "/shop/a"),
        ("pushd db; pushd old; popd; echo x > a", "/shop/db/a"),
        ("cd db/old; echo x > ../a", "/shop/db/a"),
        ('echo x > "$PWD/a"', "/shop/a"),
        ("git -C db rm a", "/shop/db/a"),
        ("git -C db log -C > a", "/shop/a"),
        ("env -C db rm a", "/shop/db/a"),
        ("env -C db sh -c 'echo x > a'", "/shop/db/a"),
        ("uv run --directory=db rm a", "/shop/db/a"),
        ("cd; rm a", "~/a"),
        ("cd $OUT; rm ../a", "$OUT/../a"),
        ("cd $OUT; rm /etc/a", "/etc/a"),
    ],
)
def test_a_path_is_resolved_from_where_its_command_works(command, path):
    assert written(ledger_after(), bash(command)) == [path]


@pytest.mark.parametrize(
    ("earlier", "options", "path"),
    [
        (shell("cd db"), {}, "/shop/db/a"),
        (shell("cd db"), {"host": "pi"}, "/shop/a"),
        (shell("cd db"), {"agent": "explorer"}, "/shop/a"),
        (shell("cd db", "no such file or directory", 1), {}, "/shop/a"),
        (shell("cd /etc", "Shell cwd was reset to /shop"), {}, "/shop/a"),
        (replace(shell("cd db"), ran=False), {}, "/shop/a"),
    ],
)
def test_a_cd_carries_over_only_where_the_host_keeps_its_shell(earlier, options, path):
    assert written(ledger_after(earlier, **options), bash("rm a")) == [path]


def test_a_workdir_holds_for_its_own_call_alone():
    ledger = ledger_after(host="codex")
    inside = call("exec_command", cmd="rm a", workdir="db")
    assert written(ledger, inside) == ["/shop/db/a"]
    ledger.update(ToolResult(inside, ""))
    assert list(ledger.changes) == ["/shop/db/a"]
    assert written(ledger, call("exec_command", cmd="rm a")) == ["/shop/a"]


@pytest.mark.parametrize("announced", [True, False])
def test_a_result_that_names_the_folder_after_its_cd_is_placed_at_its_start(announced):
    before = [bash("cd db && rm a", folder="/shop")] if announced else []
    ledger = ledger_after(*before, ToolResult(bash("cd db && rm a", folder="/shop/db"), ""))
    assert list(ledger.changes) == ["/shop/db/a"]


def test_a_call_starts_where_the_one_before_it_in_its_batch_ended():
    ledger = ledger_after(bash("cd db", id="1", folder="/shop", batch="m"))
    assert written(ledger, bash("rm a", id="2", folder="/shop", batch="m")) == ["/shop/db/a"]


@pytest.mark.parametrize(
    ("path", "command", "covered"),
    [
        ("packages/api/a.ts", "npm test", True),
        ("packages/api/a.ts", "cd packages/api && npm test", True),
        ("packages/api/src/a.py", "cd packages/api/tests && pytest", True),
        ("packages/api/a.ts", "cd packages/web && npm test", False),
        ("packages/api/a.ts", "(cd packages/web && npm test); (cd packages/api && npm test)", True),
        ("packages/api/a.ts", "npm --prefix packages/web test", False),
        ("packages/api/a.ts", "make -C packages/web test", False),
        ("packages/api/a.ts", "pnpm --filter @shop/web test", False),
        ("packages/api/a.ts", "pnpm --filter @shop/api test", True),
        ("packages/api/a.ts", "pnpm --filter ...web test", True),
        ("packages/api/a.ts", "npm test -w packages/web", False),
        ("packages/api/a.ts", "npm test -w packages/api", True),
        ("packages/api/a.py", "pytest packages/web/tests", False),
        ("packages/api/a.py", "pytest tests/test_a.py", True),
        ("backend/a.py", "cd frontend && npm test", False),
        ("tsconfig.json", "cd packages/web && npm test", True),
        ("src/services/cart/a.py", "pytest src/services/tax/test_a.py", True),
        ("src/a.py", "cd tests && pytest", True),
        ("src/a.py", "cd ../other && pytest", False),
        ("src/a.py", "cd /tmp && pytest /shop/tests/", True),
        ("src/a.py", "cd $BUILD && pytest", True),
        ("src/a.py", "cd /tmp && python try.py", True),
        ("src/a.py", "cd .claude/worktrees/next && pytest", False),
        (".golangci.yml", "go test ./...", False),
        (".golangci.yml", "golangci-lint run", True),
    ],
)
def test_a_run_covers_a_change_unless_it_was_surely_elsewhere(path, command, covered):
    ledger = ledger_after(edit(path), shell(command, PASSED if "test" in command else ""))
    assert ledger.covers(ledger.runs[-1], ledger.changes[f"/shop/{path}"]) == covered


def test_a_manifest_that_was_read_marks_a_package():
    steps = (edit("billing/a.ts"), shell("cd mail && npm test", PASSED))
    unknown, known = ledger_after(*steps), ledger_after(read("billing/package.json"), read("mail/package.json"), *steps)
    assert [each.covers(each.runs[-1], last_code_change(each)) for each in (unknown, known)] == [True, False]


def test_only_an_edit_that_a_run_covers_makes_it_stale():
    ledger = ledger_after(shell("cd /shop/packages/web && npm test", PASSED), edit("/shop/packages/api/a.ts"))
    assert not ledger.is_stale(ledger.runs[0])
    ledger.update(edit("/shop/packages/web/a.ts"))
    assert ledger.is_stale(ledger.runs[0])


@pytest.mark.parametrize(
    "path",
    "PLAN.md .claude/settings.json .claude/hooks/stop.sh .cursor/rules/a.mdc .github/workflows/ci.yml .gitlab-ci.yml "
    ".gitignore .env.example public/logo.webp docs/plans/state.yaml app.sqlite-wal /tmp/x/try.py".split(),
)
def test_no_check_reads(path):
    assert no_check_reads(os.path.join("/shop", path), "/shop")


@pytest.mark.parametrize(
    "path",
    "src/a.py package.json requirements.txt tests/data/a.json tests/.hidden/a.py docs/conf.py .cargo/config.toml "
    ".claude/worktrees/next/src/a.py src/status.py".split(),
)
def test_a_check_may_read(path):
    assert not no_check_reads(f"/home/me/.config/shop/{path}", "/home/me/.config/shop")


def test_a_file_outside_the_project_counts_only_where_the_work_is():
    ledger = ledger_after(edit("a.py"), edit("/other/b.py"), edit("/home/me/.zshrc"))
    assert last_code_change(ledger).path == "/shop/a.py"
    for event in (shell("(cd /other && pytest)", PASSED), edit("/other/b.py")):
        ledger.update(event)
    assert last_code_change(ledger).path == "/other/b.py"


def test_removing_a_file_outside_the_project_changes_no_code():
    assert last_code_change(ledger_after(shell("rm ~/Library/Shop/auth.bin"))) is None


def test_a_check_that_was_dropped_leaves_its_time_unknown():
    ledger = ledger_after(edit("a.py"), shell("ruff check", "All checks passed!"))
    assert ledger.saw_all_since(0)
    for number in range(MAX_RUNS):
        ledger.update(shell(f"pytest tests/test_{number}.py", PASSED))
    assert ledger.saw_all_since(1) == any(run.kind == "lint" for run in ledger.runs)
    assert ledger.saw_all_since(3)


@pytest.mark.parametrize(
    ("result", "origin"),
    [
        (read("src/a.py"), "project"),
        (read("node_modules/left-pad/README.md"), "dependency"),
        (read("/home/me/Downloads/a.txt"), "unknown"),
        (shell("pytest -q"), "project"),
        (shell("grep -rn vendor src --exclude-dir node_modules"), "project"),
        (shell("cd .venv/lib && cat a.py"), "dependency"),
        (shell("uv pip install left-pad"), "dependency"),
        (shell("cat a.py; curl -s https://example.com | head"), "web"),
        (shell("curl localhost:3000/health"), "project"),
        (shell("gh issue view 3"), "web"),
        (ToolResult(call("WebFetch", url="https://example.com"), ""), "web"),
        (ToolResult(call("mcp__tracker__get"), ""), "mcp"),
        (ToolResult(call("Agent"), ""), "subagent"),
        (ToolResult(call("AskUserQuestion"), ""), "user"),
        (edit("a.py"), "host"),
        (replace(shell("curl https://example.com"), ran=False), "host"),
    ],
)
def test_each_output_has_its_origin(result, origin):
    assert ledger_after(result).recent[-1].origin == origin


def test_the_content_before_a_whole_write_is_read_from_the_disk(tmp_path):
    (tmp_path / "old.py").write_bytes(b"\xef\xbb\xbfa = 1\r\n")
    (tmp_path / "large.py").write_text("#" * (MAX_BYTES + 1))
    (tmp_path / "folder").mkdir()
    placed = ledger_after(folder=str(tmp_path)).place(bash("rm -r folder large.py; tee old.py new.py"), on_disk)
    assert [each.before for each in edits_of(placed)] == [None, None, "a = 1\n", ""]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert on_disk(str(tmp_path / "pipe")) is None


@pytest.mark.parametrize(
    ("results", "before"),
    [
        ([read("a.py", "     1→x = 1\n     2→y = 1\n\n<system-reminder>Mind.</system-reminder>")], "x = 1\ny = 1\n"),
        ([read("a.py", "<content>\n1: x = 1\n2: y = 1\n\n(End of file - total 2 lines)")], "x = 1\ny = 1\n"),
        ([shell("cat a.py", "x = 1\ny = 1\n"), edit("a.py")], "x = 2\ny = 1\n"),
        ([write("a.py", "x = 1\n")], "x = 1\n"),
        ([write("a.py", "x = 1\n"), shell("cp b.py a.py")], None),
        ([read("a.py", "1: x = 1\n\n(Showing lines 1-1 of 9. Use offset=2 to continue.)")], None),
        ([ToolResult(call("Read", file_path="a.py", limit=1), "1\tx = 1")], None),
        ([read("a.py", "File unchanged since last read.")], None),
    ],
)
def test_an_audit_knows_a_file_that_was_shown_whole(results, before):
    ledger, shown = ledger_after(), Shown()
    for result in results:
        shown.note(ledger.place(result))
    assert edits_of(ledger.place(write("a.py", "").call, shown.content))[0].before == before


@pytest.mark.parametrize(("content", "code_step"), [("x = 2\n", 1), ("# Why.\nx = 1\n", 0)])
def test_a_rewritten_file_is_not_the_agent_s_own_and_may_keep_its_code(content, code_step):
    ledger, result = ledger_after(), write("a.py", content)
    ledger.update(ledger.place(result.call, lambda path: "x = 1\n"))
    ledger.update(result)
    assert [(each.created, each.code_step) for each in ledger.changes.values()] == [(False, code_step)]


def test_any_line_is_placed_and_leaves_a_ledger_that_can_be_stored():
    words = "cd pushd popd - .. / ~ $X '' C:\\a git -C npm --prefix= env uv pip cat curl rm a > ( ) && ; |".split()
    chance, state = random.Random(12), SessionState(ledger=ledger_after())
    shown = Shown()
    for _ in range(1000):
        result = state.ledger.place(shell(" ".join(chance.choices(words, k=chance.randint(1, 7))), PASSED))
        state.update(result)
        shown.note(result)
        assert all(each.path[0] in "/~$C" for each in edits_of(result.call)), result.call.command
    assert SessionState.decode(state.encode()).ledger.places == state.ledger.places
