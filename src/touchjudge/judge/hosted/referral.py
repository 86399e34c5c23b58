"""Putting one observation's open questions to the hosted judge, with as little waiting as the action allows."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct, structs

from touchjudge.effects import Later
from touchjudge.findings import Evidence
from touchjudge.judge import cascade
from touchjudge.judge.calibration import Calibration
from touchjudge.judge.detector import Detector
from touchjudge.judge.hosted.threads import start, together
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, Judge, Judgement
from touchjudge.judge.rubric import Rubric
from touchjudge.judge.verdict import Verdict
from touchjudge.redaction import quote

TOO_SLOW = "the hosted judge did not answer in time"


class Part(Struct, frozen=True):
    """One rubric's embedded answers, and the questions that go on to the hosted judge."""

    rubric: Rubric
    own: dict[str, Answer]
    open: list[str]

    def only(self, names: Sequence[str]) -> "Part":
        own = {name: answer for name, answer in self.own.items() if name in names}
        return Part(self.rubric, own, [name for name in self.open if name in names])


class Referral:
    def __init__(
        self, judge: Judge, seen: Observation, calibration: Calibration, detectors: Mapping[str, Detector]
    ) -> None:
        self.judge, self.seen, self.calibration = judge, seen.pin(), calibration
        self.detectors = detectors

    def resolve(self, parts: Sequence[Part], patience: float) -> Iterator[Verdict | Later]:
        groups = self._by_state(parts)
        if patience == math.inf:
            yield from self._ask_all(groups)
            return
        deadline = time.monotonic() + patience
        urgent = [group for group in groups if patience and self._is_urgent(group)]
        for group, reply in [(group, start(partial(self._ask, group))) for group in urgent]:
            yield from self._await(group, reply, deadline)
        rest = [group for group in groups if group not in urgent]
        if cascade.is_for_the_caller(self.seen):
            for group in rest:
                yield from self._without_waiting(group, partial(self._ask, group))
        elif rest:
            # An open question is held back whole, so that the hosted judge can also clear a doubt before it is raised.
            settled = (
                part.only([name for name in part.own if name not in part.open]) for each in rest for part in each
            )
            yield from (self._verdict(part, None) for part in settled if part.own)
            yield Later(partial(self._ask_all, [[part.only(part.open) for part in group] for group in rest]))

    def _by_state(self, parts: Sequence[Part]) -> list[list[Part]]:
        groups: dict[bytes, list[Part]] = {}
        for part in parts:
            groups.setdefault(msgspec.json.encode(self.seen.state(part.rubric.state)), []).append(part)
        return list(groups.values())

    def _is_urgent(self, group: list[Part]) -> bool:
        stopping = (cascade.could_stop(self.seen, part.rubric, name) for part in group for name in part.open)
        return cascade.is_for_the_caller(self.seen) or any(stopping)

    def _ask(self, group: list[Part]) -> Judgement:
        asked = {f"{part.rubric.name}.{name}": part.rubric.questions[name] for part in group for name in part.open}
        return self.judge.ask(self.seen.state(group[0].rubric.state), asked)

    def _ask_all(self, groups: list[list[Part]]) -> list[Verdict]:
        replies = together([partial(self._ask, group) for group in groups])
        return [each for group, reply in zip(groups, replies, strict=True) for each in self._verdicts(group, reply)]

    def _await(self, group: list[Part], reply: Future[Judgement], deadline: float) -> Iterator[Verdict | Later]:
        try:
            yield from self._verdicts(group, reply.result(max(0, deadline - time.monotonic())))
        except TimeoutError:
            yield from self._without_waiting(group, reply.result)

    def _without_waiting(self, group: list[Part], fetch: Callable[[], Judgement]) -> Iterator[Verdict | Later]:
        """The embedded answers stand. When the reply comes, it flags only what they did not."""
        now = [self._verdict(part, Judgement({}, failure=TOO_SLOW)) for part in group]
        flagged = {finding.check for verdict in now for finding in verdict.findings()}

        def follow_up() -> Iterator[Verdict]:
            for verdict in self._verdicts(group, fetch()):
                late = {name: each for name, each in verdict.answers.items() if each.judge != "embedded"}
                reported = frozenset(name for name in late if f"{verdict.rubric.name}.{name}" in flagged)
                if late:
                    yield structs.replace(verdict, answers=late, reported=reported)

        yield from now
        yield Later(follow_up)

    def _verdicts(self, group: list[Part], reply: Judgement) -> list[Verdict]:
        # The request's tokens and cost go with one record alone, so that records add up to what was spent.
        shares = [reply, *[structs.replace(reply, input_tokens=0, output_tokens=0, cost_usd=0)] * (len(group) - 1)]
        verdicts = [self._verdict(part, share) for part, share in zip(group, shares, strict=True)]
        return [verdict for verdict in verdicts if verdict.answers or verdict.failure]

    def _verdict(self, part: Part, reply: Judgement | None) -> Verdict:
        answers = dict(part.own)
        for name in part.open:
            if reply and (given := reply.answers.get(id := f"{part.rubric.name}.{name}")):
                answers[name] = self._adopt(part, name, self.calibration.answer(id, given))
        return Verdict(self.calibration.rubric(part.rubric, answers), self.seen, answers, reply)

    def _adopt(self, part: Part, name: str, given: Answer) -> Answer:
        own = part.own.get(name)
        agreeing = own if own and own.label == given.label else None
        ceiling = given.ceiling
        # The reply does not say which constraint it means, and one that was typed in a prompt must never halt.
        if ceiling == "halt" and self.seen.prohibitions and self._is_about_constraints(part.rubric, name):
            ceiling = agreeing.ceiling if agreeing and agreeing.probability >= part.rubric.uncertain[1] else "escalate"
        evidence = given.evidence or (own.evidence if own else ()) or self._quotes(part.rubric, name)
        detector = self.detectors.get(f"{part.rubric.name}.{name}")
        reason = (
            given.reason or (agreeing.reason if agreeing else "") or (detector.context(self.seen) if detector else "")
        )
        rule = agreeing.rule if agreeing else None
        return structs.replace(given, reason=reason, evidence=evidence, ceiling=ceiling, replaced=own, rule=rule)

    def _is_about_constraints(self, rubric: Rubric, name: str) -> bool:
        return "constraints" in cascade.subjects(rubric, self.detectors.get(f"{rubric.name}.{name}"))

    def _quotes(self, rubric: Rubric, name: str) -> tuple[Evidence, ...]:
        """A decision model gives no reasons, so the evidence is what it was shown."""
        state = self.seen.state(rubric.state)
        tool = state.get("tool", {})
        shown = [tool.get("output") or _plainly(tool.get("input")) or state.get("assistant_text")]
        if self._is_about_constraints(rubric, name):
            shown.insert(0, " ".join(state.get("constraints", ())))
        texts = [text for text in shown if text] or [_plainly(state)]
        return tuple(Evidence(self.seen.line, quote(text)) for text in texts if text)


def _plainly(given: Mapping[str, Any] | None) -> str:
    return ", ".join(f"{key}: {value}" for key, value in (given or {}).items())
