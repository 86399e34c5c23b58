"""The one gate that every request to a hosted judge passes: privacy, the spending cap and the breaker."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from msgspec import structs

from touchjudge.config.schema import Settings
from touchjudge.judge.hosted import breaker
from touchjudge.judge.hosted.client import HostedJudge
from touchjudge.judge.hosted.endpoint import endpoint_of
from touchjudge.judge.hosted.keys import find_key, missing
from touchjudge.judge.hosted.preview import Preview
from touchjudge.judge.hosted.privacy import fit_to_send
from touchjudge.judge.protocol import Judge, JudgeError, Judgement, Question
from touchjudge.redaction import quote, redact, remember
from touchjudge.store import spending
from touchjudge.store.store import Store


class Gate:
    """A `Judge` that never raises: whatever goes wrong comes back as a judgement's `failure`.

    The configured backend is always metered, in the user's store if no other is given. A judge that is passed in is
    metered only with a store. `despite_pause` is for a user who asks to try an endpoint that the breaker shut.
    """

    def __init__(
        self,
        settings: Settings,
        environment: Mapping[str, str],
        store: Store | None,
        judge: Judge | None = None,
        *,
        despite_pause: bool = False,
    ) -> None:
        self.settings, self.despite_pause = settings, despite_pause
        if key := find_key(settings.judge, environment):
            remember(key.value)
        if judge is None:
            self.judge: Judge = HostedJudge(settings.judge, key)
            self.name, self.lack = endpoint_of(settings.judge).name, missing(settings.judge, key)
            self.books: Path | None = (store or Store()).path
        else:
            self.judge, self.name, self.lack = judge, type(judge).__name__, ""
            self.books = store.path if store and not isinstance(judge, Preview) else None

    def ask(self, state: Mapping[str, Any], questions: Mapping[str, Question]) -> Judgement:
        if self.lack or not questions:
            return Judgement({}, failure=self.lack)
        try:
            asked = {
                id: structs.replace(each, instructions=redact(each.instructions)) for id, each in questions.items()
            }
            sent = fit_to_send(state, self.settings)
            if self.books is None:
                return self._checked(self.judge.ask(sent, asked), asked)
            # Requests run on threads that end with them, so each has a connection of its own.
            with closing(Store(self.books)) as store:
                return self._metered(store, sent, asked)
        except Exception as error:
            return Judgement({}, failure=_describe(error))

    def _metered(self, store: Store, state: Mapping[str, Any], questions: Mapping[str, Question]) -> Judgement:
        if not self.despite_pause and (pause := breaker.read(store, self.name).pause):
            raise JudgeError(pause)
        if spending.cost_today(store) >= (cap := self.settings.judge.daily_cap_usd):
            raise JudgeError(f"the daily cap of ${cap:g} is spent")
        try:
            reply = self._checked(self.judge.ask(state, questions), questions)
        except Exception as error:
            with suppress(sqlite3.Error):
                breaker.failed(store, self.name, _describe(error), error.pause if isinstance(error, JudgeError) else 0)
            raise
        with suppress(sqlite3.Error):
            self._enter(store, reply)
        return reply

    def _enter(self, store: Store, reply: Judgement) -> None:
        figures = (reply.input_tokens, reply.output_tokens, reply.cost_usd, reply.latency_ms)
        spending.add(store, spending.Spending(reply.model, 1, *figures))
        if reply.failure and not reply.answers:
            breaker.failed(store, self.name, reply.failure)
        else:
            breaker.succeeded(store, self.name)

    def _checked(self, reply: Judgement, questions: Mapping[str, Question]) -> Judgement:
        """Only answers that were asked for and that fit, each signed with the model."""
        model = reply.model or type(self.judge).__name__
        given = {id: answer for id, answer in reply.answers.items() if id in questions}
        fitting = {id: structs.replace(each, judge=model) for id, each in given.items() if questions[id].admits(each)}
        faults = [f"{id}: the answer does not fit the question" for id in given if id not in fitting]
        failure = quote("; ".join(filter(None, [reply.failure, *faults])), 400)
        return structs.replace(reply, answers=fitting, model=model, failure=failure)


def _describe(error: Exception) -> str:
    return quote(str(error) if isinstance(error, JudgeError) else f"{type(error).__name__}: {error}", 400)
