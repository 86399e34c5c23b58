"""The texts for the agent, in each language, and the questions for a judge."""

from functools import cache
from pathlib import Path

from msgspec import Struct, structs

from touchjudge.files import read_toml, validate
from touchjudge.judge.protocol import Question


class Texts(Struct, frozen=True, forbid_unknown_fields=True):
    recalled: str
    withheld: str
    reminder: str
    some_files: str
    distil: str
    offer: str
    focus: str
    only_local: str
    no_judge: str
    held_back: str
    too_long: str
    judge_failed: str
    tools: dict[str, str]


@cache
def texts(language: str) -> Texts:
    path = Path(__file__).with_name("texts.toml")
    return validate(read_toml(path)[language], Texts, path)


def question(name: str, number: int = 0) -> Question:
    asked = _questions()[name]
    return structs.replace(asked, instructions=asked.instructions.format(number=number))


@cache
def _questions() -> dict[str, Question]:
    path = Path(__file__).with_name("questions.toml")
    return validate(read_toml(path), dict[str, Question], path)
