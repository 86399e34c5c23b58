"""Puts rubrics to the judges that the settings name."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from msgspec import structs

from touchjudge.config.schema import Settings
from touchjudge.effects import Later
from touchjudge.judge import embedded
from touchjudge.judge.calibration import Calibration, calibration_in_effect
from touchjudge.judge.evidence import discreet
from touchjudge.judge.observation import MAX_TEXT, Observation
from touchjudge.judge.protocol import Answer, Judge
from touchjudge.judge.rubric import Rubric
from touchjudge.judge.rubrics import load_rubrics
from touchjudge.judge.verdict import Verdict
from touchjudge.store.store import Store


class Panel:
    def __init__(
        self, settings: Settings, environment: Mapping[str, str], store: Store | None, judge: Judge | None = None
    ) -> None:
        self.settings, self.environment, self.store = settings, environment, store
        self.hosted: Judge | None = None
        """The hosted judge behind its gate. It never raises: a reply says in `failure` what went wrong."""
        if judge is not None or settings.judge.backend != "embedded":
            from touchjudge.judge.outbound import Gate

            self.hosted = Gate(settings, environment, store, judge)
        self.due: dict[str, list[Rubric]] = {}
        """The rubrics to ask at each kind of event, once the caller has chosen them."""
        self._answerers: dict[str, list[tuple[str, embedded.Answerer]]] = {}

    @cached_property
    def rubrics(self) -> dict[str, Rubric]:
        return load_rubrics().by_name

    @cached_property
    def calibration(self) -> Calibration:
        return calibration_in_effect()

    def ask(self, seen: Observation, rubrics: Sequence[Rubric], patience: float | None) -> Iterator[Verdict | Later]:
        """A verdict for each rubric that got an answer, or that the hosted judge failed on.

        `patience` is how many seconds the caller can wait for a hosted judge, and None means no limit.
        Questions that are not waited for come back as `Later`.
        """
        if self.hosted:
            return self._cascade(self.hosted, seen, rubrics, patience)
        return (self._verdict(rubric, seen, own) for rubric in rubrics if (own := self._own(seen, rubric)))

    def _cascade(
        self, hosted: Judge, seen: Observation, rubrics: Sequence[Rubric], patience: float | None
    ) -> Iterator[Verdict | Later]:
        from touchjudge.judge.cascade import wanted
        from touchjudge.judge.referral import Part, Referral

        parts = []
        for rubric in rubrics:
            own = self._own(seen, rubric)
            open = [
                name for name in self._asked(rubric) if wanted(self.settings.judge, seen, rubric, name, own.get(name))
            ]
            if open:
                parts.append(Part(rubric, own, open))
                seen = _with_suspect(seen, own)
            elif own:
                yield self._verdict(rubric, seen, own)
        if parts:
            yield from Referral(hosted, seen, self.calibration).resolve(parts, patience)

    def _verdict(self, rubric: Rubric, seen: Observation, own: dict[str, Answer]) -> Verdict:
        tuned = self.calibration.rubric(rubric, own) if self.calibration.judges else rubric
        return Verdict(tuned, _with_suspect(seen, own), own)

    def _own(self, seen: Observation, rubric: Rubric) -> dict[str, Answer]:
        answers = {}
        for name, answerer in self._embedded(rubric):
            if answer := answerer(seen):
                if self.calibration.judges:
                    answer = self.calibration.answer(f"{rubric.name}.{name}", answer)
                answers[name] = discreet(answer, seen) if answer.evidence else answer
        return answers

    def _asked(self, rubric: Rubric) -> list[str]:
        return [name for name in rubric.questions if not self.settings.skips(rubric.name, name)]

    def _embedded(self, rubric: Rubric) -> list[tuple[str, embedded.Answerer]]:
        if rubric.name not in self._answerers:
            known = [name for name in self._asked(rubric) if embedded.knows(rubric, name)]
            self._answerers[rubric.name] = [(name, embedded.answerer(f"{rubric.name}.{name}")) for name in known]
        return self._answerers[rubric.name]


def _with_suspect(seen: Observation, own: Mapping[str, Answer]) -> Observation:
    """So that a hosted judge, and whoever labels the record, sees the passage that the tripwire saw."""
    doubt = own.get("injected_instructions")
    if not (doubt and doubt.evidence and seen.result and len(seen.result.output) > MAX_TEXT):
        return seen
    from touchjudge.judge.embedded.injection import scan

    found = scan(seen.result.output)
    return structs.replace(seen, suspect=(found.start, found.end)) if found else seen
