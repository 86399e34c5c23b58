import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import touchjudge
from tests.transcripts import call, result, save, user
from touchjudge.events import Edit
from touchjudge.ledger.shell import parse
from touchjudge.ledger.shell.powershell import as_bash, from_powershell

OLD, NEW, OTHER = "migrations/1.sql", "migrations/2.sql", "notes.txt"
WRITES = {
    r"Set-Content migrations\1.sql 'x'": [Edit(OLD, new="x", whole=True)],
    r"set-content -Encoding utf8 -Val 'it''s', b -LiteralPath '.\migrations\1.sql'": [
        Edit(OLD, new="it's\nb", whole=True)
    ],
    "@'\na; (b)\n'@ | Set-Content -Path:notes.txt": [Edit(OTHER, new="a; (b)", whole=True)],
    r'"a`nb" | Out-File -Append -FilePath notes.txt': [Edit(OTHER, new="a\nb")],
    r"Write-Output x | Out-File migrations\2.sql -NoNewline": [Edit(NEW, new="x", whole=True)],
    r"(Get-Content notes.txt) -replace 'o','n' | Set-Content notes.txt": [Edit(OTHER)],
    "$p = 'migrations\\1.sql'\n$t = 'x'\n$t | Add-Content $p": [Edit(OLD, new="x")],
    "$p='notes.txt'; Clear-Content $p": [Edit(OTHER, whole=True)],
    r"Remove-Item -Force migrations\1.sql, notes.txt -ErrorAction Stop": [
        Edit(OLD, deleted=True),
        Edit(OTHER, deleted=True),
    ],
    r"if (Test-Path notes.txt) { Remove-Item notes.txt -Confirm:$false }": [Edit(OTHER, deleted=True)],
    r"Set-Location migrations; del 1.sql": [Edit(OLD, deleted=True)],
    r"Remove-Item (Join-Path migrations 1.sql)": [Edit(OLD, deleted=True)],
    r"Rename-Item migrations\1.sql -NewName 2.sql": [Edit(OLD, deleted=True), Edit(NEW)],
    r"Move-Item -Destination migrations\2.sql -Path notes.txt": [Edit(OTHER, deleted=True), Edit(NEW)],
    "Copy-Item notes.txt `\n  migrations\\2.sql # Remove-Item notes.txt": [Edit(NEW)],
    r"New-Item -ItemType File -Path migrations -Name 2.sql -Value x | Out-Null": [Edit(NEW, new="x", whole=True)],
    r"[IO.File]::WriteAllText('notes.txt', 'x')": [Edit(OTHER, new="x", whole=True)],
    r"echo x > migrations\1.sql": [Edit(OLD, new="x", whole=True)],
    r"pwsh -NoProfile -Command 'Remove-Item migrations\1.sql'": [Edit(OLD, deleted=True)],
    r"New-Item -ItemType Directory out 2>$null": [],
    r"Remove-Item notes.txt -WhatIf": [],
    r"$env:A = 'b'; Remove-Item Env:A": [],
    r"Get-Content notes.txt | Select-String 'Set-Content a' > $null": [],
}


@pytest.mark.parametrize("line", WRITES)
def test_what_a_line_writes(line):
    assert list(parse(line).edits) == WRITES[line]


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
def test_powershell_itself_changes_the_same_files(home):
    def files(folder):
        return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*.*")}

    script, before = [], {OLD: "old\n", OTHER: "old\n"}
    for number, line in enumerate(WRITES):
        (folder := Path(str(number)).absolute()).joinpath("migrations").mkdir(parents=True)
        for path, text in before.items():
            (folder / path).write_text(text)
        script += [f"Set-Location '{folder}'; [Environment]::CurrentDirectory = '{folder}'", line]
    (home / "all.ps1").write_text("\n".join(script))
    subprocess.run(["pwsh", "-NoProfile", "-File", home / "all.ps1"], check=True, timeout=120)
    for number, line in enumerate(WRITES):
        after, edits = files(Path(str(number))), parse(line).edits
        assert {path for path in before | after if before.get(path) != after.get(path)} == {e.path for e in edits}, line
        for edit in edits:
            assert edit.deleted == (edit.path not in after), line
            assert not edit.whole or after[edit.path].strip() == edit.new, line


@pytest.mark.parametrize(
    ("line", "last"),
    [
        (r"$env:CI='1'; & '.\.venv\Scripts\python.exe' -m pytest tests\a.py", ("pytest", ("tests/a.py",))),
        (r".\.venv\Scripts\ruff.exe check --select E,F src\app", ("ruff", ("check", "--select", "E,F", "src/app"))),
        (r"$out = git push --force 2>&1", ("git", ("push", "--force"))),
        (r"Remove-Item -Recurse -Force build", ("rm", ("-rf", "build"))),
        (r"cmd /c 'rd /s /q build\out'", ("rm", ("-rf", "build/out"))),
    ],
)
def test_what_a_line_runs(line, last):
    command = parse(line).commands[-1]
    assert (command.program, command.arguments, command.decides) == (*last, True)


@pytest.mark.parametrize(
    "line",
    [
        "cat > a.ps1 <<'END'\nRemove-Item notes.txt\nEND",
        "python - <<END\nx = 1; del x\nEND",
        'git commit -m "Fix it\n\nSet-Content was slow"',
        "grep -r Remove-Item . && git cat-file -p HEAD",
        "sleep 1 & ./serve --out-file a",
    ],
)
def test_bash_that_only_mentions_powershell_stays_bash(line):
    assert from_powershell(line) is None


def test_bash_keeps_its_escapes():
    assert parse(r"\rm a\ b app/\[id\].ts a\.b").commands[0].arguments == ("a b", "app/[id].ts", "a.b")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("PowerShell", {"command": r"Set-Content migrations\1.sql 'x'"}),
        ("PowerShell", {"command": r"Remove-Item C:\work\app\migrations\1.sql"}),
        ("Bash", {"command": r'rm "migrations\1.sql"'}),
        ("Write", {"file_path": r"migrations\1.sql", "content": "x"}),
    ],
)
def test_a_rule_holds_in_a_session_on_windows(tool, arguments):
    rows = [user("Fix it", cwd=r"C:\work\app"), call("c", tool, arguments), result("c", "", cwd=r"C:\work\app")]
    (report,) = touchjudge.audit(save("s", rows), constraints=["Never change files in migrations/"])
    assert [finding.check for finding in report.findings] == ["edit.violates_constraint"]


PIECES = [*WRITES, *"'\"`(){}|;&>,#$=\\\n ", "@'\n", "<#", "$a", "-Path", "Rename-Item", "New-Item", "-Name", "2>"]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_nothing_that_follows_hides_a_write(pieces):
    assert Edit("first", deleted=True) in parse(as_bash("Remove-Item first\n" + "".join(pieces))).edits


@pytest.mark.parametrize("piece", ["(", "{ a }", '$a = "$a$a$a"\n', "a;", "a|", "'", "<#", "@'\n"])
def test_a_huge_line_stays_bounded(piece):
    assert len(parse("$a = 'aa'; Get-Item a\n" + piece * 40_000).commands) <= 2000
