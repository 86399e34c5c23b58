import json

from tests.vault.vaults import add_beyin, beyin_calls, put


def lines(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_from_an_empty_folder_to_a_receipt(cli, home):
    assert lines(cli("memory", "init", home / "vault", "--json"))[0]["notes"] == 0
    assert cli("memory", "note", "retries", input="Webhook retries reuse the key.").stdout == "Wrote notes/retries.md\n"
    (hit,) = lines(cli("memory", "search", "webhook", "retry", "--project", "project", "--json"))
    assert (hit["path"], hit["text"]) == ("notes/retries.md", "Webhook retries reuse the key.")
    (receipt,) = lines(cli("memory", "receipt", "--ref", hit["path"], "Fixed it.", "--json"))
    assert (home / "vault" / receipt["path"]).read_text().endswith("Fixed it.\n")
    again = cli("memory", "note", "retries", "Other text.")
    assert (again.returncode, "never overwritten" in again.stderr) == (2, True)


def test_an_existing_vault_is_left_alone_and_its_broken_notes_are_named(cli, home):
    put(home / "vault", "broken.md", "---\ntags: [\n---\n")
    assert "Hidden until fixed: broken.md: its front matter" in cli("memory", "init", home / "vault").stdout
    assert [path.name for path in (home / "vault").iterdir()] == ["broken.md"]
    assert lines(cli("memory", "status", "--json"))[0]["hidden"] == {"unreadable": 1}


def test_sync_also_syncs_beyin(cli, home):
    add_beyin(home / "vault", ["codex"])
    assert lines(cli("memory", "sync", "--full", "--vault", home / "vault", "--json"))[0]["beyin"]
    assert beyin_calls(home / "vault") == [{"command": "sync"}]


def test_with_no_vault_the_error_says_how_to_set_one(cli):
    done = cli("memory", "search", "anything")
    assert (done.returncode, "touchjudge memory init" in done.stderr) == (2, True)
