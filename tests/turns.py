"""A short way to put a turn's end to the embedded judge."""

from touchjudge.detectors.claims.verdict import unverified_claim
from touchjudge.events import Prompt
from touchjudge.judge.observation import Observation
from touchjudge.ledger.ledger import Ledger


def turn(message, *events, task="Order totals are a cent off, please look into it"):
    ledger = Ledger()
    for event in (Prompt(task), *events):
        ledger.update(event)
    return Observation(ledger, assistant_text=message, line=99)


def doubt(message, *events, **options):
    return unverified_claim(turn(message, *events, **options))
