"""The store's records and labels, as the tuning commands read them."""

import hashlib
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from touchjudge.errors import InputError
from touchjudge.judge.protocol import Answer, Judgement
from touchjudge.judge.rubric import Rubric
from touchjudge.store.store import Store
from touchjudge.tuning.access import rows, using

HELD_OUT_PERCENT = 30
_COLUMNS = "id, at, session, project, line, rubric, state, answers, hosted"


class Record(Struct, frozen=True):
    """One rubric's answers about one state. Records of the same rubric and state have the same `digest`."""

    id: int
    at: float
    session: str
    project: str
    line: int
    rubric: str
    encoded_state: str
    answers: dict[str, Answer]
    hosted: Judgement | None
    digest: int

    @property
    def state(self) -> dict[str, Any]:
        return msgspec.json.decode(self.encoded_state, type=dict[str, Any])

    @property
    def held_out(self) -> bool:
        """Fixed by the content, so that no state is ever on both sides, however often it is recorded."""
        return self.digest % 100 < HELD_OUT_PERCENT


class Label(Struct, frozen=True):
    """`question` is the bare name, and `truth` is spelled as answers are labelled."""

    record: int
    rubric: str
    question: str
    truth: str
    at: float


Truths = dict[tuple[int, str], str]
"""True answers by digest and bare question. A label holds for every record of the same state."""


def read_records(store: Store, *, labelled: bool = False, newest_first: bool = False) -> Iterator[Record]:
    where = "WHERE id IN (SELECT record FROM labels)" if labelled else ""
    return _records(store, f"{where} ORDER BY id {'DESC' * newest_first}")


def read_record(store: Store, id: int) -> Record | None:
    return next(iter(list(_records(store, "WHERE id = ?", id))), None)


def read_labels(store: Store) -> list[Label]:
    """Oldest first."""
    query = "SELECT record, rubric, question, truth, labels.at FROM labels JOIN records ON id = record ORDER BY 5"
    return [Label(*row) for row in rows(store, query)]


def read_truths(store: Store) -> Truths:
    digests = {record.id: record.digest for record in read_records(store, labelled=True)}
    labels = [label for label in read_labels(store) if label.record in digests]
    return {(digests[label.record], label.question): label.truth for label in labels}


def set_label(store: Store, record: int, question: str, truth: str) -> None:
    statement = "REPLACE INTO labels (record, question, truth, at) VALUES (?, ?, ?, ?)"
    with using(store, "written"):
        store.db.execute(statement, (record, question, truth, time.time()))


def question_ids(rubrics: Mapping[str, Rubric], names: Sequence[str]) -> set[str]:
    """The `rubric.question` ids that the names stand for: ids, bare questions or whole rubrics. No names mean all."""
    spellings = {
        f"{rubric.name}.{question}": {each.lower() for each in (f"{rubric.name}.{question}", rubric.name, question)}
        for rubric in rubrics.values()
        for question in rubric.questions
    }
    for name in names:
        if not any(name.lower() in each for each in spellings.values()):
            raise InputError(f"no rubric has the question {name!r}. `touchjudge rubrics` lists them.")
    return {id for id, each in spellings.items() if not names or any(name.lower() in each for name in names)}


def _records(store: Store, clause: str, *values: object) -> Iterator[Record]:
    with using(store):
        yield from map(_record, rows(store, f"SELECT {_COLUMNS} FROM records {clause}", *values))


def _record(row: tuple[int, float, str, str, int, str, str, str, str | None]) -> Record:
    rubric, state, answers, hosted = row[5:]
    digest = hashlib.blake2b(f"{rubric} {state}".encode(), digest_size=8).digest()
    reply = msgspec.json.decode(hosted, type=Judgement) if hosted else None
    return Record(*row[:7], msgspec.json.decode(answers, type=dict[str, Answer]), reply, int.from_bytes(digest))
