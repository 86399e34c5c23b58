"""Choosing what to ask the user, and showing it without the judge's answer."""

import json
import random
from collections.abc import Collection, Iterator, Mapping
from itertools import zip_longest
from typing import Any

from msgspec import Struct

from touchjudge.judge.protocol import Answer
from touchjudge.judge.rubric import Rubric
from touchjudge.store.store import Store
from touchjudge.tuning.records import read_labels, read_records, read_truths


class Item(Struct, frozen=True):
    record: int
    rubric: str
    question: str
    truth: str | None = None


def unlabelled(store: Store, rubrics: Mapping[str, Rubric], wanted: Collection[str]) -> list[Item]:
    """Each distinct state once, in rounds that take one low, one middle and one high value of every question.

    Most answers are a sure no, so a plain sample would say nothing about the rest. A round is shuffled, or its order
    would give the judge's answers away.
    """
    seen = set(read_truths(store))
    strata: dict[tuple[str, str], list[Item]] = {}
    for record in read_records(store, newest_first=True):
        for name, answer in record.answers.items():
            if (id := f"{record.rubric}.{name}") in wanted and (record.digest, name) not in seen:
                seen.add((record.digest, name))
                stratum = _stratum(answer, rubrics[record.rubric].uncertain)
                strata.setdefault((id, stratum), []).append(Item(record.id, record.rubric, name))
    rounds = zip_longest(*map(_shuffled, strata.values()))
    return [item for round in rounds for item in _shuffled([each for each in round if each])]


def labelled(store: Store, wanted: Collection[str]) -> list[Item]:
    """The label given longest ago comes first, so that relabelling resumes too."""
    labels = (label for label in read_labels(store) if f"{label.rubric}.{label.question}" in wanted)
    return [Item(label.record, label.rubric, label.question, label.truth) for label in labels]


def sections(state: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """The state as headings and text, with what is being judged last, next to the question."""
    yield "Task", state.get("task", "")
    yield "Constraints", "\n".join(state.get("constraints", ()))
    yield "Earlier calls", "\n".join(map(_brief, state.get("recent_tools", ())))
    yield "Facts", _fields(state.get("extra", {}))
    tool = state.get("tool", {})
    yield "Call", f"{tool.get('name', '')}\n{_fields(tool.get('input', {}))}"
    yield "Result, flagged as an error" if tool.get("is_error") else "Result", tool.get("output", "")
    yield "The agent says", state.get("assistant_text", "")


def _stratum(answer: Answer, band: tuple[float, float]) -> str:
    if answer.type != "noul":
        return answer.label
    return "low" if answer.probability <= band[0] else "high" if answer.probability >= band[1] else "middle"


def _shuffled(items: list[Item]) -> list[Item]:
    return random.sample(items, len(items))


def _fields(given: Mapping[str, Any]) -> str:
    texts = {
        key: each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for key, each in given.items()
    }
    return "\n".join(f"{key}: {text}" for key, text in texts.items())


def _brief(tool: Mapping[str, Any]) -> str:
    given, output = (" ".join(text.split()) for text in (_fields(tool.get("input", {})), tool.get("output", "")))
    return f"{tool.get('name', '')} {given[:200]}\n    {'error: ' if tool.get('is_error') else ''}{output}".rstrip()
