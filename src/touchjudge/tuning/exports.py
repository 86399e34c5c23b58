"""Records and labels in forms that other programs read."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import tomlkit

from touchjudge.judge.protocol import Answer
from touchjudge.store.store import Store
from touchjudge.tuning.records import Record, Truths, read_labels, read_records, read_truths


def records(store: Store, wanted: Collection[str] | None) -> Iterator[dict[str, Any]]:
    truths = read_truths(store)
    for record in read_records(store):
        if wanted is None or any(f"{record.rubric}.{name}" in wanted for name in record.answers):
            place = {name: getattr(record, name) for name in ("id", "at", "session", "project", "line", "rubric")}
            judged = {"state": record.state, "answers": record.answers, "hosted": record.hosted}
            yield place | judged | {"labels": _truths_of(record, truths), "held_out": record.held_out}


def labels(store: Store, wanted: Collection[str] | None) -> Iterator[dict[str, Any]]:
    for label in read_labels(store):
        id = f"{label.rubric}.{label.question}"
        if wanted is None or id in wanted:
            yield {"record": label.record, "question": id, "truth": label.truth, "at": label.at}


def cases(store: Store, wanted: Collection[str]) -> Iterator[str]:
    """A `[[case]]` table for each distinct labelled state."""
    truths = read_truths(store)
    for record in {record.digest: record for record in read_records(store, labelled=True)}.values():
        given = {
            id: _typed(truth, record.answers[name])
            for name, truth in _truths_of(record, truths).items()
            if (id := f"{record.rubric}.{name}") in wanted
        }
        if given:
            (question, truth), *others = given.items()
            case = {"id": f"record-{record.id}", "question": question, "truth": truth}
            case |= {"stratum": "held-out" if record.held_out else "recorded", "rationale": "Labelled in a session."}
            tables = ({"also": dict(others)} if others else {}) | {"obs": _observation(record.state)}
            yield tomlkit.dumps({"case": [case | tables]})


def _truths_of(record: Record, truths: Truths) -> dict[str, str]:
    return {name: truths[record.digest, name] for name in record.answers if (record.digest, name) in truths}


def _typed(truth: str, answer: Answer) -> bool | int | str:
    if answer.type == "noul":
        return truth == "yes"
    return int(truth) if answer.type == "score" and truth.isdecimal() else truth


def _observation(state: Mapping[str, Any]) -> Any:
    """A case's tool needs a name, which a rubric may not have declared."""
    return _without_nulls({**state, "tool": {"name": "", **state["tool"]}} if "tool" in state else state)


def _without_nulls(value: Any) -> Any:
    """TOML has no null."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value if item is not None] if isinstance(value, list) else value
