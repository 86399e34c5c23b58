"""The engine for someone's own agent loop."""

import os
import uuid
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self, get_args

from msgspec.structs import replace

from touchjudge.calls import tool_call
from touchjudge.config.schema import Settings
from touchjudge.config.tables import Mode
from touchjudge.events import (
    AfterCompaction,
    AssistantMessage,
    Event,
    Idle,
    Prompt,
    Session,
    SessionEnd,
    SessionStart,
    ToolResult,
    TurnEnd,
)
from touchjudge.judge.protocol import Judge
from touchjudge.replies import Abilities, Reply
from touchjudge.runtime.caller import Caller
from touchjudge.runtime.sessions import Sessions

_ABILITIES = Abilities(ask=True, compact=True, context_at=(Prompt, ToolResult, AfterCompaction))


class _Overridden(Sessions):
    def __init__(self, constraints: tuple[str, ...], mode: Mode | None, judge: Judge | None) -> None:
        super().__init__(judge=judge)
        self.constraints, self.mode = constraints, mode

    def settings(self, caller: Caller) -> Settings:
        settings = super().settings(caller).with_constraints(self.constraints)
        return replace(settings, conduct=replace(settings.conduct, mode=self.mode or settings.conduct.mode))


class Supervisor:
    """Watches one session. Tell it what happens, and carry out each `Reply`.

    The user's settings for `cwd` apply. `constraints` adds to theirs, `mode` replaces that of `conduct`, and `judge`
    takes the place of a hosted judge. A check that fails gives an empty reply, and `touchjudge doctor` shows why.
    """

    def __init__(
        self,
        cwd: str | os.PathLike[str] = ".",
        *,
        constraints: Iterable[str] = (),
        mode: Mode | None = None,
        judge: Judge | None = None,
    ) -> None:
        if mode is not None and mode not in get_args(Mode):
            raise ValueError(f"mode must be one of {', '.join(get_args(Mode))}, not {mode!r}")
        if judge is not None and not isinstance(judge, Judge):
            raise TypeError("a judge needs a method ask(state, questions)")
        rules = (constraints,) if isinstance(constraints, str) else tuple(constraints)
        self._sessions = _Overridden(rules, mode, judge)
        session = Session("python", uuid.uuid4().hex, cwd=str(Path(cwd).resolve()))
        self._caller = Caller(session, _ABILITIES, os.environ, in_host=False)
        self._background = ThreadPoolExecutor(1)
        self._opening: list[Event] = [SessionStart()]
        self._closed = False

    def prompt(self, text: str) -> Reply:
        """The user's message, before the model sees it."""
        return self._handle(Prompt(text))

    def before_tool(self, name: str, arguments: Mapping[str, Any]) -> Reply:
        """A call that is about to run."""
        return self._handle(tool_call(uuid.uuid4().hex, name, dict(arguments)))

    def after_tool(
        self,
        name: str,
        arguments: Mapping[str, Any],
        output: str,
        *,
        exit_code: int | None = None,
        is_error: bool | None = None,
    ) -> Reply:
        """The uncut result of a call, failed or not."""
        failed = bool(exit_code) if is_error is None and exit_code is not None else is_error
        return self._handle(ToolResult(tool_call(uuid.uuid4().hex, name, dict(arguments)), output, failed, exit_code))

    def turn_end(self, text: str, *, tokens: int | None = None, window: int | None = None) -> Reply:
        """The model's final message. With the context's size in `tokens`, the reply may ask for a compaction.

        It waits for the user's `verify` commands, if any are due.
        """
        return self._handle(AssistantMessage(text), TurnEnd(text), Idle(tokens, window))

    def after_compaction(self, summary: str) -> Reply:
        """The history was replaced by `summary`. The reply's context restores the rules and the evidence."""
        return self._handle(AfterCompaction(summary))

    def close(self) -> None:
        """End the session, and wait for work in the background."""
        if not self._closed:
            self._handle(SessionEnd())
            self._closed = True
            self._background.shutdown()
            self._sessions.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _handle(self, *events: Event) -> Reply:
        if self._closed:
            raise ValueError("the supervisor is closed")
        opening, self._opening = self._opening, []
        outcome = self._sessions.handle(self._caller, [*opening, *events])
        if outcome.resume:
            outcome = outcome.resume(lambda: True)
        if outcome.pending:
            self._background.submit(outcome.finish)
        return outcome.reply
