"""A stand-in for the hosted judge, for dry runs and estimates."""

from collections.abc import Mapping
from typing import Any

import msgspec

from touchjudge.config.schema import Settings
from touchjudge.judge.hosted import wire
from touchjudge.judge.hosted.endpoint import endpoint_of
from touchjudge.judge.protocol import Judgement, Question


class Preview:
    """Sends nothing and answers nothing. `requests` collects the bodies that would have been posted, as JSON data."""

    def __init__(self, settings: Settings) -> None:
        self.endpoint = endpoint_of(settings.judge)
        self.requests: list[dict[str, Any]] = []

    def ask(self, state: Mapping[str, Any], questions: Mapping[str, Question]) -> Judgement:
        self.requests.extend(
            [wire.request(self.endpoint, state, each) for each in wire.batches(self.endpoint, questions)]
        )
        return Judgement({})

    @property
    def input_tokens(self) -> int:
        return sum(wire.estimate_tokens(msgspec.json.encode(body)) for body in self.requests)

    @property
    def cost_usd(self) -> float:
        return self.endpoint.price(self.input_tokens)
