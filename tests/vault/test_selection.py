"""Which notes are found, which are hidden, and what the user is told about that."""

import json

import pytest

from tests.vault.vaults import add_beyin, put
from touchjudge import Vault
from touchjudge.vault.index import Index
from touchjudge.vault.recall import recall
from touchjudge.vault.selection import Selection


def found(root):
    return sorted(hit.path for hit in Vault(root).search("zebra", limit=99))


@pytest.mark.parametrize(
    "front", ["tags: #private", "tags: work #private", "tags:\n  - #private", "tags: #work, Private", "x: 1 #private"]
)
def test_a_private_tag_that_yaml_takes_for_a_comment_hides_the_note(root, front):
    put(root, "a.md", f"---\n{front}\n---\nzebra")
    assert found(root) == []


@pytest.mark.parametrize(
    "text",
    [
        "---\ntitle: Postgres: why\n---\nzebra",
        "---\ncreated: {{date}}\ntags:\n  - a\n---\nzebra",
        "---\ntitle: [WIP] one\n---\nzebra",
        "zebra\n\n```js\nclass A { #private = 1 }\n```",
        "zebra has a `x #private` field",
    ],
)
def test_ordinary_notes_are_found(root, text):
    put(root, "a.md", text)
    assert found(root) == ["a.md"]


def test_beyins_reserved_names_hold_only_in_its_vaults(root):
    for name in ("setup", "config", "install", "CLAUDE"):
        put(root, f"{name}.md", "zebra")
    assert found(root) == ["config.md", "install.md", "setup.md"]
    add_beyin(root, ["codex"])
    assert found(root) == []


@pytest.mark.parametrize("how", ["tag", "move"])
def test_a_note_made_private_leaves_the_index_file(root, how):
    for number in range(30):
        put(root, f"{number}.md", f"zebra number {number}")
    note = put(root, "a.md", "# Quokka\n\nThe wombat earns most.")
    found(root)
    note.write_text("# Quokka\n\nThe wombat earns more.")
    found(root)
    if how == "tag":
        note.write_text(f"{note.read_text()} #private")
    else:
        (root / "private").mkdir()
        note.rename(root / "private/a.md")
    assert len(found(root)) == 30
    stored = b"".join(path.read_bytes() for path in Index(Selection(root)).path.parent.iterdir()).lower()
    assert not any(word in stored for word in (b"uokka", b"ombat"))


def test_exclusions_hold_and_status_names_each_hidden_note(root, configure, cli):
    paths = "work/a work/People/b work/old/c work/d.draft home/e work/secrets/f".split()
    for path in paths:
        put(root, f"{path}.md", "zebra")
    put(root, "work/g.md", "zebra #private")
    put(root, ".obsidian/app.json", json.dumps({"userIgnoreFilters": ["work/old/", "/\\.draft/", "/(/"]}))
    configure(f'[memory]\nvault = "{root}"\ninclude = ["work/"]\nexclude = ["people/"]')
    assert found(root) == ["work/a.md"]
    status = json.loads(cli("memory", "status", "--json").stdout)
    assert status["folders"] == {"work/": 1}
    assert {each["path"]: each["reason"] for each in status["hidden_notes"]} == {
        "home/e.md": "not in memory.include",
        "work/People/b.md": "excluded by memory.exclude",
        "work/d.draft.md": "excluded in Obsidian",
        "work/g.md": "private",
        "work/old/c.md": "excluded in Obsidian",
        "work/secrets/f.md": "in a sensitive folder",
    }
    assert "Hidden: work/g.md: private" in cli("memory", "status").stdout
    assert "1  work/" in cli("memory", "init", root).stdout


def test_another_projects_note_needs_much_stronger_evidence(root):
    text = "Webhook retries reuse the idempotency key, or the ledger charges the customer twice."
    put(root, "a.md", text, project="billing")
    put(root, "Projects/Mail-Room/b.md", text)

    def recalled(prompt, current):
        return [hit.path for hit in recall(Selection(root), prompt, current=current)]

    assert recalled("Add retries to the webhook", "billing") == ["a.md"]
    assert recalled("Add retries to the webhook", "mail_room") == ["Projects/Mail-Room/b.md"]
    assert recalled("Add retries to the webhook", "shop") == []
    assert recalled("How does billing do webhook retries?", "shop") == ["a.md"]
    assert "a.md" in recalled("Do webhook retries reuse the idempotency key, or is the customer charged twice?", "shop")
