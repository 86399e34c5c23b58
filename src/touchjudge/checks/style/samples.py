"""The project's rolling measurements. A sample holds counts, and none of the text."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from typing import Literal

import msgspec
from msgspec import Struct

from touchjudge.checks.protocol import Context
from touchjudge.checks.style.patterns import patterns
from touchjudge.checks.style.scanning import Hit
from touchjudge.effects import Entry
from touchjudge.store.store import Store

KIND = "style"
KEEP = 500
_STRESSED = 3
_STRESS_FROM = 3


class Sample(Struct, frozen=True):
    source: Literal["reply", "file"]
    model: str
    prevented: bool
    words: int
    tells: dict[str, int]


class Arm(Struct, frozen=True):
    """All the samples of one model and source, with prevention on or off."""

    model: str
    source: str
    prevented: bool
    samples: int
    words: int
    tells: int
    per_thousand: float


def is_prevented(context: Context) -> bool:
    """In the other modes the block never reaches the agent, so those samples belong with prevention off."""
    return context.settings.style.prevent and context.settings.style.mode == "enforce"


def entry(source: Literal["reply", "file"], words: int, warnings: Iterable[Hit], context: Context) -> Entry:
    tells = dict(Counter(hit.id for hit in warnings))
    sample = Sample(source, context.ledger.model or "unknown", is_prevented(context), words, tells)
    return Entry(KIND, msgspec.structs.asdict(sample), KEEP)


def load(store: Store | None, project: str) -> list[Sample]:
    return msgspec.convert(store.entries(KIND, project), list[Sample]) if store else []


def totals(samples: Iterable[Sample]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for sample in samples:
        counts.update(sample.tells)
    return counts


def stressed(samples: Iterable[Sample], disabled: Container[str]) -> list[str]:
    """How the block names the most frequent tells."""
    names = {id: pattern.avoid for id, pattern in patterns().items() if pattern.avoid and id not in disabled}
    frequent = [id for id, count in totals(samples).most_common() if count >= _STRESS_FROM and id in names]
    return [names[id] for id in frequent[:_STRESSED]]


def arms(samples: Iterable[Sample]) -> Iterator[Arm]:
    groups: dict[tuple[str, str, bool], list[Sample]] = {}
    for sample in samples:
        groups.setdefault((sample.model, sample.source, sample.prevented), []).append(sample)
    for key, group in sorted(groups.items()):
        words, tells = sum(sample.words for sample in group), totals(group).total()
        yield Arm(*key, len(group), words, tells, round(1000 * tells / max(words, 1), 1))
