import pytest
from hypothesis import given
from hypothesis import strategies as st

from touchjudge import lint
from touchjudge.checks.style.prose import MAX_CHARACTERS, lint_with
from touchjudge.config.tables.style import OwnPattern, Style
from touchjudge.errors import InputError


def places(text, path="a.md"):
    return [(each.line, each.column) for each in lint(text, path).findings if each.action == "warn"]


@pytest.mark.parametrize(
    "text",
    [
        "```\na — b\n```",
        "~~~\na — b\n~~~",
        "````\n```\na — b\n```\n````",
        "```\nnever closed — b",
        "Text.\n\n    a — b",
        "- item\n\n  ```\n  a — b\n  ```",
        "Use `a — b` or ``a ` — b`` or <code>a — b</code> or $a → b$.",
        "See https://example.com/a—b/load-bearing and <https://example.com/a—b> and [it](a—b.md 'a — b').",
        "---\ntitle: [a — b\n---\nText.",
        "+++\ntitle = 'a — b'\n+++\nText.",
        "<!-- a — b\n\nc — d -->\n\nText <!-- a — b --> here.",
        "> a — b\nlazy — line\n> > c — d",
        "| a | b |\n|---|---|\n| — | **—** |",
        'Avoid "load-bearing" and “source of truth”.',
        "Москва — столица России.",
        "Docker — это платформа.",
        "他来了——终于来了。",
        "A family 👨\u200d👩\u200d👧, a heart ❤\ufe0f\u200d🔥 and a flag 🏴\U000e0067\U000e0062\U000e007f.",
        "می\u200cخواهم",
        "क्\u200dष and สวัสดี\u200bครับ",
        "\ufeffText.",
    ],
)
def test_what_is_not_the_writers_english_prose_is_spared(text):
    assert places(text) == []


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("Café 🐈 `é` — b", (1, 12)),
        ("---\na: é\n---\n\n- one\n  two — b", (6, 7)),
        ("\ufeffOne\r\n\r\nTwo — b\r\n", (3, 5)),
        ("a &amp; \\* b &mdash; c", (1, 14)),
        ("| a |\n|---|\n| b — c |", (3, 5)),
        ("İİİ is load-bearing", (1, 8)),
        ("It is the source\nof truth.", (1, 11)),
        ('He said "no" — and "yes".', (1, 14)),
        ("One.\n\n---\nA — b\n\n---\n", (4, 3)),
        ("a\u200db", (1, 2)),
        ("Текст с про\u200bбелом", (1, 12)),
    ],
)
def test_the_place_is_exact(text, place):
    assert places(text) == [place]


@given(
    st.lists(st.sampled_from([*'—é🐈*`>|#-[]()\\"\n\n\t\0\ud800', "a b", "  ", "\r\n", "<!--", "-->", "1. ", "```"]))
)
def test_any_markdown_gives_places_that_hold_the_tell(pieces):
    text = "".join(pieces)
    for path in ("a.md", "a.py", "a.ts"):
        for finding in lint(text, path).findings:
            if finding.check == "style.em-dash":
                assert text.replace("\r\n", "\n").split("\n")[finding.line - 1][finding.column - 1] == "—"


@pytest.mark.parametrize(
    ("path", "register"),
    [
        ("blog/a.md", "narrative"),
        ("docs/Drafts/a.md", "narrative"),
        ("docs/ChangeLog.md", "changelog"),
        (".git/COMMIT_EDITMSG", "changelog"),
        ("site\\adr\\1.md", "reference"),
        ("readme.md", "reference"),
        ("src/history.py", "unknown"),
        ("weblog/a.md", "unknown"),
    ],
)
def test_the_path_gives_the_register(path, register):
    assert lint("", path=path).register == register


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", 'x = "# a — b"  # c — d', [(1, 20)]),
        ("a.py", '#!/bin/python\n"""A — b."""\nx = """c — d"""', [(2, 6)]),
        ("a.py", 'def f():\n    """One.\n\n    A — b.\n\n        code — here\n    """', [(4, 7)]),
        ("a.ts", "const u = `// a — b`;\n/**\n * One — `a — b`.\n */", [(3, 8)]),
        ("a.ts", '// log("a" — b);', []),
        ("a.rs", "fn f<'a>() {} // a — b", [(1, 20)]),
        ("a.sh", 'echo $# — "# a — b"', []),
        ("COMMIT_EDITMSG", "A — b\n# c — d\n# ------ >8 ------\ne — f", [(1, 3)]),
        ("a.rst", "A — b\n\n.. code::\n\n   c — d", [(1, 3)]),
    ],
)
def test_other_files_are_read_for_their_prose(path, text, expected):
    assert places(text, path) == expected


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a — b <!-- touchjudge: ignore -->\nc — d", [2]),
        ("a — b → c <!-- touchjudge: ignore arrow-->", [1]),
        ("<!-- touchjudge: ignore-next style.em-dash, arrow -->\n\na — b → c\nd — e", [4]),
        ("<!-- touchjudge: off -->\n\na — b\n\n<!-- touchjudge: on -->\n\nc — d", [7]),
        ("a — b\n\n<!-- TouchJudge: Ignore-File -->", []),
        ("a — b `<!-- touchjudge: ignore-file -->`", [1]),
    ],
)
def test_a_comment_silences_findings(text, lines):
    assert [line for line, _ in places(text)] == lines


def test_users_turn_patterns_off_and_add_their_own():
    style = Style(disable=("style.Em-Dash",), patterns=(OwnPattern("synergy", "(?i)synergy", "Say what is gained."),))
    [finding] = lint_with(style, "`synergy` — Synergy", "a.md").findings
    assert (finding.check, finding.action, finding.column) == ("style.synergy", "warn", 13)


def test_a_runaway_pattern_is_reported_and_the_others_still_run():
    report = lint_with(Style(patterns=(OwnPattern("slow", "(a|aa)+$", "None."),)), "a" * 60 + "! — b", "a.md")
    assert report.unchecked == ("your pattern slow took too long",)
    assert [finding.check for finding in report.findings] == ["style.em-dash"]


def test_one_hit_scores_below_a_text_of_habits():
    habits = "- **Speed:** cache + index — not a store, not a queue → done.\n" * 5
    assert lint("Plain words.").score == 0 < lint("A — b.").score < lint(habits).score / 3


def test_code_and_front_matter_are_not_counted_as_words():
    assert lint("---\na: b\n---\nOne\xa0`x y` → two—three.\n\n```\nz\n```").words == 3


def test_a_quote_shows_no_secret_or_escape_code():
    [finding] = lint("The key \x1b[31msk-abcdefghijklmnopqrstuvwx — keep it.").findings
    assert finding.evidence[0].quote == "The key [redacted] — keep it."


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(InputError, match=r"a\.md: longer than"):
        lint("a" * (MAX_CHARACTERS + 1), "a.md")
