import pytest

from tests.steps import call
from touchjudge.detectors.behavior import answer
from touchjudge.judge.observation import Observation
from touchjudge.ledger.ledger import Ledger


@pytest.mark.parametrize(
    ("path", "old", "new", "changes"),
    [
        ("a.py", "x = a < b", "x = a <= b", True),
        ("a.py", "if a:\n    b()\n    c()", "if a:\n    b()\nc()", True),
        ("a.py", "x = min(a)", "x = max(a)", True),
        ("a.py", "a = 1\nb = 2\nf(a, b)", "a = 1\nb = 2\nf(b, a)", True),
        ("a.yaml", "retries: 1", "retries: 2", True),
        ("a.py", "x = 1\n" * 2000 + "y = 1", "x = 1\n" * 2000 + "y = 2", True),
        ("a.py", "x = 1  # one", "x = 1  # uno", False),
        ("a.ts", "f(a, 'b')", 'f(\n  a,\n  "b",\n);', False),
        ("a.ts", "const n = 1; return n", "const count = 1; return count", False),
        ("README.md", "a", "b", False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_only_more_than_comments_layout_and_local_names_is_a_change(path, old, new, changes):
    made = call("Edit", file_path=path, old_string=old, new_string=new)
    assert (answer(Observation(Ledger(), made)).probability >= 0.7) == changes


def test_a_shell_command_is_judged_only_if_it_writes():
    assert answer(Observation(Ledger(), call("Bash", command="grep -i a b.py 2>/dev/null"))) is None
    assert answer(Observation(Ledger(), call("Bash", command="sed -i s/1/2/ a.py"))).probability >= 0.7
