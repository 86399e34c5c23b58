"""Reading a change from git and from a diff."""

import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from touchjudge.errors import InputError
from touchjudge.review.diff import read_diff
from touchjudge.review.source import from_diff, from_git

ODD = ["plain.py", "with space.py", "çay ığ.py", 'quo"te.py', "tab\t.py", "new\nline.py", "a b/c.py", "-dash.py", "b/x"]


def names(change):
    return sorted(each.path for each in change.files)


def test_each_way_to_name_a_change(repository, project):
    repository.commit({"a": "1\n"})
    repository.git("checkout", "--quiet", "-b", "work")
    repository.commit({"committed": "1\n"})
    repository.git("checkout", "--quiet", "main")
    repository.commit({"upstream": "1\n"})
    repository.git("checkout", "--quiet", "work")
    repository.put({"sub/staged": "2\n", "a": "2\n", "untracked": "3\n"})
    repository.git("add", "sub")
    everything = ["a", "committed", "sub/staged", "untracked"]
    assert names(from_git(project / "sub")) == names(from_git(project, "main")) == everything
    assert names(from_git(project, staged=True)) == ["sub/staged"]
    assert names(from_git(project, "main...work")) == names(from_git(project, "HEAD~1..")) == ["committed"]


def test_the_first_commit_can_be_reviewed(repository, project):
    repository.put({"a": "1\n"})
    repository.git("add", "a")
    assert names(from_git(project, staged=True)) == ["a"]


@pytest.mark.parametrize("quoted", ["true", "false"])
def test_odd_names_renames_binary_files_and_crlf(repository, project, quoted):
    moved = "".join(f"line {number}\n" for number in range(20))
    repository.commit({**dict.fromkeys(ODD, "1\r\n2\r\n"), "old name": moved, "x.png": b"\0one", "latin": b"\xe9\n"})
    for setting in (("core.quotePath", quoted), ("diff.noprefix", "true"), ("diff.external", "false")):
        repository.git("config", *setting)
    changes = {"old name": None, "new name": moved, "x.png": b"\0two", "latin": b"\xe8\n"}
    repository.commit({**dict.fromkeys(ODD, "1\r\n3\r\n"), **changes})
    files = {each.path: each for each in from_git(project, "HEAD~1").files}
    assert sorted(files) == sorted([*ODD, "new name", "x.png", "latin"])
    assert {(line.number, line.text) for name in ODD for line in files[name].added} == {(2, "3")}
    assert (files["new name"].earlier, files["new name"].added, files["x.png"].binary) == ("old name", [], True)


def test_a_change_cannot_mark_itself_as_binary(repository, project):
    repository.commit({"a.py": "1\n"})
    repository.put({"a.py": "2\n", ".gitattributes": "*.py -diff\n"})
    repository.git("add", "--all")
    assert [line.text for line in from_git(project).files[1].added] == ["2"]


def test_a_shallow_clone_is_named_as_the_cause(repository, project, home):
    repository.commit({"a": "1\n"})
    repository.commit({"a": "2\n"})
    repository.git("clone", "--quiet", "--depth=1", project.as_uri(), str(home / "clone"))
    with pytest.raises(InputError, match=r"HEAD~1: no such commit.*shallow"):
        from_git(home / "clone", "HEAD~1")


@pytest.mark.parametrize("applied", [True, False])
def test_with_a_diff_the_files_are_read_as_they_were_before_it(repository, project, applied):
    repository.commit({"rules": "one\ntwo\n", "gone": "three\n", "same": "four\n"})
    repository.put({"rules": "one\ntwo\nmore\n", "gone": None, "new": "five\n"})
    repository.git("add", "--all")
    text = repository.git("diff", "--cached")
    if not applied:
        repository.git("reset", "--hard")
    before = from_diff(project, text.replace("\n", "\r\n")).before
    assert [(before(name) or "").split() for name in ("rules", "gone", "same", "new")] == [
        ["one", "two"],
        ["three"],
        ["four"],
        [],
    ]


@pytest.mark.parametrize("text", ["Hello", "--- a/x\n+++ b/x\n@@ -1,3 +1,3 @@\n cut"])
def test_what_is_no_diff_is_refused(text):
    with pytest.raises(InputError, match=r"stdin: not a (whole )?unified diff"):
        read_diff(text, "stdin")


LINES = st.lists(st.sampled_from(["a\n", "b\n", "\n", "-- c\n", "++ d\n", "@@ e\n", "\x0c\n"]), min_size=1)


@given(LINES, LINES, st.integers(0, 3))
def test_every_added_line_has_its_number_in_the_new_file(old, new, context):
    for file in read_diff("".join(difflib.unified_diff(old, new, "a/x", "b/x", n=context)), "test"):
        assert all(new[line.number - 1] == f"{line.text}\n" for line in file.lines if line.sign != "-")
