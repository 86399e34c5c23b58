import json
import os
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.vault.vaults import put
from touchjudge import Vault
from touchjudge.errors import InputError
from touchjudge.vault import catalogue, recall
from touchjudge.vault.index import Index, IndexNotReadyError
from touchjudge.vault.selection import Selection


def found(root, query, **options):
    return [hit.path for hit in Vault(root).search(query, **options)]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("ışık", "isik"),
        ("IŞIK", "ışık"),
        ("ışığı", "ışık"),
        ("İstanbul", "istanbul"),
        ("kararları", "karar"),
        ("karar", "kararlarımızdan"),
        ("kararlari", "karar"),
        ("kitabı", "kitap"),
        ("kitap", "kitabı"),
        ("evlerde", "ev"),
        ("Sunucuda bir hata var", "hatası"),
        ("我们决定使用缓存来加速", "缓存"),
        ("我养了一只猫", "猫"),
        ("使用Redis缓存", "redis"),
        ("本番のデータベースを移行した", "データベース"),
        ("東京で会議をした", "会議"),
        ("데이터베이스를 옮겼다", "데이터베이스"),
        ("Ошибки в настройках", "ошибка"),
        ("Новый ЁЖ", "еж"),
        ("parseConfigFile", "config"),
        ("HTTPServerError", "server"),
        ("max_retry_count", "maxRetryCount"),
        ("GitHub", "github"),
        ("cafe\u0301", "café"),
        ("We bought boats", "buying a boat"),
    ],
)
def test_a_word_is_found_in_another_form(root, text, query):
    put(root, "a.md", text)
    put(root, "b.md", "Something unrelated.")
    assert found(root, query) == ["a.md"]


@given(st.text() | st.lists(st.sampled_from([*"\"'*^:()-+{}\0\ud800§", " NEAR", " NOT", " AND"])).map("".join))
def test_nothing_in_a_query_is_an_operator(root, noise):
    put(root, "a.md", "The zebra crossing.")
    assert found(root, f"{noise[:500]} zebra {noise[:500]}") == ["a.md"]


@pytest.mark.parametrize(
    "front",
    [
        {"visibility": "PRIVATE"},
        {"Private": True},
        {"gizli": "Evet"},
        {"tags": ["work", "#Private"]},
        {"tags": "work, private"},
        {"trusted": False},
        {"trust": "untrusted"},
        {"kind": "untrusted"},
        {"kind": "inference", "validity": "rejected"},
        {"status": "Archived in May"},
        {"status": "GEÇERSİZ"},
        {"generated": True},
        {"kind": "receipt"},
    ],
    ids=json.dumps,
)
def test_front_matter_hides_a_note_and_keeps_it_out_of_the_index(root, front):
    put(root, "a.md", "zebra", **front)
    put(root, "b.md", "giraffe", private=False, tags=["private-equity"], sensitivity="secret")
    assert found(root, "zebra giraffe") == ["b.md"]
    assert b"zebra" not in Index(Selection(root)).path.read_bytes()


def test_folders_and_names_hide_notes(root, home):
    folders = ["Private", "x/🔐 010-ŞİFRELERİM", "My Secrets", "müşterileri", "kimliği", ".obsidian", "node_modules"]
    for folder in [*folders, "receipts", "knowledge/v3", "clientPasswords", "Drafts", "deep/old"]:
        put(root, f"{folder}/a.md", "zebra")
    for name in (".a.md", "AGENTS.md", "x/Claude.md", "a.txt"):
        put(root, name, "zebra")
    put(root, "tagged.md", "zebra #private")
    (root / "link.md").symlink_to(put(home, "outside/a.md", "zebra"))
    (root / "linked").symlink_to(home / "outside")
    os.mkfifo(root / "pipe.md")
    put(root, ".beyin-runtime.json", json.dumps({"state": str(home / "state")}))
    put(home, "state/index.json", json.dumps({"excluded_dirs": ["drafts", "deep/old/"]}))
    shown = ["deep/A.MD", "kasaba/a.md", "secretary/a.md", "özellikler/a.md"]
    for path in shown:
        put(root, path, "zebra")
    assert sorted(found(root, "zebra", limit=50)) == shown


