import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from touchjudge.detectors.claims.reading.clauses import MAX_CLAUSE, split
from touchjudge.detectors.claims.reading.cues import cue, cues, rule_pattern
from touchjudge.detectors.claims.reading.reading import read_claims

PIECES = [*"tests pass not if fixed works now all 42 but and lint clean should".split(), *"`\"'|\n.,:;?*#>-✅❌", "```"]


def kinds(message, stance="asserted"):
    return [claim.kind for claim in read_claims(message) if claim.stance == stance]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Lint, types and tests pass.", ["lint", "typecheck", "test"]),
        ("I updated the tests and the build passes.", ["changed", "build"]),
        ("I ran `cargo clippy`; all clean.", ["lint", "absent"]),
        ("| Check | Result |\n|---|---|\n| Build | ✅ |\n| Tests | ❌ |", ["build", "failure"]),
        ("Verified with:\n- `make test`", ["test"]),
        ("## Next steps\n- All tests pass", []),
        ("You should see:\n```\n42 passed in 1s\n```", []),
        ('```python\nprint("42 passed")\n```', []),
        ("I am doing a quick verification pass.", []),
        ("This helps with reproducible builds.", []),
    ],
)
def test_a_message_is_read_as_these_kinds(message, expected):
    assert kinds(message) == expected


def test_a_hedge_and_a_denial_are_kept_apart_from_an_assertion():
    message = "The build should pass, but the tests do not pass."
    assert (kinds(message, "hedged"), kinds(message, "denied"), kinds(message)) == (["build"], ["test"], ["failure"])


@pytest.mark.parametrize(
    ("message", "count", "breadth", "qualifiers"),
    [
        ("All 1,204 tests pass.", 1204, "some", ()),
        ("Tests: 52/52 passing", 52, "some", ()),
        ("The 3 new parser tests pass.", 3, "some", ("parser", "new")),
        ("All tests pass on Python 3.12.", None, "every", ()),
        ("The entire suite is green.", None, "whole", ()),
    ],
)
def test_a_claim_about_tests_has_its_extent(message, count, breadth, qualifiers):
    (claim,) = [each for each in read_claims(message) if each.kind == "test"]
    assert (claim.count, claim.breadth, claim.qualifiers) == (count, breadth, qualifiers)


def test_line_endings_and_typographic_marks_change_nothing():
    assert kinds("**Tests** pass.\r\nI haven’t run lint.\r\n") == kinds("Tests pass.\nI haven't run lint.")


def test_the_end_of_a_huge_message_is_still_read():
    assert kinds("word " * 500_000 + "\nAll tests pass.") == ["test"]


def test_every_pattern_compiles_with_its_names_filled_in():
    tables = ("moods", "details", "sections", "spans", "closing", "foreign")
    patterns = [
        *map(rule_pattern, cues().rule),
        *(cue(each, name) for each in tables for name in getattr(cues(), each)),
    ]
    assert [each.pattern for each in patterns if re.search("<[a-z_]+>", each.pattern)] == []


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=60).map(" ".join))
def test_any_text_gives_bounded_clauses_and_quotes_from_itself(message):
    assert all(len(clause.text) <= MAX_CLAUSE for clause in split(message))
    assert all(claim.sentence in message for claim in read_claims(message))
