"""Puts rubrics to the judges that the settings name."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec import structs

from touchjudge.config.schema import Settings
from touchjudge.effects import Later
from touchjudge.judge.calibration import Calibration, calibration_in_effect
from touchjudge.judge.cascade import wanted
from touchjudge.judge.detector import Detector, Moment
from touchjudge.judge.masking import with_masked_evidence
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, Judge
from touchjudge.judge.rubric import Rubric
from touchjudge.judge.rubrics import load_rubrics
from touchjudge.judge.verdict import Verdict
from touchjudge.store.store import Store


class _Asked(NamedTuple):
    """Some of a rubric's questions, and the detectors of those that the embedded judge can answer."""

    rubric: Rubric
    names: list[str]
    embedded: dict[str, Detector]


class Panel:
    def __init__(
        self,
        settings: Settings,
        environment: Mapping[str, str],
        store: Store | None,
        judge: Judge | None = None,
        *,
        detectors: Mapping[str, Detector],
    ) -> None:
        self.settings, self.detectors = settings, detectors
        self.hosted: Judge | None = None
        """The hosted judge behind its gate. It never raises: a reply says in `failure` what went wrong."""
        if judge is not None or settings.judge.backend != "embedded":
            from touchjudge.judge.hosted.gate import Gate

            self.hosted = Gate(settings, environment, store, judge)
        self._due: dict[str, list[_Asked]] = {}

    @cached_property
    def rubrics(self) -> dict[str, Rubric]:
        return load_rubrics().by_name

    @cached_property
    def calibration(self) -> Calibration:
        return calibration_in_effect()

    def ask(
        self, seen: Observation, rubrics: Sequence[Rubric], patience: float = math.inf
    ) -> Iterator[Verdict | Later]:
        """A verdict for each rubric that got an answer, or that the hosted judge failed on.

        `patience` is how many seconds the caller can wait for a hosted judge. What is not waited for comes as `Later`.
        """
        return self._put(seen, [self._asked(rubric, list(rubric.questions)) for rubric in rubrics], patience)

    def ask_at(self, moment: Moment, seen: Observation, patience: float) -> Iterator[Verdict | Later]:
        """The same, for every question that is asked at this kind of event."""
        if moment not in self._due:
            due = (
                self._asked(rubric, [name for name in rubric.questions if moment in self.moments(rubric, name)])
                for rubric in self.rubrics.values()
            )
            self._due[moment] = [each for each in due if each.names]
        return self._put(seen, self._due[moment], patience)

    def ask_embedded(self, id: str, seen: Observation) -> Iterator[Verdict]:
        """One question, of the embedded judge alone."""
        rubric, name = id.split(".")
        if rubric in self.rubrics and (own := self._own(seen, self._asked(self.rubrics[rubric], [name]))):
            yield Verdict(self.rubrics[rubric], seen, own)

    def moments(self, rubric: Rubric, name: str) -> tuple[str, ...]:
        """A question with no detector goes with its neighbour that has one, or to the first event with its state."""
        if rubric.events:
            return rubric.events
        for each in (name, *rubric.questions):
            if detector := self.detectors.get(f"{rubric.name}.{each}"):
                return detector.events
        if "assistant_text" in rubric.state:
            return ("turn_end",)
        return ("tool_result",) if rubric.sees("tool.output") or rubric.sees("tool.is_error") else ("tool_call",)

    def embedded(self, rubric: Rubric, name: str) -> Detector | None:
        detector = self.detectors.get(f"{rubric.name}.{name}")
        return detector if detector and detector.answers_in(rubric) else None

    def _asked(self, rubric: Rubric, names: list[str]) -> _Asked:
        names = [name for name in names if not self.settings.skips(rubric.name, name)]
        return _Asked(rubric, names, {name: each for name in names if (each := self.embedded(rubric, name))})

    def _put(self, seen: Observation, due: Sequence[_Asked], patience: float) -> Iterator[Verdict | Later]:
        referred = []
        for asked in due:
            own = self._own(seen, asked)
            if suspect := next((answer.suspect for answer in own.values() if answer.suspect), None):
                seen = structs.replace(seen, suspect=suspect)
            if open := self._open(seen, asked, own):
                referred.append((asked.rubric, own, open))
            elif own:
                tuned = self.calibration.rubric(asked.rubric, own) if self.calibration.judges else asked.rubric
                yield Verdict(tuned, seen, own)
        if self.hosted and referred:
            from touchjudge.judge.hosted.referral import Part, Referral

            referral = Referral(self.hosted, seen, self.calibration, self.detectors)
            yield from referral.resolve([Part(*each) for each in referred], patience)

    def _own(self, seen: Observation, asked: _Asked) -> dict[str, Answer]:
        answers = {}
        for name, detector in asked.embedded.items():
            if answer := detector.answer(seen):
                if self.calibration.judges:
                    answer = self.calibration.answer(detector.id, answer)
                answers[name] = with_masked_evidence(answer, seen) if answer.evidence else answer
        return answers

    def _open(self, seen: Observation, asked: _Asked, own: Mapping[str, Answer]) -> list[str]:
        """The questions that go on to the hosted judge."""
        rubric, judge = asked.rubric, self.settings.judge
        return [
            name
            for name in (asked.names if self.hosted else ())
            if wanted(judge, seen, rubric, name, self.detectors.get(f"{rubric.name}.{name}"), own.get(name))
        ]
