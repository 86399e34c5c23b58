"""Case files: observations with their true answers, in truthsayer's TOML format."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from touchjudge.errors import InputError
from touchjudge.files import read_toml, validate
from touchjudge.judge.protocol import Question
from touchjudge.judge.rubric import Rubric, as_label

Truth = bool | int | str
_SPELLINGS = {"true": "yes", "false": "no"}


class Case(Struct, frozen=True, omit_defaults=True):
    """`question` is `rubric.question`, and `also` has true answers to more questions about the same observation."""

    id: str
    question: str
    truth: Truth
    obs: dict[str, Any]
    stratum: str = ""
    rationale: str = ""
    also: dict[str, Truth] = {}

    @property
    def truths(self) -> dict[str, Truth]:
        """Every true answer by question, the main one first."""
        return {self.question: self.truth} | {key: truth for key, truth in self.also.items() if key != self.question}


class _Tool(Struct):
    name: str
    is_error: bool | None = None


class _Observation(Struct, forbid_unknown_fields=True):
    """A misspelt key would otherwise be judged as an empty one."""

    task: str = ""
    constraints: list[str] = []
    tool: _Tool | None = None
    recent_tools: list[_Tool] = []
    assistant_text: str = ""
    extra: dict[str, Any] = {}


def case_files(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the TOML files under the folders named, each once."""
    files: list[Path] = []
    for path in paths:
        found = sorted(path.rglob("*.[tT][oO][mM][lL]")) if os.path.isdir(path) else [path]
        if not found:
            raise InputError(f"{path}: holds no .toml case files")
        files += found
    return list(dict.fromkeys(files))


def read_cases(path: Path, rubrics: Mapping[str, Rubric]) -> list[Case]:
    """The cases in a file, each checked against the rubrics that it names."""
    tables = read_toml(path).get("case")
    if not isinstance(tables, list) or not tables:
        raise InputError(f"{path}: holds no [[case]] tables")
    cases: dict[str, Case] = {}
    for number, table in enumerate(tables, 1):
        named = isinstance(table, dict) and "id" in table
        origin = f"{path}: case {table['id']!r}" if named else f"{path}: case {number}"
        case = _read_case(table, rubrics, origin)
        if cases.setdefault(case.id, case) is not case:
            raise InputError(f"{origin}: an earlier case has the same id")
    return list(cases.values())


def true_label(truth: Truth, question: Question) -> str | None:
    """The truth as the question's answers spell it, or None if it is none of them."""
    spelt = as_label(truth).strip().lower()
    wanted = _SPELLINGS.get(spelt, spelt) if question.type == "noul" else spelt
    return next((label for label in question.labels if label.lower() == wanted), None)


def _read_case(table: object, rubrics: Mapping[str, Rubric], origin: str) -> Case:
    if isinstance(table, dict) and isinstance(table.get("also"), dict):
        table = {**table, "also": dict(_dotted(table["also"]))}
    case = validate(table, Case, origin)
    validate(case.obs, _Observation, f"{origin}: obs")
    questions = {
        f"{rubric.name}.{name}": each for rubric in rubrics.values() for name, each in rubric.questions.items()
    }
    for name, truth in case.truths.items():
        if name not in questions:
            raise InputError(f"{origin}: no rubric has the question {name!r}. `touchjudge rubrics` lists them.")
        if true_label(truth, questions[name]) is None:
            choices = ("true", "false") if questions[name].type == "noul" else questions[name].labels
            raise InputError(f"{origin}: the truth of {name} must be one of {', '.join(choices)}, not {truth!r}")
    return case


def _dotted(also: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """TOML reads an unquoted `rubric.question` as a table within a table."""
    for key, value in also.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}", truth) for inner, truth in value.items())
        else:
            yield key, value
