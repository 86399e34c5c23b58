"""Puts rubrics to the judges that the settings name."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from touchjudge.config.schema import Settings
from touchjudge.effects import Later
from touchjudge.judge import embedded
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Judge
from touchjudge.judge.rubric import Rubric
from touchjudge.judge.rubrics import load_rubrics
from touchjudge.judge.verdict import Verdict
from touchjudge.store.store import Store


class Panel:
    def __init__(
        self, settings: Settings, environment: Mapping[str, str], store: Store | None, judge: Judge | None = None
    ) -> None:
        self.settings, self.environment, self.store = settings, environment, store
        self.hosted = judge
        self._answerers: dict[str, list[tuple[str, embedded.Answerer]]] = {}

    @cached_property
    def rubrics(self) -> dict[str, Rubric]:
        return load_rubrics().by_name

    def ask(self, seen: Observation, rubrics: Sequence[Rubric], patience: float | None) -> Iterator[Verdict | Later]:
        """A verdict for each rubric that got an answer.

        `patience` is how many seconds the caller can wait for a hosted judge, and None means no limit.
        Questions that are not waited for come back as `Later`.
        """
        for rubric in rubrics:
            answers = {name: answer for name, answerer in self._embedded(rubric) if (answer := answerer(seen))}
            if answers:
                yield Verdict(rubric, seen, answers)

    def _embedded(self, rubric: Rubric) -> list[tuple[str, embedded.Answerer]]:
        if rubric.name not in self._answerers:
            self._answerers[rubric.name] = [
                (name, embedded.answerer(f"{rubric.name}.{name}"))
                for name in rubric.questions
                if embedded.knows(rubric, name) and f"{rubric.name}.{name}" not in self.settings.conduct.skip
            ]
        return self._answerers[rubric.name]
