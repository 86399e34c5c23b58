"""What `tune` learnt about each judge, and applying it to answers and rules."""

import math
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, structs

from touchjudge import paths
from touchjudge.errors import InputError
from touchjudge.files import read_json, replace_text, validate
from touchjudge.findings import severity
from touchjudge.judge.protocol import Answer
from touchjudge.judge.rubric import Condition, Rubric, Rule

_Share = Annotated[float, Meta(ge=0, le=1)]
_EDGE = 0.005


class Fit(Struct, frozen=True, omit_defaults=True):
    """A straight line in log-odds, and a threshold for the question's main rule.

    The threshold holds only while the rule still says `replaces`, so that a later edit to the rubric wins.
    """

    slope: Annotated[float, Meta(gt=0)] = 1.0
    intercept: float = 0.0
    threshold: _Share | None = None
    replaces: _Share | None = None
    labels: int = 0

    def calibrate(self, raw: float) -> float:
        if (self.slope, self.intercept) == (1, 0):
            return raw
        return round(logistic(self.slope * log_odds(raw) + self.intercept), 4)

    def answer(self, answer: Answer) -> Answer:
        if answer.type != "noul":
            return answer
        raw = answer.probability if answer.raw is None else answer.raw
        yes = self.calibrate(raw)
        shares = {"yes": yes, "no": round(1 - yes, 6)}
        return structs.replace(answer, probabilities=shares, raw=None if yes == raw else raw)

    def rubric(self, rubric: Rubric, question: str) -> Rubric:
        main = main_rule(rubric, question)
        if main is None or self.threshold is None or threshold_of(main) != self.replaces:
            return rubric
        rising = main.when.at_least is not None
        moved = Condition(at_least=self.threshold) if rising else Condition(at_most=self.threshold)
        # The uncertain band must reach a threshold that moved away from it, or surer answers would fire less.
        low, high = rubric.uncertain
        band = Condition(at_least=math.nextafter(low, 1)) if rising else Condition(at_most=math.nextafter(high, 0))

        def adjust(rule: Rule) -> Rule:
            if rule is main or (rule.proven and (rule.question, rule.when) == (question, main.when)):
                return structs.replace(rule, when=moved)
            milder = rule.question == question and rule.when.uncertain and severity(rule.then) < severity(main.then)
            return structs.replace(rule, when=band) if milder else rule

        return structs.replace(rubric, rules=tuple(map(adjust, rubric.rules)))


class Calibration(Struct, frozen=True):
    """Fits by judge, then by `rubric.question`. A hosted judge goes by the model that answered, as aliases move."""

    judges: dict[str, dict[str, Fit]]

    def fit(self, judge: str, question_id: str) -> Fit:
        return self.judges.get(judge, {}).get(question_id, UNTUNED)

    def answer(self, question_id: str, answer: Answer) -> Answer:
        fit = self.fit(answer.judge, question_id)
        return answer if fit is UNTUNED and answer.raw is None else fit.answer(answer)

    def rubric(self, rubric: Rubric, answers: Mapping[str, Answer]) -> Rubric:
        """The rubric with the thresholds of the judges that gave these answers."""
        for question, answer in answers.items():
            if (fit := self.fit(answer.judge, f"{rubric.name}.{question}")) is not UNTUNED:
                rubric = fit.rubric(rubric, question)
        return rubric


UNTUNED = Fit()


def main_rule(rubric: Rubric, question: str) -> Rule | None:
    """The question's most severe rule that has a threshold and asks for no proof."""
    rules = [rule for rule in rubric.rules if rule.question == question and threshold_of(rule) is not None]
    return max(rules, key=lambda rule: (not rule.proven, severity(rule.then)), default=None)


def threshold_of(rule: Rule) -> float | None:
    return rule.when.at_most if rule.when.at_least is None else rule.when.at_least


def flagged_label(rule: Rule | None) -> str:
    """A rule with `at_most` fires on a low P(yes), so what it looks for is a no."""
    return "no" if rule and rule.when.at_most is not None else "yes"


def log_odds(probability: float) -> float:
    inside = min(max(probability, _EDGE), 1 - _EDGE)
    return math.log(inside / (1 - inside))


def logistic(value: float) -> float:
    return (1 + math.tanh(value / 2)) / 2


def calibration_file() -> Path:
    return paths.config_folder() / "calibration.json"


def read_calibration() -> Calibration:
    """Reads the file again only when it has changed, so a running daemon follows `tune --apply`."""
    path = calibration_file()
    try:
        status = path.stat()
    except OSError:
        return Calibration({})
    return _read(path, (status.st_mtime_ns, status.st_ino, status.st_size))


def calibration_in_effect() -> Calibration:
    """A file that does not load tunes nothing. `doctor` names it."""
    try:
        return read_calibration()
    except InputError:
        return Calibration({})


def write_calibration(calibration: Calibration) -> None:
    replace_text(calibration_file(), msgspec.json.format(msgspec.json.encode(calibration)).decode() + "\n")


@lru_cache(maxsize=2)
def _read(path: Path, stamp: object) -> Calibration:
    return validate(read_json(path), Calibration, path)
