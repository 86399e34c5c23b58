"""The command that a follow-up names."""

import pytest

from tests.steps import edit, shell
from tests.turns import doubt


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("go vet ./... 2>&1 | grep -v 'a;b' | tail -5", "go vet ./..."),
        ("go build ./... 2>&1 | head -20 && go vet ./...", "go build ./... && go vet ./..."),
    ],
)
def test_it_is_the_earlier_line_without_its_filters(line, named):
    assert f"Run `{named}` and" in doubt("`go vet` is clean.", edit("a.go"), shell(line), edit("b.go")).reason
