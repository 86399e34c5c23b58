"""The state of the judges, for `doctor`. Nothing is sent to find it out."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from touchjudge.config.schema import Settings
from touchjudge.config.tables.judge import JudgeSettings
from touchjudge.errors import InputError
from touchjudge.judge.calibration import calibration_file, read_calibration
from touchjudge.judge.hosted import breaker
from touchjudge.judge.hosted.endpoint import endpoint_of
from touchjudge.judge.hosted.keys import find_key, missing
from touchjudge.judge.rubrics import load_rubrics
from touchjudge.store import spending
from touchjudge.store.store import Store
from touchjudge.text import plural

_Remark = tuple[str, bool]


class Health(NamedTuple):
    lines: list[str]
    problem: bool


def describe(store: Store, settings: Settings, environment: Mapping[str, str] = os.environ) -> Health:
    if settings.judge.backend == "embedded":
        remarks = [("The embedded judge answers, and nothing leaves this machine.", False)]
    else:
        remarks = [*_hosted(store, settings.judge, environment), *_spending(store, settings.judge)]
    remarks += _calibration()
    return Health([line for line, _ in remarks], any(problem for _, problem in remarks))


def _hosted(store: Store, settings: JudgeSettings, environment: Mapping[str, str]) -> Iterator[_Remark]:
    endpoint, key = endpoint_of(settings), find_key(settings, environment)
    yield f"{settings.backend} ({endpoint.model}, strategy {settings.strategy}) gets excerpts at {endpoint.name}", False
    if lack := missing(settings, key):
        yield f"It cannot be asked: {lack}. The embedded judge answers alone.", True
    elif key:
        yield f"The key comes from {key.source}.", False
    for name in sorted(set(settings.always) - _question_names()):
        yield f"judge.always lists {name!r}, which is no rubric or question. `touchjudge rubrics` lists them.", True
    state = breaker.read(store, endpoint.name)
    if state.pause:
        yield f"It is {state.pause}. `touchjudge judge test` tries it now.", True
    elif state.failures:
        dead = state.failures >= breaker.FAILURES_TO_TRIP
        yield f"The last {plural(state.failures, 'request')} failed: {state.reason}", dead


def _question_names() -> set[str]:
    pairs = [(rubric.name, name) for rubric in load_rubrics().by_name.values() for name in rubric.questions]
    return {spelling for pair in pairs for spelling in (*pair, ".".join(pair))}


def _spending(store: Store, settings: JudgeSettings) -> Iterator[_Remark]:
    for each in spending.today(store):
        counts = f"{plural(each.requests, 'request')}, {plural(each.input_tokens + each.output_tokens, 'token')}"
        yield f"Today, {each.model}: {counts}, {each.latency_ms / each.requests:.0f} ms on average.", False
    spent, cap = spending.cost_today(store), settings.daily_cap_usd
    until = " The embedded judge answers alone until midnight." if spent >= cap else ""
    yield f"${spent:.4f} of the daily cap of ${cap:g} is spent.{until}", spent >= cap


def _calibration() -> Iterator[_Remark]:
    try:
        count = sum(map(len, read_calibration().judges.values()))
    except InputError as error:
        yield f"No tuning applies, because of {error}", True
    else:
        if count:
            yield f"{calibration_file()} tunes {plural(count, 'question')}.", False
