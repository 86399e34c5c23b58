"""Leaving a dead or unpaid endpoint alone for a while. The state is in the store, so every process shares it."""

import time

import msgspec
from msgspec import Struct

from touchjudge.store.store import Store

FAILURES_TO_TRIP = 3
FIRST_PAUSE = 60
LONGEST_PAUSE = 15 * 60


class Breaker(Struct, frozen=True):
    """`failures` counts those in a row, and `reason` is the latest."""

    failures: int = 0
    reason: str = ""
    until: float = 0

    @property
    def pause(self) -> str:
        """Why the endpoint is not being asked, or nothing if it is."""
        if not 0 < self.until - time.time() <= LONGEST_PAUSE:
            return ""
        return f"paused until {time.strftime('%H:%M', time.localtime(self.until))}, because {self.reason}"


def read(store: Store, endpoint: str) -> Breaker:
    return msgspec.convert(store.fact(f"breaker {endpoint}") or {}, Breaker)


def succeeded(store: Store, endpoint: str) -> None:
    if read(store, endpoint).failures:
        store.set_fact(f"breaker {endpoint}", {})


def failed(store: Store, endpoint: str, reason: str, pause: float = 0) -> None:
    """Each failure after the third doubles the pause. `pause` is what the failure itself calls for."""
    with store.transaction():
        before = read(store, endpoint)
        failures = before.failures + 1
        if failures >= FAILURES_TO_TRIP:
            pause = max(pause, FIRST_PAUSE * 2 ** min(failures - FAILURES_TO_TRIP, 10))
        until = max(before.until, time.time() + min(pause, LONGEST_PAUSE))
        store.set_fact(f"breaker {endpoint}", msgspec.to_builtins(Breaker(failures, reason, until)))