@pytest.mark.parametrize("reference", ["old-id", "notes/Old.md", "[[old|the old one]]", "Old", "../notes/Old.md"])
def test_a_superseded_note_is_hidden_until_its_successor_goes(root, reference):
    put(root, "notes/Old.md", "zebra", id="old-id")
    new = put(root, "later/new.md", f"---\nsupersedes: {reference}\n---\nzebra")
    assert found(root, "zebra") == ["later/new.md"]
    new.unlink()
    assert found(root, "zebra") == ["notes/Old.md"]


def test_cycles_untrusted_notes_and_ambiguous_names_retire_nothing(root):
    put(root, "a.md", "zebra", supersedes=["b", "twin"])
    put(root, "b.md", "zebra", supersedes="a")
    put(root, "x/twin.md", "zebra")
    put(root, "y/twin.md", "zebra")
    put(root, "c.md", "zebra", supersedes="x/twin", trusted=False)
    assert sorted(found(root, "zebra")) == ["a.md", "b.md", "x/twin.md", "y/twin.md"]


def test_status_names_the_notes_that_cannot_be_used(root):
    put(root, "a.md", "zebra", id="same")
    put(root, "b.md", "zebra", id="same")
    put(root, "c.md", "---\n[\n---\nzebra")
    assert found(root, "zebra") == []
    assert [problem.path for problem in catalogue.status(Selection(root)).problems] == ["a.md", "b.md", "c.md"]


def test_a_project_is_a_notes_own_or_its_folders(root):
    put(root, "work/a.md", "zebra")
    put(root, "work/shop/b.md", "zebra")
    put(root, "work/shop/c.md", "zebra", project="work")
    put(root, "d.md", "zebra")
    assert found(root, "zebra", project="work") == ["work/shop/c.md"]
    folders = {"work": "work", "work/shop": "shop"}
    put(root, ".beyin-projects.json", json.dumps({"folders": folders}))
    assert sorted(found(root, "zebra", project="work")) == ["work/a.md", "work/shop/c.md"]
    put(root, ".beyin-projects.json", json.dumps({"folders": folders, "shared_unscoped": True}))
    assert sorted(found(root, "zebra", project="shop")) == ["d.md", "work/shop/b.md"]
    assert len(found(root, "zebra")) == 4


def test_hand_edits_are_followed_and_the_vault_is_never_written(root):
    vault, file = Vault(root), put(root, "x/a.md", "zebra")
    for word in ("otter", "tiger", "zebra"):
        before = file.stat()
        file.write_text(word)
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert [hit.text for hit in vault.search(word)] == [word]
    (root / "x").rename(root / "y")
    assert found(root, "zebra") == ["y/a.md"]
    assert sorted(root.rglob("*")) == [root / "y", root / "y/a.md"]
    put(root, "y/a.md", "zebra", private=True)
    assert vault.search("zebra") == []


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: b"junk" * 999, lambda data: data[:9000], lambda data: data[:4096] + data[:4096:-1]],
)
def test_a_damaged_index_is_built_again(root, damage):
    put(root, "a.md", "zebra")
    assert found(root, "zebra") == ["a.md"]
    Index(Selection(root)).path.write_bytes(damage(Index(Selection(root)).path.read_bytes()))
    assert found(root, "zebra") == ["a.md"]


def test_indexing_that_runs_out_of_time_keeps_its_progress(root):
    for name in "abc":
        put(root, f"{name}.md", "zebra crossing")
    # Old enough that their stamps are trusted.
    time.sleep(0.05)
    for _ in range(2):
        with pytest.raises(IndexNotReadyError):
            recall.recall(Selection(root), "zebra crossing", seconds=0)
    assert len(recall.recall(Selection(root), "zebra crossing", seconds=0)) == 3


def test_search_works_where_the_cache_cannot_be_written(root, home):
    put(root, "a.md", "zebra")
    put(home, ".cache", "a file in the folder's place")
    Index(Selection(root)).sync(full=True)
    assert found(root, "zebra") == ["a.md"]


def test_a_missing_vault_is_named(home):
    with pytest.raises(InputError, match="nowhere: the vault is not a folder"):
        Vault(home / "nowhere")
