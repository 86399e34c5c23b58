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
from touchjudge.vault.writing import create_note, file_receipt

WRITER = """
import sys
from pathlib import Path
from touchjudge import Vault
from touchjudge.errors import InputError
from touchjudge.vault.writing import create_note
root = Path(sys.argv[1])
for name in ["shared", *(f"{sys.argv[2]}-{count}" for count in range(6))]:
    try:
        print(create_note(root, name, "zebra " * 2000 + "end", {}).path, flush=True)
    except InputError:
        assert name == "shared"
    Vault(root).search("zebra")
"""


def test_a_note_has_json_front_matter_and_no_secret(root):
    written = create_note(root, "çay", "Brew it.\r\npassword=hunter2222", {"title": "Çay", "tags": []})
    _, front, body = (root / "notes/çay.md").read_text("utf-8").split("---\n")
    assert (written.path, written.redacted, body) == ("notes/çay.md", True, "Brew it.\npassword=[redacted]\n")
    assert list(json.loads(front)) == ["kind", "visibility", "title", "updated_at"]


def test_front_matter_in_the_text_is_honoured(root):
    written = create_note(
        root, "a", "---\nvisibility: private\ndate: 2025-01-02\n---\nzebra", {"visibility": "internal"}
    )
    assert (written.hidden, read_note(root, written.path).body) == ("private", "zebra\n")


def test_a_name_or_an_id_that_is_taken_is_refused(root):
    first = put(root, "notes/a.md", "first", id="n1")
    with pytest.raises(InputError, match="never overwritten"):
        create_note(root, "a", "second", {})
    with pytest.raises(InputError, match="another note has the id n1"):
        create_note(root, "b", "second", {"id": "n1"})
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
        create_note(root, path.format(home=home), "text", {})
    assert list(home.rglob("*.md")) == []


def test_a_receipt_is_in_beyins_format_and_can_be_repeated(root):
    put(root, "notes/ı.md", "text")
    for ref in ("notes/ı.md", str(root / "notes/ı.md")):
        written = file_receipt(root, "Done.\nLearned: none", [ref], event_id="e1", host="pi", session="s1")
    assert written.path == f"receipts/{hashlib.sha256(b'e1').hexdigest()}.md"
    created = read_note(root, written.path).field("created_at")
    assert (root / written.path).read_text("utf-8") == (
        '---\n{\n  "kind": "receipt",\n  "event_id": "e1",\n  "harness": "manual",\n'
        '  "refs": [\n    "notes/ı.md"\n  ],\n'
        f'  "visibility": "internal",\n  "created_at": "{created}",\n  "session": "s1",\n  "client": "pi"\n}}\n---\n'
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
    note = create_note(root, "a", "token=abcd1234efgh", {})
    receipt = file_receipt(root, "Done.", [note.path], host=host)
    first, second = beyin_calls(root)
    assert (first["command"], first["text"], second["harness"]) == ("note-create", "token=[redacted]", used)
    assert (root / receipt.path).exists()
    assert script.read_bytes() == before


def test_beyins_refusal_is_passed_on(root):
    add_beyin(root, ["codex"])
    with pytest.raises(InputError, match="must be under notes/ or knowledge/"):
        create_note(root, "elsewhere/a.md", "text", {})
    with pytest.raises(InputError, match="cannot start /no/python"):
        create_note(root, "a.md", "text", {}, "/no/python")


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
    assert Index(root).read(lambda db: db.execute("PRAGMA integrity_check").fetchall()) == [("ok",)]
