"""The embedded judge: every module or package here that declares `DETECTORS`."""

import pkgutil
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any

from touchjudge.judge.detector import Detector
from touchjudge.judge.observation import observe
from touchjudge.judge.protocol import Judgement, Question


@cache
def declared() -> dict[str, Detector]:
    modules = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
    return {detector.id: detector for module in modules for detector in getattr(module, "DETECTORS", ())}


class EmbeddedJudge:
    """The detectors behind the `Judge` protocol, for state that comes without a ledger."""

    def ask(self, state: Mapping[str, Any], questions: Mapping[str, Question]) -> Judgement:
        seen = observe(state)
        fitting = [each for id, question in questions.items() if (each := declared().get(id)) and each.fits(question)]
        return Judgement({each.id: answer for each in fitting if (answer := each.answer(seen))}, model="embedded")
