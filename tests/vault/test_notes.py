import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.vault.vaults import put
from touchjudge.vault.notes import MAX_NOTE_BYTES, Note, read_note
from touchjudge.vault.passages import PASSAGE_CHARS, passages
from touchjudge.vault.privacy import may_leave, why_hidden


@pytest.mark.parametrize(
    "text",
    [
        '---\n{"id": "n1", "tags": ["a"]}\n---\nBody\n',
        '---\n{\n\t"id": "n1",\n\t"tags": ["a"]\n}\n---\nBody\n',
        "---\nid: n1\ntags:\n  - a\n---\n\nBody\n",
        "\ufeff---\r\nID: n1\r\nTags: [a]\r\n--- \r\nBody\r\n",
        "\n\n---\nid: n1\ntags: a\n...\nBody\n",
    ],
)
def test_front_matter_reads_the_same_however_it_is_saved(root, text):
    (root / "a.md").write_bytes(text.encode())
    note = read_note(root, "a.md")
    assert (note.id, note.fields("tags"), note.body, note.fault) == ("n1", ["a"], "Body\n", "")


def test_a_note_with_no_front_matter_gets_beyins_default_id(root):
    put(root, "a.md", "# Title\n\nBody\n\n---\n\nMore")
    note = read_note(root, "a.md")
    assert (note.id, note.title) == ("md-fecccc97532467adbf93017b", "Title")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"---\ntags: [open\n---\n", "neither JSON nor YAML"),
        (b"---\nx: !!python/object/apply:os.getcwd []\n---\n", "neither JSON nor YAML"),
        (b"---\ntags: " + b"[" * 30_000 + b"\n---\n", "nest"),
        (b"---\nvisibility: private\n", "no closing"),
        (b"---\n- a\n---\n", "not a set of keys"),
        ("ışık".encode("cp1254"), "not UTF-8"),
        ("note".encode("utf-16"), "not UTF-8"),
        (b"<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n", "merge-conflict"),
        (b"a" * (MAX_NOTE_BYTES + 1), "larger than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_note_that_cannot_be_read_says_why_and_stays_hidden(root, data, cause):
    (root / "a.md").write_bytes(data)
    note = read_note(root, "a.md")
    assert cause in note.fault
    assert why_hidden(note)
    assert not may_leave(note)


@given(st.lists(st.sampled_from([*"[]{}:-&*!|>\"'#?\n ", "a", "tags", "status", "1", "!!int ", "<<", "---\n"])))
def test_no_front_matter_raises(root, pieces):
    put(root, "a.md", f"---\n{''.join(pieces)}\n---\nBody")
    note = read_note(root, "a.md")
    assert note.id
    assert not note.fault or why_hidden(note) == "unreadable"


@given(st.lists(st.sampled_from(["word ", "\n", "\n\n", "# Head\n", "x" * 900, "句。"]), max_size=200).map("".join))
def test_passages_are_bounded_and_lose_nothing(body):
    found = passages(Note("a.md", body=body))
    assert max(map(len, found)) <= PASSAGE_CHARS + 122
    assert "".join("".join(found).split()) == "".join(body.split())
