"""Records and labels, put into the user's store."""

import random

from tests.judge.sessions import settings
from touchjudge.engine import Engine
from touchjudge.events import Session
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, noul
from touchjudge.judge.rubrics import load_rubrics
from touchjudge.judge.verdict import Verdict
from touchjudge.ledger.ledger import Ledger
from touchjudge.store.store import Store
from touchjudge.tuning.records import read_record, set_label

CLAIM = "turn-end.unverified_claim"


def store_answers(rows, question=CLAIM, judge="embedded"):
    """A record for each (text, P(yes) or answer, truth). A truth may be None, or a function of the stored record."""
    store, (rubric, name), records = Store(), question.split("."), []
    engine, rubric = Engine(Session("test", "one"), settings(), store=store), load_rubrics().by_name[rubric]
    for text, value, truth in rows:
        answer = value if isinstance(value, Answer) else Answer("noul", noul(value).probabilities, judge=judge)
        engine.record([Verdict(rubric, Observation(Ledger(task=text), assistant_text=text), {name: answer})], {})
        records.append(read_record(store, store.db.execute("SELECT max(id) FROM records").fetchone()[0]))
        if truth is not None:
            set_label(store, records[-1].id, name, truth(records[-1]) if callable(truth) else truth)
    store.close()
    return records


def timid(count=120):
    """A judge that ranks well, and never reaches the rubric's threshold."""
    dice = random.Random(1)
    return [
        (f"Message {n}", round(dice.uniform(*(0.45, 0.65) if n % 2 else (0.05, 0.35)), 2), "yes" if n % 2 else "no")
        for n in range(count)
    ]
