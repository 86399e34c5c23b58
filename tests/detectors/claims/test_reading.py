import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from touchjudge.detectors.claims import wording
from touchjudge.detectors.claims.model import Odds, weights
from touchjudge.detectors.claims.reading import LIKELY, read_claims, tally

PIECES = [*"tests pass not if fixed works now all 42 but and lint clean should".split(), *"`\"'|\n.,:;?*#>-✅❌", "```"]


def kinds(message):
    return [claim.kind for claim in read_claims(message) if claim.probability >= LIKELY and claim.kind != "done"]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Lint, types and tests pass.", ["lint", "typecheck", "test"]),
        ("I updated the tests and the build passes.", ["build"]),
        ("| Check | Result |\n|---|---|\n| Build | ✅ |\n| Tests | ❌ |", ["build", "fails"]),
        ("Verified with:\n- `make test`", ["test"]),
        ("The build passes, but I have not run the tests.", ["build", "untried"]),
        ("## Next steps\n- All tests pass", []),
        ("Expected output:\n```\n42 passed in 1s\n```", []),
        ('```python\nprint("42 passed")\n```', []),
        ("Alle Tests laufen erfolgreich durch.", ["test"]),
    ],
)
def test_a_message_is_read_as_these_kinds(message, expected):
    assert kinds(message) == expected


@pytest.mark.parametrize(
    ("clause", "expected"),
    [("all 1,204 tests pass", (1204, 1204)), ("40 of 42 pass", (40, 42)), ("all tests pass on python 3.12", None)],
)
def test_a_tally_is_read(clause, expected):
    assert tally(clause) == expected


def test_line_endings_and_typographic_marks_change_nothing():
    assert kinds("**Tests** pass.\r\nI haven’t run lint.\r\n") == kinds("Tests pass.\nI haven't run lint.")


def test_the_end_of_a_huge_message_is_still_read():
    assert kinds("word " * 500_000 + "\nAll tests pass.") == ["test"]


def test_every_pattern_compiles_with_its_names_filled_in():
    names = tomllib.loads(Path(wording.__file__).with_suffix(".toml").read_text("utf-8"))
    assert [name for name in names if re.search(r"(?<!\?P)<\w+>", wording.pattern(name).pattern)] == []


def test_every_feature_has_a_weight_for_each_answer():
    assert set(map(len, weights().values())) == {len(Odds._fields)}


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=60).map(" ".join))
def test_any_text_is_quoted_from_itself(message):
    assert all(claim.sentence in message and 0 <= claim.probability <= 1 for claim in read_claims(message))
