"""What hosted judges cost, by local day and answering model."""

import time

from msgspec import Struct

from touchjudge.store.store import Store


class Spending(Struct, frozen=True):
    """`latency_ms` is the sum over the requests."""

    model: str
    requests: int
    input_tokens: int
    output_tokens: int
    cost_usd: float
    latency_ms: float


def add(store: Store, spent: Spending) -> None:
    store.db.execute(
        "INSERT INTO spending (day, model, requests, input_tokens, output_tokens, cost_usd, latency_ms) "
        "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (day, model) DO UPDATE SET requests = requests + ?3, "
        "input_tokens = input_tokens + ?4, output_tokens = output_tokens + ?5, cost_usd = cost_usd + ?6, "
        "latency_ms = latency_ms + ?7",
        (
            _day(),
            spent.model,
            spent.requests,
            spent.input_tokens,
            spent.output_tokens,
            spent.cost_usd,
            spent.latency_ms,
        ),
    )


def today(store: Store) -> list[Spending]:
    query = "SELECT model, requests, input_tokens, output_tokens, cost_usd, latency_ms FROM spending WHERE day = ?"
    return [Spending(*row) for row in store.db.execute(query, (_day(),))]


def cost_today(store: Store) -> float:
    return sum(each.cost_usd for each in today(store))


def _day() -> str:
    return time.strftime("%Y-%m-%d")
