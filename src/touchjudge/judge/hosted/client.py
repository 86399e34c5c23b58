"""The judge behind a decision API."""

import time
from collections.abc import Mapping
from functools import partial
from typing import Any

import msgspec

from touchjudge.config.tables.judge import JudgeSettings
from touchjudge.judge.hosted import wire
from touchjudge.judge.hosted.endpoint import endpoint_of
from touchjudge.judge.hosted.keys import Key
from touchjudge.judge.hosted.threads import together
from touchjudge.judge.protocol import JudgeError, Judgement, Question


class HostedJudge:
    """Sends the state as it is given, so it belongs behind a `Gate`. Raises JudgeError if no reply comes."""

    def __init__(self, settings: JudgeSettings, key: Key | None) -> None:
        self.endpoint, self.seconds, self.key = endpoint_of(settings), settings.timeout_ms / 1000, key

    def ask(self, state: Mapping[str, Any], questions: Mapping[str, Question]) -> Judgement:
        began = time.perf_counter()
        results = together([partial(self._ask, state, batch) for batch in wire.batches(self.endpoint, questions)])
        replies = [each for each in results if isinstance(each, Judgement)]
        errors = [each for each in results if isinstance(each, JudgeError)]
        if not results:
            return Judgement({})
        if not replies:
            raise max(errors, key=lambda error: error.pause)
        return Judgement(
            {id: answer for reply in replies for id, answer in reply.answers.items()},
            replies[0].model,
            sum(reply.input_tokens for reply in replies),
            sum(reply.output_tokens for reply in replies),
            sum(reply.cost_usd for reply in replies),
            round((time.perf_counter() - began) * 1000, 1),
            "; ".join(filter(None, [*map(str, errors), *(reply.failure for reply in replies)])),
        )

    def _ask(self, state: Mapping[str, Any], questions: Mapping[str, Question]) -> Judgement | JudgeError:
        # Most events ask nothing, and should not pay for the import of an HTTP client.
        from touchjudge.judge.hosted.transport import post

        sent = msgspec.json.encode(wire.request(self.endpoint, state, questions))
        try:
            received = post(self.endpoint.url, sent, self.key.value if self.key else "", self.seconds)
            return wire.read_reply(self.endpoint, questions, sent, received)
        except JudgeError as error:
            return error
