"""No note may stop or stall the search of the others."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from touchjudge import Vault
from touchjudge.vault.front_matter import MAX_DEPTH
from touchjudge.vault.notes import parse_note
from touchjudge.vault.terms import index_terms

LONG_NUMBER = "0x" + "f" * 5000
KEYS = ["id", "title", "tags", "status", "visibility", "supersedes", "project", "<<", f"? {LONG_NUMBER}\n"]
VALUES = [LONG_NUMBER, "1" + ":59" * 3000, "!!set {a, b}", "!!binary /w==", "&a [*a]", ".nan", "2020-01-01", '"\\0"']
WRAPPINGS = ["%s", "[%s]", "{k: %s}", "!!pairs [k: %s]", "!!omap [k: %s]"]


def doubling(shape, use):
    levels = [f"l{at + 1}: &l{at + 1} {shape % f'*l{at}, *l{at}'}" for at in range(60)]
    return "\n".join(["---", "l0: &l0 {k: v}", *levels, use, "---", "Body"])


@given(st.lists(st.tuples(*map(st.sampled_from, (KEYS, WRAPPINGS, VALUES))), min_size=1, max_size=2))
def test_odd_values_leave_other_notes_to_be_found(project, entries):
    front = "\n".join(f"{key}: {wrapping % value}" for key, wrapping, value in entries)
    (project / "odd.md").write_text(f"---\n{front}\n---\nBody")
    (project / "plain.md").write_text("The registry was slow.")
    assert [hit.path for hit in Vault(project).search("registry")] == ["plain.md"]


@pytest.mark.parametrize(
    ("shape", "use"), [("[%s]", "tags: *l60"), ("[%s]", "tags: !!pairs [k: *l60]"), ("{<<: [%s]}", "<<: *l60")]
)
def test_aliases_that_multiply_are_refused(shape, use):
    with pytest.raises(ValueError, match="once its aliases are written out"):
        parse_note("a.md", doubling(shape, use))


def test_ordinary_aliases_are_read():
    front = parse_note("a.md", "---\nusual: &u {visibility: private}\n<<: *u\ntitle: &t A\naliases: [*t]\n---\n").front
    assert (front["visibility"], front["aliases"]) == ("private", ["A"])


@pytest.mark.parametrize("form", ["a: %s", '{"a": %s}', "a: %s\n#" + "-" * 600], ids=["yaml", "json", "long yaml"])
def test_the_limit_of_nesting_is_the_same_in_every_form(form):
    def note(depth):
        return f"---\n{form % ('[' * (depth - 1) + ']' * (depth - 1))}\n---\n"

    assert "a" in parse_note("a.md", note(MAX_DEPTH)).front
    with pytest.raises(ValueError, match=f"nested more than {MAX_DEPTH} deep"):
        parse_note("a.md", note(MAX_DEPTH + 1))


def test_accents_saved_as_separate_characters_give_the_same_terms():
    text = "Önbellek çözümü"
    assert index_terms(unicodedata.normalize("NFD", text)) == index_terms(text)
