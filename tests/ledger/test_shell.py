import pytest
from hypothesis import given
from hypothesis import strategies as st

from touchjudge.events import Edit
from touchjudge.ledger.shell import parse


def programs(line):
    return [command.program for command in parse(line).commands]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a | b && c; d || e", ["a", "b", "c", "d", "e"]),
        ("FOO=1 timeout -s KILL 30 uv run --with x python3.12 -m pytest -q", ["pytest"]),
        ("sudo -u me env A=1 ./node_modules/.bin/jest", ["jest"]),
        ("npx --yes vitest@4 run", ["vitest"]),
        ("docker compose exec -T web bundle exec rspec", ["rspec"]),
        ("bash -lc 'cd x && git restore .'", ["cd", "git"]),
        ("echo $(git status) `date`", ["git", "date", "echo"]),
        ("git commit -m 'never rm -rf; git push'", ["git"]),
        ("cat <<'EOF' > notes.md\ngit reset --hard\nEOF", ["cat"]),
        ("bash <<EOF\ngit reset --hard\nEOF", ["bash", "git"]),
        ("for f in *.py; do ruff check $f; done", ["ruff"]),
        ("find . -name '*.pyc' -exec rm {} \\;", ["find", "rm"]),
        ("command -v git", ["command"]),
        ("# git push\nls", ["ls"]),
    ],
)
def test_programs_are_found_under_their_wrappers(line, expected):
    assert programs(line) == expected


@pytest.mark.parametrize(
    ("line", "deciding"),
    [
        ("a && b", ["a", "b"]),
        ("a; b", ["b"]),
        ("a\nb", ["b"]),
        ("cd x && a 2>&1 | tail", ["cd", "tail"]),
        ("set -eo pipefail; a | tail; b", ["set", "a", "tail", "b"]),
        ("a || true", []),
        ("a &", []),
        ("cat <<EOF > f && a\nx\nEOF", ["cat", "a"]),
    ],
)
def test_whose_status_the_line_reports(line, deciding):
    assert [command.program for command in parse(line).commands if command.decides] == deciding


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("echo hi > a.py", [Edit("a.py", new="hi", whole=True)]),
        ("cd src && echo hi >> a.py", [Edit("src/a.py", new="hi")]),
        ("(cd src); touch a.py", [Edit("a.py")]),
        ("cat > 'a b.py' <<'EOF'\nx = 1\nEOF", [Edit("a b.py", new="x = 1\n", whole=True)]),
        ("echo hi | sudo tee -a /etc/x", [Edit("/etc/x", new="hi")]),
        ("sed -i '' -e 's/old/new/g' a.py", [Edit("a.py", "old", "new")]),
        ("sed -i.bak '/assert x/d' a.py", [Edit("a.py", "assert x")]),
        ("perl -pi -e 's/a/b/' a.py", [Edit("a.py", "a", "b")]),
        ("mv a.py lib/", [Edit("a.py", deleted=True), Edit("lib/a.py")]),
        ('F=a.py; rm -f "$F"', [Edit("a.py", deleted=True)]),
        ("git rm a.py", [Edit("a.py", deleted=True)]),
        ("python - <<EOF\np = 'a.py'\nopen(p, 'w').write('')\nEOF", [Edit("a.py")]),
        ("apply_patch <<EOF\n*** Begin Patch\n*** Delete File: a.py\n*** End Patch\nEOF", [Edit("a.py", deleted=True)]),
        ("sed -n 1,5p a.py", []),
        ("a > /dev/null 2>&1 < in.txt", []),
        ("echo 'a > b'", []),
    ],
)
def test_writes(line, expected):
    assert list(parse(line).edits) == expected


def test_what_follows_a_huge_heredoc_is_seen():
    assert programs("cat > a.md <<EOF\n" + "| a | b |\n" * 50_000 + "EOF\ngit push") == ["cat", "git"]


PIECES = (
    "a cd sed -i find -exec -delete git mv bash -c eval python -m $( ) ` ' \" \\ | || && ; & > << EOF \n {} X= \ud800"
)


@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=25), st.sampled_from(["", " "]))
def test_any_line_parses(pieces, joint):
    script = parse(joint.join(pieces))
    assert all(isinstance(word, str) for command in script.commands for word in command.arguments)


@pytest.mark.parametrize("line", ["$(" * 5000, "(" * 3000 + "a" + ")" * 3000, "a && " * 5000 + "a", "eval " * 3000])
def test_deep_nesting_is_cut_off(line):
    assert len(parse(line).commands) <= 5001
