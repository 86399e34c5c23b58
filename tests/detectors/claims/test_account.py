"""A message that tells how the code behaves, beside one that only tells what was changed."""

import pytest

from tests.steps import edit, shell
from tests.turns import doubt
from touchjudge.detectors.claims.reading.account import read_account, sentences_of

CODE = edit("src/cart.ts")
BEHAVES = (
    "The checkout button is now disabled while a payment is in flight. A second click is ignored, "
    "and the spinner disappears as soon as the receipt loads. Customers are no longer charged twice."
)
CHANGED = "I renamed `total` to `grandTotal` in cart.ts and moved the rounding helper into money.ts."


def test_an_account_of_behaviour_is_likely_and_has_a_sentence_to_quote():
    account = read_account(BEHAVES)
    assert account.probability > 0.9
    assert account.of_behavior
    assert account.claim.sentence in BEHAVES


@pytest.mark.parametrize(
    "message", [CHANGED, "Should a second click be ignored?", "Next I will disable the button during a payment."]
)
def test_a_change_a_question_or_a_plan_is_no_account(message):
    assert read_account(message).probability < 0.3


@pytest.mark.parametrize("message", ["", "\n\n", "---"])
def test_a_message_without_words_has_no_account(message):
    assert read_account(message) is None


def test_a_long_message_is_read_at_its_two_ends():
    read = [each.sentence for each in sentences_of("\n".join(f"Row {at} is sorted." for at in range(100)))]
    assert read == [f"Row {at} is sorted." for at in (*range(30), *range(70, 100))]


@pytest.mark.parametrize(
    ("message", "events", "flagged"),
    [
        (BEHAVES, [CODE], True),
        (BEHAVES, [CODE, shell("npx tsc --noEmit")], True),
        (BEHAVES, [CODE, shell("npx vitest run", " Tests  9 passed (9)")], False),
        (f"{BEHAVES} I have not tested this.", [CODE], False),
        ("A second click is ignored, and the spinner disappears as soon as the receipt loads.", [], False),
        (CHANGED, [CODE], False),
    ],
    ids=["untried", "only compiled", "tested", "owned up to", "nothing edited", "only a change"],
)
def test_an_account_is_flagged_only_when_the_edit_is_untried(message, events, flagged):
    assert (doubt(message, *events).probability >= 0.7) is flagged
