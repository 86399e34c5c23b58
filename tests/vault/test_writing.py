import hashlib
import json
import subprocess
import sys

import pytest

from tests.vault.vaults import add_beyin, beyin_calls, put
from touchjudge import Vault
from touchjudge.errors import InputError
from touchjudge.vault.index import Index
from touchjudge.vault.notes import read_note
from touchjudge.vault.selection import Selection
from touchjudge.vault.writing import create_note, file_receipt

WRITER = """
import sys
from pathlib import Path
from touchjudge import Vault
from touchjudge.errors import InputError
from touchjudge.vault.selection import Selection
from touchjudge.vault.writing import create_note
root = Path(sys.argv[1])
for name in ["shared", *(f"{sys.argv[2]}-{count}" for count in range(6))]:
    try:
        print(create_note(Selection(root), name, "zebra " * 2000 + "end", {}).path, flush=True)
    except InputError:
        assert name == "shared"
    Vault(root).search("zebra")
"""


def test_a_note_has_json_front_matter_and_its_text_as_written(root):
    text = "    indented\nPassword: must be rotated every 90 days\nSecretary: Jane\nSORT_KEY=created_at\nTOKEN=$TOKEN"
    written = create_note(Selection(root), "çay", text, {"title": "Çay", "tags": []})
    _, front, body = (root / "notes/çay.md").read_text("utf-8").split("---\n")
    assert (written.path, body) == ("notes/çay.md", f"{text}\n")
    assert list(json.loads(front)) == ["kind", "visibility", "title", "updated_at"]
    assert "must be rotated every 90 days\nSecretary: Jane\nSORT_KEY=created_at" in Vault(root).search("jane")[0].text


@pytest.mark.parametrize("line", ["password=hunter2222", "ghp_" + "Ab1" * 12, "mysql -u root -pS3cretPw9"])
def test_a_sure_secret_is_refused_by_its_line(root, line):
    put(root, "ref.md", "text")
    with pytest.raises(InputError, match="line 3 holds a secret") as refused:
        create_note(Selection(root), "a", f"One\r\n\r\n{line}", {})
    with pytest.raises(InputError, match="line 1 holds a secret"):
        file_receipt(root, line, ["ref.md"])
    with pytest.raises(InputError, match="title or tags"):
        create_note(Selection(root), "a", "text", {"title": line})
    assert line not in str(refused.value)
    assert [path.name for path in root.rglob("*.md")] == ["ref.md"]


@pytest.mark.parametrize("through_beyin", [False, True])
def test_front_matter_is_kept_to_the_letter(root, through_beyin):
    header = (
        f"Version: 1.10 # a comment\nzip: 01234\nat: 12:30\nn: {list(range(80))}\na: {{b: {{c: {{d: {{e: NO}}}}}}}}\n"
    )
    if through_beyin:
        add_beyin(root, ["codex"])
    note = read_note(root, create_note(Selection(root), "a", f"---\n{header}---\nBody", {"project": "shop"}).path)
    assert through_beyin or note.header.startswith(header)
    assert note.fields("version", "zip", "at", "project") == ["1.10", "01234", "12:30", "shop"]
    assert (note.front["n"], note.front["a"]) == (list(range(80)), {"b": {"c": {"d": {"e": "NO"}}}})


def test_a_request_for_privacy_is_never_overridden(root):
    with pytest.raises(InputError, match="meant to be private"):
        create_note(Selection(root), "a", "---\nvisibility: public\n---\nzebra", {"visibility": "private"})


def test_a_file_system_without_hard_links_is_written_and_never_overwritten(root, monkeypatch):
    def refuse(*_):
        raise PermissionError(1, "Operation not permitted")

    monkeypatch.setattr("os.link", refuse)
    put(root, "ref.md", "text")
    path = root / file_receipt(root, "First.", ["ref.md"], event_id="e").path
    with pytest.raises(InputError, match="already used"):
        file_receipt(root, "Second.", ["ref.md"], event_id="e")
    assert (list(path.parent.iterdir()), path.read_text().endswith("First.\n")) == ([path], True)


def test_front_matter_in_the_text_is_honoured(root):
    written = create_note(
        Selection(root), "a", "---\nvisibility: private\ndate: 2025-01-02\n---\nzebra", {"visibility": "internal"}
    )
    assert (written.hidden, read_note(root, written.path).body) == ("private", "zebra\n")


def test_a_name_or_an_id_that_is_taken_is_refused(root):
    first = put(root, "notes/a.md", "first", id="n1")
    with pytest.raises(InputError, match="never overwritten"):
        create_note(Selection(root), "a", "second", {})
    with pytest.raises(InputError, match="another note has the id n1"):
        create_note(Selection(root), "b", "second", {"id": "n1"})
    assert first.read_text().endswith("first")


