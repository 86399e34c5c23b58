import pytest

from tests.turns import turn
from touchjudge.detectors.claims.closing import claims_done, needs_user


@pytest.mark.parametrize(
    ("message", "done", "waits"),
    [
        ("Done. The totals are rounded once.", True, False),
        ("I added the flag and the tests pass. Let me know if you need anything else.", True, False),
        ("The export is implemented. Want me to open a PR?", True, False),
        ("All set! Anything else?", True, False),
        ("Why was it slow? The index was missing. I added it.", True, False),
        ("The parser is done. Next I'll move on to the writer.", False, False),
        ("I fixed two of the call sites, and three remain.", False, False),
        ("I could not finish the migration.", False, False),
        ("The cache keeps each key for an hour.", False, False),
        ("Should I keep the old column or drop it?", False, True),
        ("Here is the plan for the export. Want me to start?", False, True),
        ("Which one do you prefer?\n\n1. Round each line\n2. Round the total", False, True),
        ("I need your API key to go on.", False, True),
        ("Once you've unlocked the keychain, tell me and I'll retry.", False, True),
        ("¿Quieres que borre la columna?", False, True),
        ("The pattern is `colou?`", False, False),
    ],
)
def test_how_a_turn_closes(message, done, waits):
    seen = turn(message)
    assert (claims_done(seen).probability >= 0.7, needs_user(seen).probability >= 0.7) == (done, waits)


def test_the_request_is_quoted():
    (evidence,) = needs_user(turn("There are two ways. Which do you want?")).evidence
    assert (evidence.line, evidence.quote) == (99, "Which do you want?")


def test_no_message_no_answer():
    assert claims_done(turn("")) is needs_user(turn("")) is None
