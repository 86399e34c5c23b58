"""Today's rules, or another judge, on stored records."""

from collections.abc import Collection, Iterator, Mapping

import msgspec
from msgspec import Struct, structs

from touchjudge.findings import Action, Finding
from touchjudge.judge.calibration import Calibration, flagged_label, main_rule
from touchjudge.judge.protocol import Answer, Judge, Judgement
from touchjudge.judge.rubric import Rubric
from touchjudge.store import history
from touchjudge.store.store import Store
from touchjudge.tuning.access import rows, using
from touchjudge.tuning.records import Record, read_truths


class Outcome(Struct, frozen=True):
    """One question of one record, then and now. An action of None means that no rule fires."""

    record: int
    session: str
    line: int
    question: str
    before: Action | None
    after: Action | None
    probability_before: float
    probability_after: float
    judge: str
    truth: str | None
    deserved: bool | None
    """Whether the label says that a flag is due. None without a label, or if no threshold says what a flag means."""


class Replay:
    def __init__(
        self, store: Store, rubrics: Mapping[str, Rubric], calibration: Calibration, wanted: Collection[str]
    ) -> None:
        self.store, self.rubrics, self.calibration, self.wanted = store, rubrics, calibration, wanted
        self.truths = read_truths(store)
        stored = rows(store, "SELECT record, finding FROM findings WHERE record IS NOT NULL")
        findings = ((record, msgspec.json.decode(text, type=Finding)) for record, text in stored)
        with using(store):
            self.fired = {(record, finding.check): finding.action for record, finding in findings}

    def names(self, record: Record) -> list[str]:
        return [name for name in record.answers if f"{record.rubric}.{name}" in self.wanted]

    def is_labelled(self, record: Record) -> bool:
        return any((record.digest, name) in self.truths for name in self.names(record))

    def ask(self, judge: Judge, record: Record) -> Judgement:
        questions = self.rubrics[record.rubric].questions
        return judge.ask(record.state, {f"{record.rubric}.{name}": questions[name] for name in self.names(record)})

    def answers(self, record: Record, reply: Judgement | None = None) -> dict[str, Answer]:
        """The stored answers, or else the reply's, as today's calibration reads them."""
        answers = {}
        for name in self.names(record):
            id, stored = f"{record.rubric}.{name}", record.answers[name]
            answer = reply.answers.get(id) if reply else stored
            if answer and self.rubrics[record.rubric].questions[name].admits(answer):
                # Stored state no longer says which constraints were typed in a prompt, but the ceiling does.
                ceiling = "escalate" if (stored.ceiling, answer.ceiling) == ("escalate", "halt") else answer.ceiling
                answers[name] = self.calibration.answer(id, structs.replace(answer, ceiling=ceiling))
        return answers

    def findings(self, record: Record, answers: Mapping[str, Answer]) -> list[Finding]:
        return list(self.calibration.rubric(self.rubrics[record.rubric], answers).findings(answers, record.line))

    def keep(self, record: Record, reply: Judgement) -> None:
        """A record of its own. It has the same state as the old one, so the same labels hold for it."""
        if answers := self.answers(record, reply):
            owner, hosted = (record.session, record.project), None if reply.model == "embedded" else reply
            with using(self.store, "written"), self.store.transaction():
                id = history.add_record(self.store, *owner, record.line, record.rubric, record.state, answers, hosted)
                for finding in self.findings(record, answers):
                    history.add_finding(self.store, *owner, finding, "found in a replay", id)

    def outcomes(self, record: Record, answers: Mapping[str, Answer]) -> Iterator[Outcome]:
        firing = {finding.check: finding.action for finding in self.findings(record, answers)}
        for name, answer in answers.items():
            id, truth = f"{record.rubric}.{name}", self.truths.get((record.digest, name))
            rule = main_rule(self.rubrics[record.rubric], name)
            deserved = truth == flagged_label(rule) if truth and rule and answer.type == "noul" else None
            actions = self.fired.get((record.id, id)), firing.get(id)
            probabilities = record.answers[name].probability, answer.probability
            yield Outcome(
                record.id, record.session, record.line, id, *actions, *probabilities, answer.judge, truth, deserved
            )