@pytest.mark.parametrize(
    "path",
    [
        *("../out.md", "notes/../../out.md", "{home}/out.md", "~/out.md", "link/out.md", ".git/hooks/a.md", "..\\a.md"),
        *("receipts/a.md", "knowledge/v3/a.md", "notes/AGENTS.md", "a\0.md", "", "notes/", "x" * 300, "dangling/a"),
    ],
)
def test_a_note_cannot_leave_the_vault_or_take_a_reserved_name(root, home, path):
    (root / "link").symlink_to(home)
    (root / "dangling").symlink_to(home / "missing")
    with pytest.raises(InputError):
        create_note(Selection(root), path.format(home=home), "text", {})
    assert list(home.rglob("*.md")) == []


def test_a_receipt_is_in_beyins_format_and_can_be_repeated(root):
    put(root, "notes/ı.md", "text")
    for ref in ("notes/ı.md", str(root / "notes/ı.md")):
        written = file_receipt(root, "Done.\nLearned: none", [ref], event_id="e1", host="pi", session="s1")
    assert written.path == f"receipts/{hashlib.sha256(b'e1').hexdigest()}.md"
    session = hashlib.sha256(b"s1").hexdigest()[:24]
    created = read_note(root, written.path).field("created_at")
    assert (root / written.path).read_text("utf-8") == (
        '---\n{\n  "kind": "receipt",\n  "event_id": "e1",\n  "harness": "manual",\n'
        '  "refs": [\n    "notes/ı.md"\n  ],\n'
        f'  "visibility": "internal",\n  "created_at": "{created}",\n  "session": "{session}",\n'
        '  "client": "pi"\n}\n---\n'
        "Done.\nLearned: none\n"
    )
    with pytest.raises(InputError, match="already used"):
        file_receipt(root, "Something else.", ["notes/ı.md"], event_id="e1")


@pytest.mark.parametrize("refs", [[], ["notes/missing.md"], ["../project/a.md"]])
def test_a_receipt_needs_a_file_of_the_vault(root, project, refs):
    put(project, "a.md", "text")
    with pytest.raises(InputError):
        file_receipt(root, "Done.", refs)


@pytest.mark.parametrize(
    ("taken", "host", "used"),
    [
        (["codex", "claude", "pi"], "pi", "pi"),
        (["codex", "claude"], "claude-code", "claude"),
        (["codex", "manual"], "opencode", "manual"),
        (["claude", "codex"], "pi", "codex"),
    ],
)
def test_with_beyin_writes_go_through_it_under_a_name_that_it_takes(root, taken, host, used):
    script = add_beyin(root, taken)
    before = script.read_bytes()
    note = create_note(Selection(root), "a", "Some text.", {})
    receipt = file_receipt(root, "Done.", [note.path], host=host)
    first, second = beyin_calls(root)
    assert (first["command"], first["text"], second["harness"]) == ("note-create", "Some text.", used)
    assert (root / receipt.path).exists()
    assert script.read_bytes() == before


def test_beyins_refusal_is_passed_on(root):
    add_beyin(root, ["codex"])
    assert create_note(Selection(root), "elsewhere/a.md", "text", {}).path == "notes/elsewhere/a.md"
    put(root, "beyin.py", """raise SystemExit('{"error": "conflict"}')""")
    with pytest.raises(InputError, match="refused `note-create`: conflict"):
        create_note(Selection(root), "b.md", "text", {})
    with pytest.raises(InputError, match="cannot start /no/python"):
        create_note(Selection(root), "a.md", "text", {}, "/no/python")


def test_eight_writers_with_one_killed_lose_and_tear_nothing(root):
    commands = [[sys.executable, "-c", WRITER, root, f"w{number}"] for number in range(8)]
    writers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for command in commands]
    promised = [writers[0].stdout.readline().strip() for _ in range(3)]
    writers[0].kill()
    promised += [path for writer in writers for path in writer.communicate()[0].split()]
    files = {str(file.relative_to(root)): file.read_text() for file in root.rglob("*.md")}
    assert [writer.returncode for writer in writers[1:]] == [0] * 7
    assert promised.count("notes/shared.md") == 1
    assert set(promised) <= set(files)
    assert all(text.endswith(" end\n") for text in files.values())
    assert {hit.path for hit in Vault(root).search("zebra", limit=99)} == set(files)
    assert Index(Selection(root)).read(lambda db: db.execute("PRAGMA integrity_check").fetchall()) == [("ok",)]
